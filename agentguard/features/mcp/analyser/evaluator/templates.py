"""Format strings. A value reaches the text only through a slot that asks for it, and in the form that it asks for."""

import re
from collections.abc import Iterable
from string import Formatter

from agentguard.features.mcp.analyser import CODE
from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    HOLE,
    UNKNOWN,
    Arguments,
    Seq,
    Symbolic,
    Value,
    derived,
    joined_taints,
    string,
    text_of,
)
from agentguard.features.mcp.analyser.syntax.ir import Const
from agentguard.features.mcp.analyser.vocabulary import NUMBER_FORMATS

_PERCENT_SLOT = r"%(?:\((?P<key>\w+)\))?[-+#\d.]*(?P<form>[a-zA-Z%])"


def with_percent(machine: Machine, template: Value, given: Value) -> Value:
    """Python's `template % given`."""
    slots = _percent_slots(template)
    if slots and all(key for key, _ in slots):
        values = [machine.member(given, key) for key, _ in slots]
    else:
        values = given.items if isinstance(given, Seq) and not given.is_open else [given]
    if len(values) != len(slots):
        return _filled(template, [given])
    return _filled(template, (_shown(value, form) for value, (_, form) in zip(values, slots, strict=True)))


def with_util_format(_machine: Machine, arguments: Arguments) -> Value:
    """Node's `util.format`, which appends the values that have no slot."""
    template, values = arguments.get(0), list(arguments.positional[1:])
    for position, (_, form) in enumerate(_percent_slots(template)[: len(values)]):
        if form in "dif":
            values[position] = UNKNOWN
    return _filled(template, values)


def with_braces(machine: Machine, template: Value, arguments: Arguments) -> Value:
    """Python's `template.format(...)`."""
    try:
        slots = list(Formatter().parse(string(template) or ""))
    except ValueError:
        slots = []
    values: list[Value] = []
    for _, field, spec, form in slots:
        if field is not None:
            value = _field(machine, field, len(values), arguments)
            values.append(_shown(value, form or (spec or "")[-1:]))
            values += [UNKNOWN] * (spec or "").count("{}")  # a width takes the next position
    return _filled(template, values or arguments.values)


def _field(machine: Machine, field: str, position: int, arguments: Arguments) -> Value:
    """What `{}`, `{0}`, `{name}` or `{name.part[key]}` stands for."""
    first, *parts = re.split(r"[.\[]", field.replace("]", ""))
    if first in arguments.keywords:
        value = arguments.keywords[first]
    elif first and not first.isdecimal():
        value = machine.member(arguments.rest or UNKNOWN, first)
    else:
        value = members.index(machine, Seq(arguments.positional), Const(int(first[:9] or position)))
    for part in parts:
        value = members.index(machine, value, UNKNOWN if part.isdecimal() else Const(part))
    return value


def _percent_slots(template: Value) -> list[tuple[str, str]]:
    return [(key, form) for key, form in re.findall(_PERCENT_SLOT, string(template) or "") if form != "%"]


def _shown(value: Value, form: str) -> Value:
    if form in NUMBER_FORMATS:
        return UNKNOWN
    return derived(value, safe=[CODE]) if form in ("r", "a") else value


def _filled(template: Value, values: Iterable[Value]) -> Value:
    return Symbolic(joined_taints(template, *values), text_of(template) + HOLE)
