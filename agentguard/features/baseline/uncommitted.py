"""Find the secrets that are in no commit. Those need no baseline entry, since they can still simply be removed."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from agentguard.base.errors import UnreadableError
from agentguard.base.model import Finding
from agentguard.engine.project import Project
from agentguard.features.leaks.scan import secrets_in
from agentguard.git import history
from agentguard.git.repository import Repository
from agentguard.git.snapshot import SUBMODULE
from agentguard.git.stored import CommitSnapshot


def never_committed(project: Project, findings: Sequence[Finding]) -> list[Finding]:
    """Those of the project's secrets whose text is in no file of any commit."""
    repository = project.files.repository
    if not repository or not findings:
        return []
    with closing(project.files):
        texts = [_texts(project, finding) for finding in findings]
    unseen = {text for own in texts for text in own}
    with closing(CommitSnapshot(repository, repository.head)) as head:
        for content in _versions(repository, head, {finding.at.path for finding in findings}):
            unseen -= {text for text in unseen if text in content}
            if not unseen:
                break
    return [finding for finding, own in zip(findings, texts, strict=True) if own & unseen]


def _texts(project: Project, finding: Finding) -> set[bytes]:
    """The secrets on a finding's line, as they are written. For a credential file, all of its content."""
    path, line = finding.at
    try:
        content = project.files.raw(path)
        secrets = [secret for secret in secrets_in(project, path) if secret.line == line]
    except UnreadableError:
        return set()
    if not finding.redaction:
        return {content} if content else set()
    values = ((secret.value.encode("utf-8", "replace"), content[slice(*secret.span)]) for secret in secrets)
    return {value if value in content else written for value, written in values}


def _versions(repository: Repository, head: CommitSnapshot, likely: set[str]) -> Iterator[bytes]:
    """Every committed version of every file. The likely files in HEAD come first, and nearly always settle it."""
    for path in likely:
        with suppress(UnreadableError):
            yield head.raw(path)
    seen = set()
    for commit in history.walk(repository, history.commit_ids(repository, [], options=["--all"])):
        for path, entry in commit.new.items():
            if entry and entry.mode != SUBMODULE and entry.object_id not in seen:
                seen.add(entry.object_id)
                with suppress(UnreadableError):
                    yield head.blobs.read(entry.object_id, path)
