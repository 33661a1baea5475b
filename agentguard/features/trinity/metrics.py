"""The `metrics:` block of template.yaml, as Trinity's metric registry reads it. It drops an entry with any fault."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agentguard.base.wording import listed, suggestion
from agentguard.features.trinity.dashboard import COLORS
from agentguard.parse.nodes import Node, shown

MOST_METRICS = 50
_MOST_STATUS_VALUES, _MOST_DIMENSIONS, _MOST_EXTENSIONS = 50, 10, 20
_NAME = r"[a-z][a-z0-9_]{0,63}"
_NAME_RULE = "up to 64 lowercase letters, digits and underscores, starting with a letter"
_LONGEST = {"label": 200, "description": 1000, "unit": 32}
_CHOICES = {
    "type": ("counter", "gauge", "percentage", "status", "duration", "bytes"),
    "direction": ("up_good", "down_good", "neutral"),
    "aggregation": ("last", "sum", "avg"),
}
_THRESHOLDS = ("warning_threshold", "critical_threshold")
_KEYS = ("name", *_CHOICES, *_LONGEST, *_THRESHOLDS, "values", "cadence", "dimensions")
_STATUS_KEYS = ("value", "color", "label")
_LONGEST_STATUS_VALUE = 64
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_CADENCE = r"""(?x)
    [0-9]{1,9} [smhdw]
    | P [0-9]{1,9} W                                                        # ISO 8601, less years and months
    | P (?:[0-9]{1,9}D)? (?: T (?:[0-9]{1,9}H)? (?:[0-9]{1,9}M)? (?:[0-9]{1,9}S)? )?
"""


class Fault(NamedTuple):
    node: Node
    cause: str
    remedy: str


def faults(metric: Node) -> Iterator[Fault]:
    if not metric.is_mapping:
        yield Fault(metric, f"it is {metric.kind}, not a mapping", "Give it a `name` and a `type`.")
        return
    if not re.fullmatch(_NAME, metric["name"].string or ""):
        yield _wrong(metric, "name", _NAME_RULE)
    extensions = [key for key in metric.fields if key.startswith("x-")]
    yield from _unknown_keys(metric, _KEYS, extensions, "Remove the key, or start its name with `x-`.")
    if len(extensions) > _MOST_EXTENSIONS:
        yield Fault(metric, f"it has more than {_MOST_EXTENSIONS} `x-` keys", "Remove some.")
    yield from _scalar_faults(metric)
    yield from _status_faults(metric)
    yield from _dimension_faults(metric["dimensions"])


def _scalar_faults(metric: Node) -> Iterator[Fault]:
    for key, choices in _CHOICES.items():
        if metric[key].string not in choices and (key == "type" or metric[key].value is not None):
            yield _wrong(metric, key, _one_of(choices))
    for key, longest in _LONGEST.items():
        yield from _text_faults(metric, key, longest)
    for key in _THRESHOLDS:
        if metric[key].value is not None and not _is_finite_number(metric[key].value):
            yield _wrong(metric, key, "a number, without quotes")
    if metric["cadence"].value is not None and not _is_cadence(metric["cadence"].string or ""):
        yield _wrong(metric, "cadence", "a period from a minute to a year, such as 15m, 1d or PT12H")


def _status_faults(metric: Node) -> Iterator[Fault]:
    values = metric["values"]
    if metric["type"].text != "status":
        if values.value is not None and metric["type"].text in _CHOICES["type"]:
            yield Fault(values, "only a status metric has `values`", "Remove `values`, or make the type `status`.")
        return
    if not 0 < len(values.items) <= _MOST_STATUS_VALUES:
        yield _wrong(metric, "values", f"a list of 1 to {_MOST_STATUS_VALUES} entries such as `{{value: ok}}`")
    seen: set[str] = set()
    for entry in values.items:
        value = entry["value"]
        if value.is_blank:
            yield Fault(entry, "an entry of `values` has no `value`", "Write it as `{value: ok, color: green}`.")
            continue
        if value.text in seen:
            yield Fault(value, f"the value {value.shown} appears twice", "Remove one of them.")
        seen.add(value.text)
        yield from _unknown_keys(entry, _STATUS_KEYS, (), f"Keep only {listed(_STATUS_KEYS)}.")
        yield from _text_faults(entry, "value", _LONGEST_STATUS_VALUE)
        yield from _text_faults(entry, "label", _LONGEST["label"])
        if entry["color"].value is not None and entry["color"].string not in COLORS:
            yield _wrong(entry, "color", _one_of(COLORS))


def _dimension_faults(dimensions: Node) -> Iterator[Fault]:
    names = [entry.string or "" for entry in dimensions.items]
    are_distinct = len(set(names)) == len(names) <= _MOST_DIMENSIONS
    is_sound = dimensions.is_list and are_distinct and all(re.fullmatch(_NAME, name) for name in names)
    if dimensions.value is not None and not is_sound:
        cause = f"`dimensions` is not a list of at most {_MOST_DIMENSIONS} different, valid names"
        yield Fault(dimensions, cause, f"List each once, as {_NAME_RULE}.")


def _unknown_keys(owner: Node, known: Sequence[str], exempt: Collection[str], remedy: str) -> Iterator[Fault]:
    for key, node in owner.fields.items():
        if key not in known and key not in exempt:
            yield Fault(node, f"Trinity does not know the key {shown(key)}{suggestion(key, known)}", remedy)


def _text_faults(owner: Node, key: str, longest: int) -> Iterator[Fault]:
    node = owner[key]
    if node.value is not None and node.string is None:
        yield Fault(node, f"`{key}` is {node.kind}, not text", "Write it as text, in quotes.")
    elif len(node.text) > longest:
        yield Fault(node, f"`{key}` is longer than {longest:,} characters", "Shorten it.")


def _wrong(owner: Node, key: str, wanted: str) -> Fault:
    node = owner[key]
    return Fault(node, f"`{key}` is {node.shown if node.present else 'missing'}", f"Make `{key}` {wanted}.")


def _one_of(choices: Sequence[str]) -> str:
    return f"{', '.join(choices[:-1])} or {choices[-1]}"


def _is_finite_number(value: object) -> bool:
    return type(value) is int or (isinstance(value, float) and math.isfinite(value))


def _is_cadence(text: str) -> bool:
    if not re.fullmatch(_CADENCE, text.strip()):
        return False
    seconds = sum(int(amount) * _SECONDS[unit] for amount, unit in re.findall(r"([0-9]+)(\w)", text.lower()))
    return _SECONDS["m"] <= seconds <= 366 * _SECONDS["d"]
