"""Call a handler as a client could, with every argument tainted, and see what it does."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentguard.features.mcp.analyser import PATH
from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.machine import ESTIMATED, Machine, Trace
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    Builtin,
    Closure,
    External,
    Obj,
    Seq,
    Shape,
    Symbolic,
    Taint,
    Value,
    either,
    options,
    present,
    string,
)
from agentguard.features.mcp.analyser.model import Behaviour, Flow
from agentguard.features.mcp.analyser.servers import startup
from agentguard.features.mcp.analyser.syntax.ir import NOTHING


class Outcome(NamedTuple):
    behaviour: Behaviour
    result: Value
    trace: Trace


def functions_in(handler: Value) -> list[Closure | Builtin]:
    """What a handler stands for, looking through a library's wrapper."""
    wrapped = [
        option.arguments.values if isinstance(option, External) and option.arguments else [option]
        for option in options(handler)
    ]
    return [value for values in wrapped for value in values if isinstance(value, (Closure, Builtin))]


def trace(machine: Machine, handler: Value, shape: Shape, request: Callable[[Symbolic], Arguments]) -> Outcome | None:
    """`request` puts the tainted arguments where the SDK would. None means that the handler could not be found."""
    if not (functions := functions_in(handler)):
        return None
    seen = Trace()

    def run() -> Value:
        callees = [
            startup.bound(machine, function) if isinstance(function, Closure) else function for function in functions
        ]
        return machine.call(either(callees), request(members.argument(machine, Taint(seen, ()), shape)))

    def run_exactly() -> None:
        estimates, seen.is_exact = len(seen.flows), True
        run()
        del seen.flows[:estimates]  # they stay if the run is cut short

    result = machine.attempt(run, seen)
    # What is estimated depends on the tools that ran earlier. Whether a commit is blocked must not.
    if any(flow.doubt == ESTIMATED and flow.hazard != PATH for flow in seen.flows):
        machine.attempt(run_exactly, seen)
    validates = True if seen.validates else None if seen.escapes else False
    behaviour = Behaviour(_distinct(seen.flows), "", seen.uncaught, validates, list(dict.fromkeys(seen.prints)))
    return Outcome(behaviour, result, seen)


def _distinct(flows: Sequence[Flow]) -> list[Flow]:
    """One flow for each argument and call, the surest. A path is reported only at its first call."""
    found: dict[object, Flow] = {}
    for flow in sorted(flows, key=lambda flow: (bool(flow.weakness), bool(flow.doubt))):
        found.setdefault((flow.hazard, flow.argument, None if flow.hazard == PATH else flow.at), flow)
    return list(found.values())


def is_text(value: Value) -> bool:
    return string(value) is not None or (isinstance(value, Symbolic) and bool(value.text))


def is_literal(value: Value) -> bool:
    """A record all of whose keys are known."""
    return type(value) is Obj and not value.cls and not value.rest and all(map(str.isprintable, value.fields))


def wrong_tool_result(machine: Machine, outcome: Outcome, is_python: bool) -> str:
    """Only what is plain to see: beside an unknown result, a wrong one may be an artefact of the analysis."""
    results = present(outcome.result)
    if outcome.trace.sorts_by_type or any(
        isinstance(result, (Symbolic, External)) and not is_text(result) for result in results
    ):
        return ""
    for option in results:
        if is_text(option):
            return "a bare string"
        if is_python or not isinstance(option, Obj) or not is_literal(option):
            continue
        if not option.fields.keys() & {"content", "structuredContent", "toolResult", "task", "resultType"}:
            return "an object with no `content`" if option.fields else ""
        content = machine.member(option, "content")
        if is_text(content):
            return "`content` that is a string, not a list"
        if isinstance(content, Seq) and any(map(_is_untyped, content.items)):
            return "a content item with no valid `type`"
    return ""


def _is_untyped(item: Value) -> bool:
    if not isinstance(item, Obj) or not is_literal(item):
        return is_text(item)
    kind = item.fields.get("type", NOTHING)
    return kind == NOTHING or string(kind) not in (None, "text", "image", "audio", "resource", "resource_link")


def wrong_prompt_result(machine: Machine, result: Value, is_wrapped: bool) -> str:
    for option in present(result):
        is_bare = isinstance(option, Obj) and is_literal(option) and option.fields and "messages" not in option.fields
        if not is_wrapped and (is_text(option) or is_bare):
            return "no `messages`"
        messages = option if isinstance(option, Seq) else machine.member(option, "messages")
        for message in members.elements(machine, messages).items:
            if string(machine.member(message, "role")) not in (None, "user", "assistant"):
                return "a message whose role is neither user nor assistant"
    return ""
