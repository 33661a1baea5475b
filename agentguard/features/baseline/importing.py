"""Turn what other secret scanners accept into baseline entries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from agentguard.base import limits, paths
from agentguard.base.config import SecretPattern
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.wording import listed
from agentguard.edits import files
from agentguard.engine.baseline import Allowance
from agentguard.engine.fingerprints import fingerprinted, is_accepted
from agentguard.engine.project import Project
from agentguard.features.baseline import DETECT_SECRETS, GITLEAKS_CONFIG, GITLEAKS_IGNORE, detect_secrets, gitleaks
from agentguard.features.baseline.foreign import Area, Item, Loss, Spot
from agentguard.features.baseline.search import CREDENTIAL_FILE, Found, Search
from agentguard.features.leaks.findings import secret_finding
from agentguard.features.leaks.scan import secrets_in
from agentguard.git.stored import CommitSnapshot
from agentguard.parse.text import Text, read_text
from agentguard.secrets import custom
from agentguard.secrets.redaction import redact
from agentguard.secrets.scanner import Secret

_READERS: Mapping[str, Callable[[Text], Iterable[Item]]] = {
    GITLEAKS_IGNORE: gitleaks.ignored,
    GITLEAKS_CONFIG: gitleaks.configured,
    DETECT_SECRETS: detect_secrets.recorded,
}


class Imported(NamedTuple):
    entries: list[Allowance]
    losses: list[Loss]
    has_areas: bool  # whether whole paths were accepted, which the baseline cannot say of secrets to come


def imported(top: str, search: Search, before: Sequence[Allowance], with_history: bool) -> Imported:
    """The entries that the baseline lacks, and what cannot become one."""
    contents = {name: content for name in _READERS if (content := files.current(top, name)) is not None}
    if not contents:
        raise UsageError(f"nothing to import: the top folder has none of {listed(_READERS)}")
    items = [(name, item) for name, content in contents.items() for item in _READERS[name](Text(name, content))]
    matcher = _Matcher(search, with_history)
    known = {entry.fingerprint for entry in before}
    entries: dict[str, Allowance] = {}
    losses = []
    with closing(matcher):
        for name, item in items:
            reason = f"imported from {name}" + (f": {item.comment}" if isinstance(item, Spot) and item.comment else "")
            for match in matcher.matches(item):
                if isinstance(match, Loss):
                    losses.append(match)
                elif not is_accepted(match.finding, known):
                    entries.setdefault(match.finding.fingerprint, match.entry._replace(reason=redact(reason)))
    return Imported(list(entries.values()), losses, any(isinstance(item, Area) for _, item in items))


class _Matcher:
    def __init__(self, search: Search, with_history: bool) -> None:
        self._disk = search.disk
        self._leaks = search.leaks(with_history)
        self._current = {found.finding.fingerprint for found in search.leaks(with_history=False)}
        self._credential_files = {
            found.finding.at.path: found for found in self._leaks if found.code == CREDENTIAL_FILE
        }
        self._commits: dict[str, Project | None] = {}
        self._lines: dict[tuple[str, str], list[str]] = {}

    def matches(self, item: Item) -> Iterable[Found | Loss]:
        if isinstance(item, Spot):
            return self._at_spot(item)
        return self._in_area(item) if isinstance(item, Area) else [item]

    def close(self) -> None:
        for project in (self._disk, *self._commits.values()):
            if project:
                project.files.close()

    def _in_area(self, area: Area) -> Sequence[Found | Loss]:
        unusable = [Loss(f"{area.origin} (`{area.regex}`)", "this pattern cannot be run by Python")]
        if "[:" in area.regex:  # Python would read a POSIX class as a list of letters
            return unusable
        pattern = SecretPattern("path", area.regex.replace(r"\z", r"\Z"))
        try:
            custom.find(pattern, b"")
            inside = [found for found in self._leaks if custom.find(pattern, paths.encode(found.finding.at.path))]
        except UsageError:
            return unusable
        return [found for found in inside if area.covers(found.finding.redaction)]

    def _at_spot(self, spot: Spot) -> Iterator[Found | Loss]:
        project = self._at_commit(spot.commit) if spot.commit else self._disk
        if not project:
            yield Loss(spot.origin, "that commit is not in this clone")
        elif not project.files.mode(spot.path):
            yield Loss(spot.origin, "there is no such file")
        else:
            try:
                yield from self._in_file(project, spot)
            except UnreadableError as error:
                yield Loss(spot.origin, f"the file cannot be read: {error.cause}")

    def _in_file(self, project: Project, spot: Spot) -> Iterator[Found | Loss]:
        secrets = secrets_in(project, spot.path)
        meant = [secret for secret in secrets if spot.is_it(secret, self._line(project, spot, secret.line))]
        yield from (self._found(spot, secret) for secret in meant)
        # A key file is reported as a file too. So is a key store, which other scanners report without a line.
        is_whole_file = [secret.kind for secret in meant] == ["private-key"] or not (spot.line or secrets)
        if is_whole_file and len(meant) == len(secrets) and spot.path in self._credential_files:
            yield self._credential_files[spot.path]
        elif not meant and any(secret.line == spot.line for secret in secrets):
            yield Loss(spot.origin, "that line holds another secret than the one that was accepted")
        elif not meant:
            yield Loss(spot.origin, "agentguard finds no secret there")

    def _found(self, spot: Spot, secret: Secret) -> Found:
        finding = secret_finding(spot.path, secret, secret.name)
        finding = fingerprinted(finding.filed_under, finding)
        is_gone = finding.fingerprint not in self._current
        return Found(finding.filed_under, finding._replace(commit=spot.commit if is_gone else ""))

    def _line(self, project: Project, spot: Spot, line: int) -> str:
        key = spot.commit, spot.path
        if key not in self._lines:
            text = read_text(project.files, spot.path, limits.FILE_BYTES)
            self._lines[key] = text.lines if text else []
        return "".join(self._lines[key][line - 1 : line])

    def _at_commit(self, commit: str) -> Project | None:
        """The files of a commit, under today's config."""
        if commit not in self._commits:
            self.close()  # each snapshot has a git process, which starts again when it is needed
            self._commits[commit] = None
            repository = self._disk.files.repository
            if repository and repository.text("rev-parse", "-q", "--verify", f"{commit}^{{commit}}", accept=(0, 1)):
                self._commits[commit] = project = Project(CommitSnapshot(repository, commit))
                project.config = self._disk.config
        return self._commits[commit]
