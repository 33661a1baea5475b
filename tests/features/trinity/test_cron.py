import re
from datetime import UTC, datetime, timedelta

import pytest
from apscheduler.triggers.cron import CronTrigger
from croniter import croniter
from hypothesis import given, settings
from hypothesis import strategies as st

from agentguard.features.trinity.cron import MONTHS, WEEKDAYS, cron_problem, is_everyday
from agentguard.features.trinity.cron_dialects import compare

EVERYDAY = ["0 9 * * *", "*/15 8-18 * * 1-5", "30 7 * * Mon-Fri", "0 0 1,15 */3 *", " 00\t09 * * 0,6 ", "0 9 31 * *"]
UNUSUAL = ["0 9 last * *", "0 9 29 2 *", "0 9-9 * * 7-7", "5/15 * * * *", "0 9 * jan-mar 5-0", "0 9 * * mon,wed-fri"]


@pytest.mark.parametrize("expression", EVERYDAY + UNUSUAL)
def test_sound_expressions(expression):
    assert cron_problem(expression) is None
    assert is_everyday(expression) == (expression in EVERYDAY)


@pytest.mark.parametrize(
    ("expression", "verdict", "remedy"),
    [
        ("0 9 * * 0-4", "is rejected", "`0 9 * * mon-thu,sun`"),
        ("*/60 */24 * * *", "is rejected", "`0 0 * * *`"),
        ("0 22-2 * * *", "is rejected", "`0 0-2,22,23 * * *`"),
        ("59/5 * * * *", "is rejected", "`59 * * * *`"),
        ("0 9 ? january monday", "is rejected", "`0 9 * jan mon`"),
        ("0 9 L * *", "is rejected", "`0 9 last * *`"),
        ("0 9 * * 1#2", "is rejected", "`0 9 8-14 * mon`"),
        ("@daily", "is rejected", "`0 0 * * *`"),
        ("0 0 9 * * *", "is rejected", "minute, hour"),
        ("99 9 * * *", "is rejected", "Use numbers"),
        ("0 9 * * 1-3,5", "runs at other times", "`0 9 * * mon-wed,fri`"),
        ("0 9 * * 0-7", "runs at other times", "`0 9 * * *`"),
        ("0 9 * * */2", "runs at other times", "`0 9 * * tue,thu,sat,sun`"),
        ("0 9 1 jan-dec/3 *", "runs at other times", "`0 9 1 jan,apr,jul,oct *`"),
        ("0 9 * * mon#1", "runs at other times", "`0 9 1-7 * mon`"),
        ("0 9 1 * 1", "fires only on dates", "`0 9 1 * *` and `0 9 * * 1`"),
        ("1," * 300 + "1 9 * * *", "is longer than", "Shorten"),
        ("0 9 31 4,6 *", "never fires", "`last`"),
    ],
)
def test_faulty_expressions_get_a_spelling_that_works(expression, verdict, remedy):
    problem = cron_problem(expression)
    assert problem.message.startswith(verdict)
    assert remedy in problem.remedy
    assert not problem.likely_meant


def test_the_first_monday_of_the_month_is_taken_as_meant():
    assert cron_problem("0 9 1-7 * mon").likely_meant


def field(lowest, highest, names=()):
    value = st.sampled_from([*map(str, range(lowest, highest + 1)), *names])
    span = st.just("*") | value | st.tuples(value, value).map("-".join)
    item = span | st.tuples(span, st.integers(0, highest + 1).map(str)).map("/".join)
    return st.lists(item, min_size=1, max_size=2).map(",".join)


FIELDS = [field(0, 60), field(0, 24), field(0, 32), field(0, 13, MONTHS), field(0, 8, WEEKDAYS)]


@st.composite
def expressions(draw):
    """One or two fields vary, or nearly every expression would be rejected."""
    varied = draw(st.sets(st.integers(0, 4), min_size=1, max_size=2))
    return " ".join(draw(FIELDS[index]) if index in varied else usual for index, usual in enumerate("09***"))


@settings(max_examples=400)
@given(expressions())
def test_the_shortcut_accepts_only_what_the_libraries_do(expression):
    assert not is_everyday(expression) or compare(expression) is None


@settings(max_examples=200)
@given(expressions())
def test_every_suggested_spelling_is_sound(expression):
    problem = cron_problem(expression)
    if problem and problem.remedy.startswith("Write `"):
        assert cron_problem(re.search("`(.*?)`", problem.remedy)[1]) is None


@pytest.mark.parametrize("weekday", ["0-4", "1-3,5", "*/2", "1-5/2", "fri-mon", "0-7"])
def test_a_suggested_spelling_fires_when_standard_cron_would(weekday):
    suggested = re.search("`(.*?)`", cron_problem(f"0 9 * * {weekday}").remedy)[1]
    trigger, moment = CronTrigger.from_crontab(suggested, UTC), datetime(2026, 1, 1, tzinfo=UTC)
    standard = croniter(f"0 9 * * {weekday}", moment)
    for _ in range(8):
        moment = trigger.get_next_fire_time(None, moment + timedelta(minutes=1))
        assert moment == standard.get_next(datetime)


@given(st.lists(st.text("*/-,#?0179lmonL\u0663\u00b2", min_size=1, max_size=6), min_size=5, max_size=5))
def test_any_five_fields_get_a_verdict(fields):
    problem = cron_problem(" ".join(fields))
    assert problem is None or (problem.message and problem.remedy)
