"""What is wrong with a cron expression on Trinity. Everyday ones are accepted here, without the slow libraries."""

import re
from functools import cache
from typing import NamedTuple

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS_IN_EVERY_MONTH = 28
_LONGEST = 500  # every value of every field, listed, takes under 400 characters
_NUMERIC_ITEM = r"""(?x)
    (?: \* | (?P<first> [0-9]{1,2} ) (?: - (?P<last> [0-9]{1,2} ) )? )
    (?: / (?P<step> [0-9]{1,2} ) )?
"""


class CronProblem(NamedTuple):
    message: str  # follows the expression, as in "never fires: ..."
    remedy: str
    likely_meant: bool = False


@cache
def cron_problem(expression: str) -> CronProblem | None:
    if len(expression) > _LONGEST:
        return CronProblem(f"is longer than the limit of {_LONGEST} characters", "Shorten it with ranges and steps.")
    if is_everyday(expression):
        return None
    from agentguard.features.trinity.cron_dialects import compare

    return compare(expression)


def is_everyday(expression: str) -> bool:
    """True only of an expression that fires, and means the same to Trinity as to standard cron."""
    fields = expression.lower().split()
    if len(fields) != 5:
        return False
    minute, hour, day, month, weekday = fields
    return (
        _is_plain(minute, 0, 59)
        and _is_plain(hour, 0, 23)
        and _is_plain(day, 1, 31 if month == "*" else _DAYS_IN_EVERY_MONTH)
        and (_is_plain(month, 1, 12) or set(month.split(",")) <= set(MONTHS))
        and (weekday == "*" or (day == "*" and _is_plain_weekday(weekday)))
    )


def _is_plain(field: str, lowest: int, highest: int) -> bool:
    for item in field.split(","):
        if not (parts := re.fullmatch(_NUMERIC_ITEM, item)):
            return False
        first, last = lowest, highest
        if parts["first"]:
            first, last = int(parts["first"]), int(parts["last"] or parts["first"])
        if not lowest <= first <= last <= highest:
            return False
        if parts["step"] and not 0 < int(parts["step"]) <= last - first:
            return False
    return True


def _is_plain_weekday(field: str) -> bool:
    """Single days, or one range that runs forwards from Monday."""
    numbers = {name: number for number, day in enumerate(WEEKDAYS, 1) for name in (day, str(number))}
    first, _, last = field.partition("-")
    if first in numbers and last in numbers:
        return numbers[first] < numbers[last]
    return all(day in numbers or day == "0" for day in field.split(","))


@cache
def time_zones() -> dict[str, str]:
    """Each zone's name, by its lower-case form. zoneinfo would open hundreds of files to list them."""
    from pkgutil import get_data

    return {name.lower(): name for name in (get_data("tzdata", "zones") or b"").decode().split()}
