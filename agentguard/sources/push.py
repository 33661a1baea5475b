"""What a push is about to send, as git or a hook runner describes it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from agentguard.errors import UsageError
from agentguard.sources.git import Repository
from agentguard.sources.history import commit_ids
from agentguard.sources.remote import public_form


class Push(NamedTuple):
    repository: Repository
    remotes: list[str]  # only these count: a commit that is on a private remote is still new to a public one
    tips: list[str]
    old_tips: list[str]  # where the pushed refs stand on the remote now
    not_commits: list[str]

    def sent(self, tips: Iterable[str]) -> list[str]:
        """The commits up to these tips that the remote lacks, oldest first."""
        tracked = [f"--remotes={remote}/*" for remote in self.remotes]
        return commit_ids(self.repository, tips, self.old_tips, ["--not", *tracked])

    def overwritten(self) -> list[str]:
        """The remote's commits that a forced push replaces or deletes."""
        return commit_ids(self.repository, self.old_tips, self.tips) if self.old_tips else []


def from_git(repository: Repository, remote: str, lines: str) -> Push:
    """Git gives one line for each ref: local name, local id, remote name, remote id. All zeros means none."""
    refs = [line.rsplit(" ", 3) for line in lines.splitlines() if line]
    if any(len(ref) != 4 for ref in refs):
        raise UsageError("--push reads the lines that git gives a pre-push hook, and this input is something else")
    sent = [ref for ref in refs if ref[1].strip("0")]
    query = "".join(f"{local_id}^{{commit}}\n" for _, local_id, _, _ in sent).encode()
    peeled = repository.run("cat-file", "--batch-check=%(objectname)", stdin=query).decode().splitlines()
    tips = dict.fromkeys(commit for commit in peeled if " " not in commit)
    others = [ref[2] for ref, commit in zip(sent, peeled, strict=True) if commit not in tips]
    return Push(repository, _names(repository, remote), list(tips), _existing(ref[3] for ref in refs), others)


def from_runner(repository: Repository, env: Mapping[str, str]) -> Push:
    """Runners describe only the first ref, and leave out one or both ends when it includes the root commit."""
    tip = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    remotes = _names(repository, env.get("PRE_COMMIT_REMOTE_NAME", ""))
    return Push(repository, remotes, [repository.commit(tip)], _existing([env.get("PRE_COMMIT_FROM_REF", "")]), [])


def _existing(ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(commit for commit in ids if commit.strip("0")))


def _names(repository: Repository, remote: str) -> list[str]:
    """A push may give a remote by its URL, often with a token added."""
    settings = repository.text("config", "-z", "--get-regexp", r"^remote\..*\.url$", accept=(0, 1))
    urls = (setting.partition("\n") for setting in settings.split("\0")[:-1])
    named = {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in urls}
    return [name for name, url in named.items() if name == remote or _address(url) == _address(remote)]


def _address(url: str) -> str:
    return public_form(url).rstrip("/").removesuffix(".git") if "://" in url else url.rstrip("/")
