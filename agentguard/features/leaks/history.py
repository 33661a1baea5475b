"""Find the secrets that any commit in a range added, even if a later one removed them.

Each commit is judged as the hook would have judged it, under the config and baseline of one tip.
"""

from collections.abc import Callable, Iterable, Sequence

from agentguard.base import markers
from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, SOFT, UNREADABLE, Excuse, Excused, Finding, Report, Result, Status, names_code
from agentguard.base.paths import join, within
from agentguard.base.wording import counted
from agentguard.engine import excuses, runner
from agentguard.engine.declare import Check
from agentguard.engine.project import Project
from agentguard.features.leaks.advice import rotation
from agentguard.features.leaks.messages import findings_in, reporting
from agentguard.features.leaks.scan import LISTS_EVERY_FILE
from agentguard.git import history, messages
from agentguard.git.change import Change
from agentguard.git.stored import PatchedSnapshot, StoredSnapshot
from agentguard.parse.text import marked_lines, read_text

SECRET_CODES = ("S-003", "S-009", "SEC")
Progress = Callable[[int, int], None]


def is_about_leaks(code: str) -> bool:
    return any(names_code(name, code) for name in SECRET_CODES)


class Scan:
    """Collects findings over one or more ranges. A commit, and a blob at one path, are each read once."""

    def __init__(self, strict: bool, progress: Progress, lists_every_file: bool = False) -> None:
        self._lists_every_file = lists_every_file
        self._strict = strict
        self._progress = progress
        self._commits: set[str] = set()
        self._blobs: set[tuple[str, str]] = set()
        self._fingerprints: set[str] = set()
        self._reported_paths: set[str] = set()
        self._shared: set[str] = set()
        self._reports: list[Report] = []
        self._clean: dict[tuple[str, str], Result] = {}
        self._profiles: dict[str, str] = {}
        self._excused: list[Excused] = []
        self._settings: tuple[str, ...] = ()
        # What the commits say of the excuses that they add, in order and each once.
        self.setting_notes: dict[str, None] = {}
        self.marker_notes: dict[str, None] = {}

    def add(self, tip: Project, files: StoredSnapshot, checks: Sequence[Check], ids: Iterable[str]) -> None:
        """`tip` gives the config, baseline and allow markers; `files` stands in for what a commit leaves untouched."""
        ids = [commit for commit in ids if commit not in self._commits]
        self._commits.update(ids)
        tip.renames = tip.renames and tip.renames.for_history()
        self._judge(tip, _change(files, history.Commit("", {}, [{}])), checks)
        for done, commit in enumerate(history.walk(files.repository, ids), 1):
            self._progress(done, len(ids))
            change = _change(files, commit)
            present = {path: entry for path, entry in commit.new.items() if entry and within(path, tip.focus)}
            unread = {path for path, entry in present.items() if (entry.object_id, path) not in self._blobs}
            self._blobs.update((present[path].object_id, path) for path in tip.included(unread))
            change.paths = frozenset(unread)
            self.setting_notes.update(dict.fromkeys(excuses.setting_notes(change)))
            if unread:
                self._judge(tip, change, checks)
        for entry in messages.described(files.repository, ids):
            self._judge_text(tip, files, checks, entry, entry.id)

    def add_tags(self, tip: Project, files: StoredSnapshot, checks: Sequence[Check], revisions: Iterable[str]) -> None:
        """Scan the annotated tags among these revisions."""
        for tag in messages.tags_among(files.repository, revisions):
            self._judge_text(tip, files, checks, tag, tag.headers.get(b"object", b"").decode(errors="replace"))

    def _judge_text(
        self, tip: Project, files: StoredSnapshot, checks: Sequence[Check], entry: messages.Described, commit: str
    ) -> None:
        """A message belongs to no folder, so a scan of one folder leaves it out."""
        if not tip.focus and (findings := findings_in(entry, tip.config.secrets_patterns)):
            self._judge(tip, _change(files, history.Commit(commit, {}, [{}])), list(reporting(findings, checks)))

    def note_shared(self, tip: Project, files: StoredSnapshot, checks: Sequence[Check], ids: Sequence[str]) -> None:
        """What these commits added has leaked already, so it only warns where a rebased commit adds it again."""
        earlier = Scan(self._strict, self._progress)
        earlier.add(tip, files, checks, ids)
        self._shared |= earlier._fingerprints

    def covers(self, commit: str) -> bool:
        return commit in self._commits

    def report(self, target: str = ".") -> Report:
        quiet = Report(target, self._profiles, tuple(self._clean.values()), strict=self._strict)
        report = runner.combined([quiet, *self._reports])
        return report._replace(excused=excuses.distinct(self._excused), settings=self._settings)

    @property
    def extent(self) -> str:
        return f"Scanned {counted(len(self._commits), 'commit')} and {counted(len(self._blobs), 'file version')}."

    def _is_news(self, code: str, finding: Finding, change: Change, tip: Project, follows_a_report: bool) -> bool:
        if finding.fingerprint in self._fingerprints:
            return False
        if finding.facts.get("committed_earlier") and not self._has_moved(finding, change, tip, follows_a_report):
            return False
        if line := _marker_since(finding, change.snapshot, tip):
            self._excused.append(Excused(Excuse.MARKER, code, finding.at._replace(line=line), finding.fingerprint))
        return not line

    def _has_moved(self, finding: Finding, change: Change, tip: Project, follows_a_report: bool) -> bool:
        """An old secret in a new file is a new finding to `check`, so it warns unless its old place was reported."""
        path = join(tip.base, finding.at.path)
        if follows_a_report:
            self._reported_paths.add(path)
            return False
        return change.adds(path)

    def _judge(self, tip: Project, change: Change, checks: Sequence[Check]) -> None:
        project = tip.derived(change)
        project.provide(LISTS_EVERY_FILE, self._lists_every_file)
        report = runner.judge(project, checks)
        commit = change.snapshot.revision
        self._profiles.update(report.profiles)
        self._excused += report.excused
        self._settings = report.settings
        self.marker_notes.update(dict.fromkeys(note for note in report.notes if note not in self.setting_notes))
        follows_a_report = any(old in self._reported_paths for _, old in change.replaced())
        kept = []
        for result in report.results:
            new = [
                _in_history(finding, commit, finding.fingerprint in self._shared)
                for finding in result.findings
                if self._is_news(result.rule.code, finding, change, tip, follows_a_report)
            ]
            self._fingerprints.update(finding.fingerprint for finding in new)
            if new or (result.status is Status.ERROR and not result.findings):
                kept.append(result._replace(findings=tuple(new)))
            elif result.status is not Status.SKIP or (result.rule.code, result.root) not in self._clean:
                status = Status.SKIP if result.status is Status.SKIP else Status.PASS
                message = result.message if status is Status.SKIP else result.rule.title
                self._clean[result.rule.code, result.root] = Result(result.rule, result.root, status, message)
        self._reported_paths.update(join(tip.base, finding.at.path) for result in kept for finding in result.findings)
        if kept:
            self._reports.append(report._replace(results=tuple(kept), notes=()))


def _change(files: StoredSnapshot, commit: history.Commit) -> Change:
    snapshot = PatchedSnapshot(files, commit.new, commit.id)
    return Change(snapshot, [PatchedSnapshot(snapshot, old) for old in commit.old])


def _in_history(finding: Finding, commit: str, is_shared: bool) -> Finding:
    if is_shared and finding.severity is HARD and finding.fault != UNREADABLE:
        finding = finding._replace(severity=SOFT, remedy=f"The remote has it already, so {rotation(finding)}.")
    return finding._replace(commit=commit)


def _marker_since(finding: Finding, files: StoredSnapshot, tip: Project) -> int:
    """The line at the tip where the same text has since been given an allow marker, as after a false alarm, or 0."""
    path = join(tip.base, finding.at.path)
    now = marked_lines(tip.files, path) if tip.honours_excuses else []
    try:
        then = read_text(files, path) if now else None
    except UnreadableError:
        return 0
    if not then or not 0 < finding.at.line <= len(then.lines):
        return 0
    old = then.lines[finding.at.line - 1].strip()
    same = (number for number, line in enumerate(now, 1) if old in line)
    return next((number for number in same if markers.excusing(path, now, number, is_secret=True)), 0)
