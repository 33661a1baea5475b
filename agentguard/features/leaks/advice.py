"""What to do about a secret in a commit: rotate it if the commit is public, and otherwise take it out."""

from collections.abc import Iterable

from agentguard.base.model import HARD, UNREADABLE, Finding, Report
from agentguard.git.history import commit_ids
from agentguard.git.repository import Repository, is_git_folder
from agentguard.secrets.formats import rotate_at


def leaks_in(report: Report) -> list[Finding]:
    return [finding for result in report.results for finding in result.findings if _is_leak(finding)]


def unpublished(repository: Repository, commits: Iterable[str]) -> set[str]:
    """Those that no remote-tracking ref reaches. A bare repository is itself what others fetch from."""
    wanted = set(commits)
    if not wanted or is_git_folder(repository.top):
        return set()
    return wanted.intersection(commit_ids(repository, wanted, options=["--not", "--remotes"]))


def with_remedies(report: Report, private: set[str], has_commands: bool = False) -> Report:
    """`private` are the commits that are not published. `has_commands` says that the report's steps rewrite them."""

    def advised(finding: Finding) -> Finding:
        if not _is_leak(finding):
            return finding
        return finding._replace(remedy=_remedy(finding, finding.commit in private, has_commands))

    results = (result._replace(findings=tuple(map(advised, result.findings))) for result in report.results)
    return report._replace(results=tuple(results))


def rotation(finding: Finding) -> str:
    """`rotate it in ...`, to go into a sentence."""
    if not finding.redaction:
        return "rotate what the file holds"
    if not (place := rotate_at(finding.redaction)):
        return "rotate it with whoever issued it"
    return f"rotate it in {place}" if " " in place else f"rotate it at {place}"


def _is_leak(finding: Finding) -> bool:
    """A tag's own text is no part of its commit, and has its own remedy."""
    is_in_commit = bool(finding.commit) and "tag" not in finding.facts
    return is_in_commit and finding.severity is HARD and finding.fault != UNREADABLE


def _remedy(finding: Finding, is_private: bool, has_commands: bool) -> str:
    if not is_private:
        return (
            f"That commit is already on a remote, so {rotation(finding)}; rewriting history does not take it back. "
            "Then accept it with `agentguard allow FINGERPRINT`."
        )
    how = "with the commands below" if has_commands else "before you push (`git rebase -i`)"
    is_person = finding.facts.get("field") in ("author", "committer")
    first = "Correct user.name and user.email in git's config, then take" if is_person else "Take"
    return f"{first} it out of that commit {how}. If anyone else could have seen it, {rotation(finding)}."
