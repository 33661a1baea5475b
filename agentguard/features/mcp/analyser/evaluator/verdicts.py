"""What a value says when it is tested: whether it is true, and which checks each outcome proves."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeGuard

from agentguard.features.mcp.analyser.evaluator.values import (
    HAZARDS,
    UNKNOWN,
    Builtin,
    ClassValue,
    Closure,
    Either,
    Guard,
    Module,
    Obj,
    Seq,
    Stored,
    Symbolic,
    Value,
    derived,
    either,
    options,
)
from agentguard.features.mcp.analyser.syntax.ir import Const


def truth(value: Value) -> bool | None:
    """Whether a value is true, or None if it could be either."""
    if not isinstance(value, Either):
        return _truth(value)
    found = set(map(_truth, value.options))
    return found.pop() if len(found) == 1 else None


def _truth(value: Value) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Obj):
        return True if value.fields or value.cls else None
    return True if isinstance(value, (Closure, ClassValue, Module, Builtin)) else None


def proves(value: Value, outcome: bool) -> frozenset[Guard]:
    guards: frozenset[Guard] = frozenset()
    for option in options(value):
        if isinstance(option, Symbolic) and (proved := option.if_true if outcome else option.if_false):
            guards |= proved
        elif isinstance(option, Seq) and not outcome:
            guards |= option.if_empty
    return guards


def verdict_of(value: Value) -> Symbolic:
    """Only what it proves. For the answers of several tests, that is what any of them proves."""
    return Symbolic(if_true=proves(value, True), if_false=proves(value, False))


def negated(value: Value) -> Value:
    if (holds := truth(value)) is not None:
        return Const(not holds)
    taints, if_true, if_false = derived(value, safe=HAZARDS).taints, proves(value, False), proves(value, True)
    return Symbolic(taints, if_true=if_true, if_false=if_false, is_assumed=is_assumed(value))


def is_assumed(value: Value) -> bool:
    """Of several checks it is not known which has failed, so only a single one can be taken back."""
    return isinstance(value, Symbolic) and value.is_assumed


def guards_given(verdict: Value, outcome: bool, before: frozenset[Guard], after: frozenset[Guard]) -> frozenset[Guard]:
    """The guards after a test, less those that it assumed if this is the outcome in which it has failed."""
    return after - (proves(verdict, not outcome) - before) if is_assumed(verdict) else after


def with_proof(value: Value, guards: frozenset[Guard], rivals: Iterable[Stored]) -> Value:
    """A flag, or a thing that was found, as one path leaves it after some checks. `rivals` are the other paths'."""
    is_a_find = any(isinstance(rival, Const) and not rival.value for rival in rivals)
    return _proving(value, guards) if is_a_find or _is_a_flag(value) else value


def prove_by_flags(result: Value, guards: frozenset[Guard], run: Hashable) -> None:
    """Let the flags in a result such as `{"valid": True}` or `(True, "")` tell of the checks that led to it."""
    if isinstance(result, Obj) and result.maker is run:
        result.fields |= {name: _proving(part, guards) for name, part in result.fields.items() if _is_a_flag(part)}
    elif isinstance(result, Seq) and result.maker is run:
        result.items = [_proving(item, guards) if _is_a_flag(item) else item for item in result.items]


def has_flags(value: Value) -> bool:
    """Whether something inside a record or a list proves a check."""
    if isinstance(value, Seq) and value.if_empty:
        return True
    parts = value.fields.values() if isinstance(value, Obj) else value.items if isinstance(value, Seq) else ()
    return any(isinstance(part, (Symbolic, Either)) and verdict_of(part) != UNKNOWN for part in parts)


def with_guards_changed(value: Value, change: Callable[[frozenset[Guard]], frozenset[Guard]]) -> Value:
    if isinstance(value, Either):
        return Either([with_guards_changed(option, change) for option in value.options])
    if isinstance(value, Symbolic) and (value.if_true or value.if_false):
        return value._replace(if_true=change(value.if_true), if_false=change(value.if_false))
    return value


def _is_a_flag(value: Stored) -> TypeGuard[Const]:
    return isinstance(value, Const) and isinstance(value.value, bool)


def _proving(value: Value, guards: frozenset[Guard]) -> Value:
    return either([value, Symbolic(if_false=guards) if truth(value) is False else Symbolic(if_true=guards)])
