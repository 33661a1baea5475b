"""What the repository's own settings and markers kept out of a report, in the words that every format uses."""

from collections import Counter

from agentguard.base.model import Excuse, Excused, Report
from agentguard.base.wording import counted, listed

_PHRASES = {
    Excuse.BASELINE: ("finding", "accepted in the baseline"),
    Excuse.MARKER: ("finding", "hidden by allow markers"),
    Excuse.EXCLUDE: ("file", "left out by `exclude`"),
    Excuse.SEVERITY: ("finding", "lowered by `severity`"),
}


def counts(report: Report) -> Counter[Excuse]:
    amounts = Counter(dict.fromkeys(Excuse, 0))
    for item in report.excused:
        amounts[item.by] += item.amount
    return amounts


def notes(report: Report) -> list[str]:
    """The report's notes, then the settings that it obeyed and what was excused."""
    obeyed = [f"Obeyed {listed(report.settings)}."] if report.settings else []
    return [*report.notes, *obeyed, *summary(report)]


def summary(report: Report) -> list[str]:
    """One line, or none if nothing was excused."""
    amounts = counts(report)
    parts = [f"{counted(amounts[by], noun)} {how}" for by, (noun, how) in _PHRASES.items() if amounts[by]]
    if names := dict.fromkeys(item.code for item in report.excused if item.by is Excuse.RULE_OFF):
        parts.append(f"{listed(name if '-' in name else f'{name}-*' for name in names)} switched off by `severity`")
    return [f"Excused: {'; '.join(parts)}."] if parts else []


def as_data(report: Report) -> dict[str, object]:
    """For the JSON formats. Excluded files are only counted, since one pattern can cover a whole vendored tree."""
    named = [_entry(item) for item in report.excused if item.by is not Excuse.EXCLUDE]
    return {"settings": report.settings, "excused": counts(report), "excuses": named}


def _entry(item: Excused) -> dict[str, object]:
    place = {"path": item.at.path, "line": item.at.line or None, "fingerprint": item.fingerprint}
    return {"by": item.by, "code": item.code, **({} if item.by is Excuse.RULE_OFF else place)}
