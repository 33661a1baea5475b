"""Which commits the destination of a push is known to have, found without opening a connection.

Remote-tracking refs say what some URL once had. They outlive `git remote set-url`, and say nothing of a second push
URL, so they count only while they belong to the URL that is being pushed to.
"""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from agentguard.base.errors import GitError, UsageError
from agentguard.git.repository import Repository

# Under `remote.NAME`, so that git renames and removes it with the remote.
_TRACKED_ADDRESS = "agentguardTracked"
_NETWORK_URL = re.compile(
    r"""
    (?: [a-z][a-z0-9+.-]*:// (?:[^/]*@)? (?P<host>[^/]+?) (?::(?:22|80|443))? /    # scheme://user@host/
      | (?:[^/:]*@)? (?P<ssh_host>[^/:]{2,}) : (?!//) )                            # user@host:
    (?P<path>[^?\#]*)
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Known(NamedTuple):
    commits: list[str]
    doubted_remote: str = ""  # one whose remote-tracking refs were not believed


def known_commits(repository: Repository, remote: str, url: str, absent_refs: Collection[str]) -> Known:
    """`remote` is a name or a URL, and `url` may be unknown. Git has said that the destination lacks `absent_refs`."""
    fetch_addresses = _fetch_addresses(repository)
    urls = [url or remote]
    if not url and remote in fetch_addresses:
        urls = repository.text("remote", "get-url", "--push", "--all", "--", remote).splitlines()
    if len(addresses := set(map(_address, urls))) > 1:
        return Known([], remote)  # the hook runs once for each URL, and was not told which this is
    (address,) = addresses
    if (commits := _read_from_disk(repository, urls[0])) is not None:
        return Known(commits)

    commits = _last_fetched(repository, address)
    doubted = remote if fetch_addresses.get(remote, address) != address else ""
    for name in (name for name, fetched_from in fetch_addresses.items() if fetched_from == address):
        tracked = _believed_tips(repository, name, address, absent_refs, set(commits))
        if tracked is None:
            doubted = name
        commits += tracked or []
    return Known(commits, doubted)


def record_addresses(repository: Repository) -> None:
    """Note where each remote points now, so that a later `set-url` is noticed."""
    for name, address in _fetch_addresses(repository).items():
        if not _tracked_address(repository, name):
            _record(repository, name, address)


def forget_addresses(repository: Repository) -> None:
    for name in _fetch_addresses(repository):
        repository.run("config", "--local", "--unset-all", f"remote.{name}.{_TRACKED_ADDRESS}", accept=(0, 5))


def _believed_tips(
    repository: Repository, name: str, address: str, absent_refs: Collection[str], fetched: set[str]
) -> list[str] | None:
    """The commits of a remote's tracking refs, or None if they may have come from another repository."""
    prefix = f"refs/remotes/{name}/"
    listing = repository.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)", prefix)
    rows = [line.replace(prefix, "refs/heads/").split(" ") for line in listing.splitlines()]
    tips = {ref: commit for ref, commit, target in rows if not target}
    default_branches = {target for _, _, target in rows if target} or {"refs/heads/main", "refs/heads/master"}
    # A merged branch is often deleted on the remote. Its default branch goes only with the whole repository.
    gone = tips.keys() & absent_refs
    recorded = _tracked_address(repository, name)
    is_same = recorded == address if recorded else not gone
    if gone & default_branches or not (is_same or fetched.issuperset(tips.values())):
        if recorded in ("", address):
            _record(repository, name, "unknown")  # the next push may not show the contradiction
        return None
    if recorded != address:
        _record(repository, name, address)
    return [commit for ref, commit in tips.items() if ref not in gone]


def _tracked_address(repository: Repository, name: str) -> str:
    """Where a remote's tracking refs came from: by our record, or else by the one that `git clone` leaves."""
    if recorded := repository.text("config", f"remote.{name}.{_TRACKED_ADDRESS}", accept=(0, 1)):
        return recorded
    cloned = re.search(r"\tclone: from (.+)", _git_file(repository, f"logs/refs/remotes/{name}/HEAD"))
    return _address(cloned[1]) if cloned else ""


def _record(repository: Repository, name: str, address: str) -> None:
    with suppress(GitError):  # a config that is locked or read-only must not stop a push
        repository.run("config", "--local", f"remote.{name}.{_TRACKED_ADDRESS}", address)


def _last_fetched(repository: Repository, address: str) -> list[str]:
    """FETCH_HEAD names the URL beside each commit."""
    lines = re.findall(r"(?m)^(\w+)\t[^\t]*\t(?:.*?' of )?(.+)$", _git_file(repository, "FETCH_HEAD"))
    return [commit for commit, url in lines if _address(url) == address]


def _read_from_disk(repository: Repository, url: str) -> list[str] | None:
    """The refs of a destination that is a folder on this machine."""
    folder = os.path.join(repository.top, url.removeprefix("file://"))
    if not url or not any(os.path.exists(os.path.join(folder, name)) for name in (".git", "HEAD")):
        return None
    try:
        return Repository(folder, or_bare=True).text("for-each-ref", "--format=%(objectname)").split()
    except (GitError, UsageError):
        return None


def _fetch_addresses(repository: Repository) -> dict[str, str]:
    lines = re.findall(r"(?m)^(.+)\t(.+) \(fetch\)", repository.text("remote", "-v"))
    return {name: _address(url) for name, url in lines}


def _address(url: str) -> str:
    """The same for the HTTPS and SSH URLs of one repository, and free of any credential."""
    if parts := _NETWORK_URL.match(url):
        url = f"{(parts['host'] or parts['ssh_host']).lower()}/{parts['path'].lstrip('/')}"
    return url.rstrip("/").removesuffix(".git")


def _git_file(repository: Repository, name: str) -> str:
    place = os.path.join(repository.top, repository.text("rev-parse", "--git-path", name))
    try:
        with open(place, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
