"""Tell the findings that a commit brings from those that a parent already had.

A rule that has findings is run again on each parent, and the two lists are paired one to one. So a second fault that
reads like an old one is still new.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from agentguard.base import limits, paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, UNREADABLE, Finding, Severity
from agentguard.engine.declare import Check
from agentguard.engine.outcomes import Outcome, outcomes_of
from agentguard.engine.project import Project, Scope
from agentguard.git.snapshot import Snapshot
from agentguard.git.stored import PatchedSnapshot
from agentguard.parse.text import read_text

_WORD = r"\b[^\W\d][\w-]*"  # not a number, which often only counts or gives a position


class Comparison:
    """`reported` are the paths of the commit's findings. A parent is checked there, and where the commit touches it."""

    def __init__(self, project: Project, reported: Iterable[str]) -> None:
        assert project.change
        self._changed = project.change.paths
        lines, places = _Lines(project.files), frozenset(reported)
        self._parents = [_Parent(project, files, lines, places) for files in project.change.parents]

    def old(self, check: Check, scope: Scope, findings: Sequence[Finding]) -> set[int]:
        """The positions of the findings that any parent had."""
        comparable = {place: finding for place, finding in enumerate(findings) if self._is_comparable(check, finding)}
        old: set[int] = set()
        for parent in self._parents:
            if remaining := {place: finding for place, finding in comparable.items() if place not in old}:
                old |= parent.had(check, scope, remaining)
        return old

    def _is_comparable(self, check: Check, finding: Finding) -> bool:
        """In a file that the commit changes, a secret and a failure to read are reported whatever came before."""
        if check.standing or check.rule.kind == "ai":
            return False
        is_exempt = check.knows_history or finding.redaction or finding.fault == UNREADABLE
        return not (is_exempt and finding.at.path in self._changed)


class _Lines:
    """The lines of a snapshot's files, without their indentation."""

    def __init__(self, files: Snapshot) -> None:
        self._files = files
        self._lists: dict[str, list[str]] = {}
        self._sets: dict[str, set[str]] = {}

    def text(self, path: str, line: int) -> str:
        lines = self.of(path) if line else []
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def has(self, path: str, text: str) -> bool:
        if path not in self._sets:
            self._sets[path] = set(self.of(path))
        return text in self._sets[path]

    def of(self, path: str) -> list[str]:
        if path not in self._lists:
            try:
                text = read_text(self._files, path, limits.FILE_BYTES)
            except UnreadableError:
                text = None
            self._lists[path] = [line.strip() for line in text.lines] if text else []
        return self._lists[path]


class _Sighting(NamedTuple):
    """A finding in the terms that outlive a commit. `path` is the file's name in the parent."""

    path: str
    content: str
    line_text: str
    line_is_shared: bool  # the other side's version of the file has this line too
    severity: Severity
    fault: str
    traits: frozenset[str]

    def covers(self, new: "_Sighting") -> bool:
        """A finding that has grown worse is new."""
        return self.severity >= new.severity and self.traits >= new.traits

    def says_all_of(self, new: "_Sighting") -> bool:
        return self.covers(new) and _words([self.content]) >= _words([new.content])


class _Pairing(NamedTuple):
    """Two sightings are one finding if they have the same key, other than None, and `agrees(old, new)`."""

    key: Callable[[_Sighting], Hashable]
    agrees: Callable[[_Sighting, _Sighting], bool] = _Sighting.covers


def _moved_line(seen: _Sighting) -> Hashable:
    """A line such as `---` or `{` says too little to be recognised in another file."""
    is_telling = any(character.isalnum() for character in seen.line_text)
    return (seen.content, seen.line_text) if is_telling and not seen.line_is_shared else None


def _line_without_traits(seen: _Sighting) -> Hashable:
    named = _words(seen.traits)
    return (seen.path, *(word for word in re.findall(_WORD, seen.line_text) if word not in named)) if named else None


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(_WORD, text)}


# The surest come first, so that of two findings that read alike, the one on the new line is left over.
_PAIRINGS = (
    # Nothing has changed but the line's number.
    _Pairing(lambda seen: (seen.path, seen.content, seen.line_text)),
    # The line was edited, and the fault remains.
    _Pairing(lambda seen: (seen.path, seen.content)),
    # The rule says what the finding consists of, wherever it lies.
    _Pairing(lambda seen: bool(seen.traits) or None),
    # The line has moved to another file.
    _Pairing(_moved_line),
    # The message gives another position or count, or lists less after a partial repair.
    _Pairing(lambda seen: (seen.path, seen.line_text), _Sighting.says_all_of),
    # One fault shows at another place, as when the first of two syntax errors is corrected.
    _Pairing(
        lambda seen: (seen.path, seen.fault) if seen.fault else None,
        lambda old, new: old.covers(new) and new.line_is_shared,
    ),
)


class _Parent:
    def __init__(self, project: Project, files: PatchedSnapshot, lines_now: _Lines, reported: frozenset[str]) -> None:
        assert project.change
        self._now, self._change = project, project.change
        self._files = files
        self._reported = reported
        self._lines_now, self._lines_then = lines_now, _Lines(files)
        self._outcomes: dict[tuple[str, str], list[Outcome]] = {}

    def had(self, check: Check, scope: Scope, findings: dict[int, Finding]) -> set[int]:
        old_root = paths.folder_of(self._old_name(scope.manifest)) if scope.is_agent else scope.root
        new = {place: self._new_sighting(finding, scope.root, old_root) for place, finding in findings.items()}
        owned = [paths.join(old_root, self._now.profile.manifest), *(seen.path for seen in new.values())]
        roots = sorted({self._project.root_of(path) for path in owned})
        outcomes = [outcome for root in roots for outcome in self._outcomes_in(check, root)]
        old = [self._old_sighting(finding) for outcome in outcomes for finding in outcome.findings]
        for pairing in (*_PAIRINGS, _Pairing(_line_without_traits, self._is_renamed)):
            old, new = _unpaired(pairing, old, new)
        still_new = {place for place, seen in new.items() if not _was_masked(seen, outcomes)}
        return findings.keys() - still_new

    def _is_renamed(self, old: _Sighting, new: _Sighting) -> bool:
        """Whether a finding consists of as much as before, under names that the commit has replaced."""
        is_no_worse = old.severity >= new.severity and len(old.traits) >= len(new.traits)
        return is_no_worse and _words(old.traits) - _words(new.traits) <= self._removed_words

    @cached_property
    def _removed_words(self) -> set[str]:
        lines = ((path, line) for path in self._change.paths for line in self._lines_then.of(path))
        return _words(line for path, line in lines if not self._lines_now.has(self._new_name(path), line))

    @cached_property
    def _project(self) -> Project:
        touched = {self._old_name(path) for path in self._change.paths | self._reported}
        return self._now.derived(self._change.reversed(self._files, self._change.paths | touched))

    def _outcomes_in(self, check: Check, root: str) -> list[Outcome]:
        key = check.rule.id, root
        if key not in self._outcomes:
            self._outcomes[key] = outcomes_of(check, self._project.scope(root))
        return self._outcomes[key]

    def _old_name(self, path: str) -> str:
        is_added = path in self._files.patched and not self._files.mode(path)
        return self._old_names.get(path, path) if is_added else path

    def _new_name(self, path: str) -> str:
        return path if self._now.files.mode(path) else self._new_names.get(path, path)

    @cached_property
    def _old_names(self) -> dict[str, str]:
        return self._change.renames(self._files)

    @cached_property
    def _new_names(self) -> dict[str, str]:
        return {old: new for new, old in self._old_names.items()}

    def _new_sighting(self, finding: Finding, root: str, old_root: str) -> _Sighting:
        path, line = finding.at
        old_path = self._old_name(path)
        if not self._now.files.mode(path) and paths.within(path, root):  # a missing file moves with its agent
            old_path = paths.join(old_root, paths.below(path, root))
        text = self._lines_now.text(path, line)
        seen = _sighting(finding, old_path, text, not line or self._lines_then.has(old_path, text))
        return seen._replace(content=seen.content.replace(path, old_path))

    def _old_sighting(self, finding: Finding) -> _Sighting:
        path, line = finding.at
        text = self._lines_then.text(path, line)
        return _sighting(finding, path, text, not line or self._lines_now.has(self._new_name(path), text))


def _sighting(finding: Finding, path: str, line_text: str, line_is_shared: bool) -> _Sighting:
    content, severity = finding.identity or finding.message, finding.severity or HARD
    return _Sighting(path, content, line_text, line_is_shared, severity, finding.fault, finding.traits)


def _unpaired(
    pairing: _Pairing, old: list[_Sighting], new: dict[int, _Sighting]
) -> tuple[list[_Sighting], dict[int, _Sighting]]:
    """What is left of both sides once this pairing has taken its pairs."""
    by_key: dict[Hashable, list[_Sighting]] = {}
    for seen in old:
        by_key.setdefault(pairing.key(seen), []).append(seen)
    left = {}
    for place, seen in new.items():
        key = pairing.key(seen)
        candidates = [] if key is None else by_key.get(key, [])
        partner = next((index for index, earlier in enumerate(candidates) if pairing.agrees(earlier, seen)), None)
        if partner is None:
            left[place] = seen
        else:
            del candidates[partner]
    return [seen for candidates in by_key.values() for seen in candidates], left


def _was_masked(seen: _Sighting, outcomes: Sequence[Outcome]) -> bool:
    """Whether the faulty line was there before, unseen only because a file did not load. Its repair must not block."""
    return seen.line_is_shared and any(
        seen.path in outcome.unloaded or (outcome.unloaded and outcome.skip) for outcome in outcomes
    )
