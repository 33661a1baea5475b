"""What a push is about to send, as git or a hook runner describes it."""

from collections.abc import Mapping
from typing import NamedTuple

from agentguard.errors import UsageError
from agentguard.sources.git import Repository


class Push(NamedTuple):
    tips: list[str]
    known: list[str]  # rev-list arguments that leave out what the remote has
    not_commits: list[str]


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
    return Push(list(tips), _known(remote, [ref[3] for ref in refs]), others)


def from_runner(repository: Repository, env: Mapping[str, str]) -> Push:
    """Runners describe only the first ref, and leave out one or both ends when it includes the root commit."""
    tip = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    known = _known(env.get("PRE_COMMIT_REMOTE_NAME", ""), [env.get("PRE_COMMIT_FROM_REF", "")])
    return Push([repository.commit(tip)], known, [])


def _known(remote: str, remote_ids: list[str]) -> list[str]:
    """Only this remote counts: a commit that is on a private one is still new to a public one."""
    ids = dict.fromkeys(commit for commit in remote_ids if commit.strip("0"))
    return ["--not", *ids, *([f"--remotes={remote}/*"] if remote else [])]
