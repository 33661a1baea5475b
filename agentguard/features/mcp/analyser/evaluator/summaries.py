"""Remember what calls came to, so that code which many handlers share is not followed again for each of them.

A call is skipped only if one like it declared nothing to a server and took no argument to a dangerous call.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    Builtin,
    Closure,
    Data,
    Either,
    Kind,
    Mark,
    Obj,
    Seq,
    Taint,
    Value,
    derived,
    marks_on,
    options,
    retainted,
    taints_of,
)
from agentguard.features.mcp.analyser.syntax.form import Const, can_wait

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.evaluator.machine import Machine

_WORTH_SKIPPING = 25  # steps
_WORTH_APPROXIMATING = 400
_PATIENCE = 2500  # after this many steps in a run, a function that did nothing of note is not followed again
_WIDEST = 24


class Summary(NamedTuple):
    result: Value
    cost: int
    checks: frozenset[tuple[str, str]]  # the hazard and weakness of each mark that it made
    validates: bool
    uncaught: Location | None
    dispatches: bool  # it chose its way by a string, so another string may lead elsewhere
    has_effects: bool


class _Likeness:
    """What can make two calls differ, in three grades."""

    def __init__(self, values: Iterable[Value]) -> None:
        self.layout: list[Hashable] = []
        self.strings: list[str] = []
        self.taints: list[Taint] = []
        self.has_callback = False
        for value in values:
            self._add(value, 2)

    def _add(self, value: Value, depth: int) -> None:
        if isinstance(value, Data):
            self.layout.append(bool(value.taints))
            self.taints.extend(value.taints)
        elif isinstance(value, Const) and isinstance(value.value, str):
            self.layout.append(False)
            self.strings.append(value.value)
        elif isinstance(value, Obj):
            self.layout.append(value.kind or tuple(value.fields))
            # An instance's callbacks were there for the earlier call too.
            inner = [it for it in value.fields.values() if not value.kind or isinstance(it, Data)]
            self._add_all([*inner, value.rest], depth)
        elif isinstance(value, Seq | Either):
            self._add_all(value.items if isinstance(value, Seq) else list(value.options), depth)
        else:
            self.has_callback |= isinstance(value, Closure | Builtin)
            self.layout.append(value if isinstance(value, Const | Kind) else None)

    def _add_all(self, values: list[Value], depth: int) -> None:
        for value in values[:_WIDEST] if depth else ():
            self._add(value, depth - 1)


def summarised(machine: Machine, closure: Closure, arguments: Arguments, enter: Callable[[], Value]) -> Value:
    trace, function, known = machine.trace, closure.function, machine.summaries
    if machine.costs.get(function, _WORTH_SKIPPING) < _WORTH_SKIPPING or (trace and closure.frame.home.trace is trace):
        return _measured(machine, closure, enter)
    likeness = _Likeness([closure.this, *arguments.values])
    if likeness.has_callback or function.name in ("constructor", "__init__"):
        return _measured(machine, closure, enter)
    taints = [taint for taint in likeness.taints if taint.trace is trace]
    # A check that had been passed before a call leaves no sign in its summary, so it is part of every key.
    passed = frozenset((taint.safe, *(mark[1:] for mark in sorted(marks_on(taint, machine.marks)))) for taint in taints)
    loose = (function, passed)
    similar = (loose, id(closure.frame), *arguments.keywords, *likeness.layout, bool(trace), bool(machine.catching))
    same = (similar, tuple(likeness.strings))
    identical = (same, trace, machine.marks, *((taint.source, taint.safe) for taint in taints))
    if summary := known.get(identical):
        return _replayed(machine, summary, taints, summary.result)
    spent = machine.steps - machine.run_start
    summary = known.get(same) or known.get(similar)
    if not summary and spent > _PATIENCE and (trace or _is_aside(closure, arguments)):
        summary = known.get(loose)
        summary = None if summary and summary.dispatches and taints and spent < 4 * _PATIENCE else summary
    if summary and (result := _approximated(summary, taints, spent > _PATIENCE)):
        return _replayed(machine, summary, taints, result)
    summary = _summary(machine, closure, enter)
    if trace:
        known[identical] = summary
    if trace and summary.has_effects:
        known[loose] = None  # for good
    elif known.get(loose, summary) and not _holds_functions(summary.result):
        known[loose] = summary
    if not summary.has_effects and (trace or _is_featureless(summary.result)):
        known[same] = summary
        if not summary.dispatches and _is_featureless(summary.result, bool(taints)):
            known[similar] = summary
    return summary.result


def _is_aside(closure: Closure, arguments: Arguments) -> bool:
    """Whether a call at start-up has nothing to do with what the server offers, such as reading its settings."""
    is_plain = not any(isinstance(it, Obj | Seq | Kind) for value in arguments.values for it in options(value))
    return is_plain and can_wait(closure.function.source())


def _holds_functions(value: Value) -> bool:
    return _Likeness([value]).has_callback


def _measured(machine: Machine, closure: Closure, enter: Callable[[], Value]) -> Value:
    start = machine.steps
    result = enter()
    machine.costs[closure.function] = max(machine.steps - start, machine.costs.get(closure.function, 0))
    return result


def _summary(machine: Machine, closure: Closure, enter: Callable[[], Value]) -> Summary:
    trace, start, marks, dispatched = machine.trace, machine.steps, machine.marks, machine.dispatched
    effects = machine.effects
    earlier = (trace.validates, trace.uncaught) if trace else (False, None)
    if trace:
        trace.validates, trace.uncaught = False, None
    result = _measured(machine, closure, enter)
    checks = frozenset((mark.hazard, mark.weakness) for mark in machine.marks - marks)
    own = (trace.validates, trace.uncaught) if trace else earlier
    if trace:
        trace.validates, trace.uncaught = earlier[0] or own[0], earlier[1] or own[1]
    return Summary(
        result, machine.steps - start, checks, *own, machine.dispatched > dispatched, machine.effects > effects
    )


def _is_featureless(value: Value, may_be_a_record: bool = False) -> bool:
    """Whether a result holds nothing that the next call could be expected to change."""
    if isinstance(value, Either):
        return all(isinstance(it, Const) or _is_featureless(it, may_be_a_record) for it in value.options)
    if isinstance(value, Const):
        return not isinstance(value.value, str)
    return may_be_a_record if isinstance(value, Obj | Seq) else not isinstance(value, Closure | Builtin | Kind)


def _approximated(summary: Summary, taints: list[Taint], is_tired: bool) -> Value:
    """An earlier call's result as this call's, or None if it is better to follow the call."""
    if _has_verdict(summary.result):
        return None
    if not (carried := taints_of(summary.result)) or not taints:
        return summary.result
    if summary.cost < _WORTH_APPROXIMATING and not is_tired:
        return None
    result = derived(Data(tuple(taints)), safe=frozenset.intersection(*(it.safe for it in carried)), resolved=True)
    return retainted(result, lambda taint: taint._replace(doubt="part of its way was only estimated"))


def _has_verdict(value: Value) -> bool:
    if isinstance(value, Either):
        return any(map(_has_verdict, value.options))
    return isinstance(value, Data) and bool(value.if_true or value.if_false)


def _replayed(machine: Machine, summary: Summary, taints: list[Taint], result: Value) -> Value:
    machine.marks |= {Mark(taint.source, *check) for taint in taints for check in summary.checks}
    machine.dispatched += summary.dispatches
    machine.effects += summary.has_effects
    if trace := machine.trace:
        trace.validates |= summary.validates
        trace.uncaught = trace.uncaught or summary.uncaught
    return result
