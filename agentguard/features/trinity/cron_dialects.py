"""One cron expression read twice: by APScheduler, as Trinity runs it, and by croniter, as its author meant it."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from apscheduler.triggers.cron import CronTrigger
from croniter import croniter

from agentguard.features.trinity.cron import MONTHS, WEEKDAYS, CronProblem
from agentguard.parse.nodes import shown

Values = frozenset[int]


class Field(NamedTuple):
    key: str  # APScheduler's
    noun: str
    values: range
    names: tuple[str, ...] = ()


# Weekdays are numbered here as in ISO 8601: Monday is 1 and Sunday is 7.
_MINUTE, _HOUR, _DAY, _MONTH, _WEEKDAY = _FIELDS = (
    Field("minute", "minute", range(60)),
    Field("hour", "hour", range(24)),
    Field("day", "day of the month", range(1, 32)),
    Field("month", "month", range(1, 13), MONTHS),
    Field("day_of_week", "weekday", range(1, 8), WEEKDAYS),
)
_MACROS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * sun",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_SAMPLE_YEAR = 2024  # a leap year that starts on a Monday
_WEEK = 7
_STANDARD_ITEM = r"""(?x)
    (?P<first> \* | [0-9]+ | [a-z]{3} )
    (?: - (?P<last> [0-9]+ | [a-z]{3} ) )?
    (?: / (?P<step> [0-9]+ ) )?
"""
_NEVER = CronProblem("never fires: the month has no such day", "Choose a day that exists, or `last` for the last one.")


def compare(expression: str) -> CronProblem | None:
    texts = expression.split()
    if len(texts) != len(_FIELDS):
        spelling = _MACROS.get(expression.strip().lower())
        remedy = f"Write `{spelling}`." if spelling else "Write minute, hour, day of the month, month and weekday."
        return CronProblem("is rejected by Trinity, which takes exactly five fields", remedy)
    runs = [_as_trinity_runs(field, text) for field, text in zip(_FIELDS, texts, strict=True)]
    spelled = [_respelled(field, text, values) for field, text, values in zip(_FIELDS, texts, runs, strict=True)]
    remedy = _nth_weekday_remedy(texts) or _remedy(spelled)
    for field, text, values in zip(_FIELDS, texts, runs, strict=True):
        if values is None:
            return CronProblem(f"is rejected by Trinity: {_why_rejected(field, text)}", remedy)
    for field, text, values, spelling in zip(_FIELDS, texts, runs, spelled, strict=True):
        if values and spelling != text:
            means = _as_standard_cron_means(field, text)
            meant = f", not {_spelling(field, means, 'every one')}" if means else ""
            message = f"runs at other times than in standard cron: Trinity reads the {field.noun} as "
            return CronProblem(message + _spelling(field, values, "every one") + meant, remedy)
    return _date_problem(texts)


@cache
def _as_trinity_runs(field: Field, text: str) -> Values | None:
    """None if Trinity rejects the field."""
    try:
        trigger = CronTrigger(**{field.key: _with_day_names(text) if field is _WEEKDAY else text}, timezone=UTC)
    except ValueError:
        return None
    (parsed,) = (parsed for parsed in trigger.fields if parsed.name == field.key)
    unit, start = "day" if field is _WEEKDAY else field.key, datetime(_SAMPLE_YEAR, 1, 1)
    moments = {value: start.replace(**{unit: value}) for value in field.values}  # type: ignore[arg-type]
    return frozenset(value for value, at in moments.items() if parsed.get_next_value(at) == parsed.get_value(at))


def _with_day_names(text: str) -> str:
    """APScheduler counts from Monday, so Trinity turns numbers into names. It misses steps, and ranges in a list."""
    if "/" in text:
        return text
    separator = "," if "," in text else "-"
    parts = text.split(separator, -1 if separator == "," else 1)
    return separator.join(WEEKDAYS[int(part) - 1] if re.fullmatch(r"0{0,9}[0-7]", part) else part for part in parts)


@cache
def _as_standard_cron_means(field: Field, text: str) -> Values | None:
    """None if it means no fixed set of values there."""
    items = text.lower().split(",")
    if not all(re.fullmatch(_STANDARD_ITEM, item) for item in items):
        return None
    try:
        return frozenset(value for item in items for value in _expanded(field, item))
    except ValueError:
        return None


@cache
def _expanded(field: Field, item: str) -> Sequence[int]:
    span, slash, _step = item.partition("/")
    first, _, last = span.partition("-")
    if first != "*" and (last or slash):
        # croniter reads a range whose ends are the same, such as 9-9 or 59/5, as the whole field.
        end = last or str(field.values[-1] - (field is _WEEKDAY))
        whole_week = field is _WEEKDAY and first.lstrip("0") in ("", "sun") and end.lstrip("0") == "7"
        if not whole_week and _expanded(field, first) == _expanded(field, end):
            item = first
    expression = " ".join(item if other is field else "*" for other in _FIELDS)
    values = croniter.expand(expression)[0][_FIELDS.index(field)]
    if "*" in values:
        return field.values
    return [int(value) or (_WEEK if field is _WEEKDAY else 0) for value in values]


def _respelled(field: Field, text: str, runs: Values | None) -> str | None:
    """The field itself if Trinity runs it as meant, else a spelling that it does, or None if there is none."""
    means = _as_standard_cron_means(field, text)
    if runs is not None and (runs == means or (means is None and _is_taken_whole(field, text))):
        return text
    if field is _DAY and text.upper() == "L":
        return "last"
    # `?` and names in full are not standard, but leave no doubt.
    shortened = re.sub(r"(?i)(?<![a-z])([a-z]{3})[a-z]+", r"\1", text.replace("?", "*"))
    means = means or _as_standard_cron_means(field, shortened)
    return _spelling(field, means) if means else None


def _is_taken_whole(field: Field, text: str) -> bool:
    """APScheduler drops whatever follows a name, such as the `#2` of `mon#2`."""
    name = r"[a-z]{3}(?:-[a-z]{3})?" if field.names else "last"
    return all(re.fullmatch(rf"[0-9*/-]+|{name}", item) for item in text.lower().split(","))


def _spelling(field: Field, values: Values, everything: str = "*") -> str:
    if len(values) == len(field.values):
        return everything
    runs: list[list[int]] = []
    for value in sorted(values):
        if value - 1 in values:
            runs[-1].append(value)
        else:
            runs.append([value])
    words = [[field.names[value - 1] if field.names else str(value) for value in run] for run in runs]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(run) for run in words)


def _why_rejected(field: Field, text: str) -> str:
    if not _as_standard_cron_means(field, text):
        return f"{shown(text)} is not a valid {field.noun}"
    if field is _WEEKDAY:
        return f"{shown(text)} does not fit its week, which runs from Monday to Sunday"
    return f"{shown(text)} has a range that runs backwards, or a step that is longer than its range"


def _remedy(spelled: Sequence[str | None]) -> str:
    texts = [text for text in spelled if text]
    if len(texts) < len(_FIELDS):
        return "Use numbers, three-letter names, lists, forward ranges and steps, as in `0 9 * * mon-fri`."
    if problem := _date_problem(texts):
        return problem.remedy
    return f"Write `{' '.join(texts)}`, which Trinity runs at the times that standard cron would."


def _nth_weekday_remedy(texts: Sequence[str]) -> str:
    """`mon#2` is the Monday among the 8th to the 14th, and Trinity wants both fields to match."""
    minute, hour, day, month, weekday = texts
    if day not in ("*", "?") or not (nth := re.fullmatch(r"(\w+)#([1-4])", weekday)):
        return ""
    last = int(nth[2]) * _WEEK
    spelling = f"{minute} {hour} {last - _WEEK + 1}-{last} {month} {_with_day_names(nth[1])}"
    problem = compare(spelling)
    return f"Write `{spelling}`, which Trinity runs on that one weekday." if problem and problem.likely_meant else ""


def _never_fires(texts: Sequence[str]) -> bool:
    days, months = _as_trinity_runs(_DAY, texts[2]), _as_trinity_runs(_MONTH, texts[3])
    if not days or not months or "last" in texts[2].lower():
        return False
    return min(days) > max(monthrange(_SAMPLE_YEAR, month)[1] for month in months)


def _date_problem(texts: Sequence[str]) -> CronProblem | None:
    """What is wrong with the day of the month, the month and the weekday together."""
    minute, hour, day, month, weekday = texts
    days, weekdays = _as_trinity_runs(_DAY, day) or (), _as_trinity_runs(_WEEKDAY, weekday) or ()
    if _never_fires(texts):
        return _NEVER
    if "*" in (day, weekday) or (len(days), len(weekdays)) == (len(_DAY.values), _WEEK):
        return None
    message = "fires only on dates that match both the day of the month and the weekday; standard cron takes either"
    remedy = (
        f"For either, write two schedules: `{minute} {hour} {day} {month} *` and `{minute} {hour} * {month} {weekday}`."
    )
    # Seven days in a row with a weekday is how "the first Monday" is written for Trinity.
    return CronProblem(message, remedy, likely_meant=len(days) == _WEEK == max(days) - min(days) + 1)
