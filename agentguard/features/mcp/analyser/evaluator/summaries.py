"""Function summaries, so that code which many handlers share is not followed again for each of them.

A summary stands in for a call only if the call that it came from had no effects: it declared nothing to a server and
took no argument to a sink. The exceptions are calls whose effects are already noted: the very same one in the same run,
and one at start-up that makes a server again.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from agentguard.features.mcp.analyser.evaluator.machine import ESTIMATED, Call
from agentguard.features.mcp.analyser.evaluator.state import State, Summary
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    Builtin,
    ClassValue,
    Closure,
    Either,
    Guard,
    Obj,
    Seq,
    Stored,
    Symbolic,
    Taint,
    Value,
    derived,
    distinct,
    guards_on,
    options,
    retainted,
    taints_of,
)
from agentguard.features.mcp.analyser.evaluator.verdicts import has_flags, verdict_of, with_guards_changed
from agentguard.features.mcp.analyser.syntax.ir import Const, Function, can_wait
from agentguard.features.mcp.analyser.vocabulary import CONSTRUCTORS

# In steps.
_WORTH_SKIPPING = 25
_WORTH_APPROXIMATING = 400
_RUN_BUDGET = 2500  # past this, a run no longer follows a function that has never had effects
_DISPATCH_BUDGET = 4 * _RUN_BUDGET  # a function that chooses by a string gets longer

_WIDEST = 24


class _Inputs:
    """What can make two calls of one function differ."""

    def __init__(self, values: Iterable[Value | None]) -> None:
        self.layout: list[Hashable] = []
        self.strings: list[str] = []
        self.taints: list[Taint] = []
        self.has_callback = False
        self._add(values, 2)

    @property
    def key(self) -> Hashable:
        return self.has_callback, *self.layout, *self.strings

    def _add(self, values: Iterable[Stored | None], depth: int) -> None:
        layout = self.layout
        for value in values:
            if type(value) is Symbolic:
                layout.append(bool(value.taints))
                self.taints += value.taints
            elif type(value) is Const and type(value.value) is str:
                layout.append(False)
                self.strings.append(value.value)
            elif isinstance(value, Obj):
                layout.append(value.cls or tuple(value.fields))
                if depth:
                    inner = [field for field in value.fields.values() if not value.cls or _tells_apart(field)]
                    self._add([*inner, value.rest][:_WIDEST], depth - 1)
            elif isinstance(value, (Seq, Either)):
                if depth:
                    self._add((value.items if isinstance(value, Seq) else value.options)[:_WIDEST], depth - 1)
            else:
                self.has_callback |= isinstance(value, (Closure, Builtin))
                layout.append(value if isinstance(value, (Const, ClassValue)) else None)


def _tells_apart(field: Stored) -> bool:
    """Instances of a class count as one, but for the arguments that they hold and the classes that they make."""
    return type(field) is ClassValue or (type(field) is Symbolic and bool(field.taints))


class _Keys(NamedTuple):
    """The keys under which a call's summary is kept, from the least to the most exact."""

    function: Hashable  # the function, the classes that it is given, and the checks that its arguments have passed
    layout: Hashable  # also which arguments are tainted, and their structure
    strings: Hashable  # also the known strings among them
    run: Hashable  # also the run, and which of the handler's arguments they came from


def summarised(machine: State, closure: Closure, arguments: Arguments, enter: Callable[[], Value]) -> Value:
    """The result of a call: from a summary if one fits, and otherwise from `enter`."""
    if not _may_have_a_summary(machine, closure):
        return _measured(machine, Call(closure), closure.function, enter)
    inputs = _Inputs([closure.this, *arguments.values])
    if inputs.has_callback:
        return _measured(machine, Call(closure), closure.function, enter)
    taints = [taint for taint in inputs.taints if taint.trace is machine.trace]
    keys = _keys(machine, closure, arguments, inputs, taints)
    if summary := machine.summaries.get(keys.run):
        return _replayed(machine, summary, keys, taints, summary.result)
    summary = _reusable(machine, keys, closure, arguments, bool(taints))
    if summary and (result := _approximated(machine, summary, keys, taints)):
        return _replayed(machine, summary, keys, taints, result)
    summary = _summary(machine, closure, keys, taints, enter)
    _remember(machine, keys, summary, bool(taints))
    return summary.result


def served_once(machine: State, maker: Hashable, given: Sequence[Value], work: Callable[[], Value]) -> Value:
    """Start-up often makes the same server for each transport or command. Only the first such call is followed."""
    if machine.trace or not machine.uses_summaries:
        return work()
    if (earlier := machine.factories.get(maker)) and (server := earlier.get(_Inputs(given).key)):
        machine.note_effect()
        return server
    progress, result = machine.library.progress(), work()
    if machine.library.has_only_made_a_server(progress, result) and not (inputs := _Inputs(given)).has_callback:
        machine.factories.setdefault(maker, {})[inputs.key] = result
    return result


def _may_have_a_summary(machine: State, closure: Closure) -> bool:
    function = closure.function
    if not machine.uses_summaries or function.name in CONSTRUCTORS:
        return False
    if machine.trace and closure.frame.home.trace is machine.trace:
        return False  # it was made in this run, so it may have captured an argument
    return machine.costs.get(function, _WORTH_SKIPPING) >= _WORTH_SKIPPING


def _keys(machine: State, closure: Closure, arguments: Arguments, inputs: _Inputs, taints: list[Taint]) -> _Keys:
    # A check that had been passed before a call leaves no sign in its summary, so it is part of every key.
    passed = frozenset(
        (taint.safe, *((guard.hazard, guard.weakness) for guard in sorted(guards_on(taint, machine.guards))))
        for taint in taints
    )
    function = (closure.function, passed, *(part for part in inputs.layout if type(part) is ClassValue))
    context = (id(closure.frame), bool(machine.trace), bool(machine.catching))
    layout = (function, context, *arguments.keywords, *inputs.layout)
    strings = (layout, tuple(inputs.strings))
    is_exact = machine.trace and machine.trace.is_exact
    run = (strings, machine.trace, is_exact, machine.guards, *((taint.source, taint.safe) for taint in taints))
    return _Keys(function, layout, strings, run)


def _spent(machine: State) -> int:
    return machine.steps - machine.run_start


def _reusable(machine: State, keys: _Keys, closure: Closure, arguments: Arguments, is_tainted: bool) -> Summary | None:
    """The summary of a call like this one. Once the run is over its budget, any call of the function will do."""
    known, spent = machine.summaries, _spent(machine)
    if summary := known.get(keys.strings) or known.get(keys.layout):
        return summary
    if spent <= _RUN_BUDGET or not (summary := known.get(keys.function)):
        return None
    if summary.dispatches and is_tainted and spent < _DISPATCH_BUDGET:
        return None
    return summary if machine.trace or _is_aside(closure, arguments) else None


def _remember(machine: State, keys: _Keys, summary: Summary, is_tainted: bool) -> None:
    known, is_traced = machine.summaries, machine.trace is not None
    if is_traced:
        known[keys.run] = summary
    if is_traced and summary.has_effects:
        known[keys.function] = None  # for good: a later call without effects does not replace it
    elif known.get(keys.function, summary) and not _Inputs([summary.result]).has_callback:
        known[keys.function] = summary
    if summary.has_effects or not (is_traced or _is_featureless(summary.result)):
        return
    known[keys.strings] = summary
    if not summary.dispatches and _is_featureless(summary.result, may_be_a_record=is_tainted):
        known[keys.layout] = summary


def _is_aside(closure: Closure, arguments: Arguments) -> bool:
    """Whether a call at start-up has nothing to do with what the server offers, such as reading its settings."""
    given = (option for value in arguments.values for option in options(value))
    is_plain = not any(isinstance(option, (Obj, Seq, ClassValue)) for option in given)
    return is_plain and can_wait(closure.function.source())


def _measured(machine: State, call: Call, function: Function, enter: Callable[[], Value]) -> Value:
    start, caller = machine.steps, machine.current
    caller.inner.add(call)
    machine.current = call
    result = enter()
    machine.current = caller
    machine.costs[function] = max(machine.steps - start, machine.costs.get(function, 0))
    return result


def _summary(machine: State, closure: Closure, keys: _Keys, taints: list[Taint], enter: Callable[[], Value]) -> Summary:
    """Follow a call, and note what it adds to the state."""
    steps, guards, dispatches, effects = machine.steps, machine.guards, machine.dispatches, machine.effects
    validates, uncaught = False, None
    if trace := machine.trace:
        earlier_validates, earlier_uncaught = trace.validates, trace.uncaught
        trace.validates, trace.uncaught = False, None
    call = Call(closure)
    result = _measured(machine, call, closure.function, enter)
    if trace:
        validates, uncaught = trace.validates, trace.uncaught
        trace.validates, trace.uncaught = earlier_validates or validates, earlier_uncaught or uncaught
    return Summary(
        result,
        cost=machine.steps - steps,
        layout=keys.layout,
        taints=taints,
        guards=machine.guards - guards,
        validates=validates,
        uncaught=uncaught,
        dispatches=machine.dispatches > dispatches,
        has_effects=machine.effects > effects,
        is_traced=bool(trace),
        call=call,
    )


def _carried_over(guards: frozenset[Guard], summary: Summary, keys: _Keys, taints: list[Taint]) -> frozenset[Guard]:
    """Guards on the arguments of the summary's call, as guards on those of this one."""
    if not guards:
        return guards
    checks = [_checks_of(taint, guards) for taint in summary.taints]
    if summary.layout != keys.layout or len(checks) != len(taints):  # so it is not known which argument is checked
        checks = [frozenset().union(*checks)] * len(taints)
    return frozenset(Guard(taint.source, *check) for taint, own in zip(taints, checks, strict=True) for check in own)


def _checks_of(taint: Taint, guards: frozenset[Guard]) -> frozenset[tuple[str, str]]:
    """A check of a part counts for the whole, since the next argument may have other parts."""
    related = (guard for guard in guards if guard.source[: len(taint.source)] == taint.source[: len(guard.source)])
    return frozenset((guard.hazard, guard.weakness) for guard in related)


def _is_featureless(value: Value, may_be_a_record: bool = False) -> bool:
    """Whether a result holds nothing that the next call could be expected to change."""
    if isinstance(value, Either):
        return all(isinstance(option, Const) or _is_featureless(option, may_be_a_record) for option in value.options)
    if isinstance(value, Const):
        return not isinstance(value.value, str)
    return may_be_a_record if isinstance(value, (Obj, Seq)) else not isinstance(value, (Closure, Builtin, ClassValue))


def _approximated(machine: State, summary: Summary, keys: _Keys, taints: list[Taint]) -> Value | None:
    """An earlier call's result as this call's, or None if it is better to follow the call."""
    if any(map(has_flags, options(summary.result))):
        return None
    carry_over = partial(_carried_over, summary=summary, keys=keys, taints=taints)
    if not (carried := taints_of(summary.result)) or not taints:
        return with_guards_changed(summary.result, carry_over)
    is_cheap = summary.cost < _WORTH_APPROXIMATING and _spent(machine) <= _RUN_BUDGET
    if is_cheap or (machine.trace and machine.trace.is_exact):
        return None
    safe = frozenset.intersection(*(taint.safe for taint in carried))
    estimate = derived(Symbolic(distinct(taints)), safe=safe, resolved=True)
    result = with_guards_changed(verdict_of(summary.result)._replace(taints=estimate.taints), carry_over)
    return retainted(result, lambda taint: taint._replace(doubt=ESTIMATED))


def _replayed(machine: State, summary: Summary, keys: _Keys, taints: list[Taint], result: Value) -> Value:
    machine.assume(_carried_over(summary.guards, summary, keys, taints))
    machine.dispatches += summary.dispatches
    machine.effects += summary.has_effects and (summary.is_traced or not machine.trace)
    machine.current.inner.add(summary.call)
    if trace := machine.trace:
        trace.validates |= summary.validates
        trace.uncaught = trace.uncaught or summary.uncaught
    return result
