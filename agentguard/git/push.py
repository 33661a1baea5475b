"""What a push is about to send, as git, a hook runner or the `git push` command line describes it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.git import caller
from agentguard.git.destination import Known, known_commits
from agentguard.git.history import commit_ids
from agentguard.git.repository import Repository

_OPTIONS_WITH_A_VALUE = ("-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules")
_BRANCHES, _TAGS = "refs/heads/", "refs/tags/"


class Push(NamedTuple):
    repository: Repository
    known: Known  # a commit that is on a private remote is still new to a public one
    tips: list[str]
    old_tips: Sequence[str] = ()  # where the pushed refs stand on the remote now
    not_commits: Sequence[str] = ()
    is_guess: bool = False  # nothing said which refs are pushed, so the tips are those of every branch and tag
    revisions: Sequence[str] = ()  # what is pushed, before annotated tags are followed to their commits

    def sent(self, tips: Iterable[str]) -> list[str]:
        """The commits up to these tips that the remote lacks, oldest first."""
        return commit_ids(self.repository, tips, [*self.old_tips, *self.known.commits])

    def overwritten(self) -> list[str]:
        """The remote's commits that a forced push replaces or deletes."""
        return commit_ids(self.repository, self.old_tips, self.tips) if self.old_tips else []


class _Command(NamedTuple):
    """A `git push` command line."""

    options: list[str]
    remote: str
    refspecs: list[str]


def described(repository: Repository, arguments: Sequence[str], lines: str, env: Mapping[str, str]) -> Push:
    """From the best account there is. `arguments` and `lines` are what git gives a hook, if they were passed on."""
    command = _calling_command()
    remote, url, *_ = (*arguments, "", "")
    remote = remote or env.get("PRE_COMMIT_REMOTE_NAME", "")
    url = url or env.get("PRE_COMMIT_REMOTE_URL", "")
    if not remote and command:
        remote = command.remote or _default_remote(repository)
    if lines.strip():
        return _from_git(repository, remote, url, lines)
    if "PRE_COMMIT_REMOTE_NAME" in env:
        return _from_runner(repository, remote, url, env, command)
    # Git gives no input when all is up to date. So does a hook manager that keeps the input to itself.
    remote = remote or _default_remote(repository)
    revisions = _revisions(repository, command, remote) if command else ["HEAD", *_refs(repository, _BRANCHES, _TAGS)]
    known = known_commits(repository, remote, url, ())
    return Push(repository, known, _tips(_peeled(repository, revisions)), is_guess=not command, revisions=revisions)


def _from_git(repository: Repository, remote: str, url: str, lines: str) -> Push:
    """Git gives one line for each ref: local name, local id, remote name, remote id. All zeros means none."""
    refs = [line.rsplit(" ", 3) for line in lines.splitlines() if line]
    if any(len(ref) != 4 for ref in refs):
        raise UsageError("--push reads the lines that git gives a pre-push hook, and this input is something else")
    sent = {name: local_id for _, local_id, name, _ in refs if local_id.strip("0")}
    old_tips = [remote_id for *_, remote_id in refs if remote_id.strip("0")]
    absent = [name for *_, name, remote_id in refs if not remote_id.strip("0")]
    commits = _peeled(repository, sent.values())
    not_commits = [name for name, commit in zip(sent, commits, strict=True) if not commit]
    known = known_commits(repository, remote, url, absent)
    return Push(repository, known, _tips(commits), old_tips, not_commits, revisions=list(sent.values()))


def _from_runner(
    repository: Repository, remote: str, url: str, env: Mapping[str, str], command: _Command | None
) -> Push:
    """Runners describe only the first ref, and leave out one or both ends when it includes the root commit."""
    first = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    others = _revisions(repository, command, remote) if command else []
    tips = _tips([repository.commit(first), *_peeled(repository, others)])
    known = known_commits(repository, remote, url, ())
    # For a new branch a runner takes its starting point from the remote-tracking refs, so only another one is news.
    start = env.get("PRE_COMMIT_FROM_REF", "")
    is_confirmed = start.strip("0") and commit_ids(repository, [start], options=["-1", "--not", f"--remotes={remote}"])
    return Push(repository, known, tips, [start] if is_confirmed else [], revisions=[first, *others])


def _calling_command() -> _Command | None:
    arguments = caller.git_arguments()
    if "push" not in arguments:
        return None
    options, operands = [], []
    words = iter(arguments[arguments.index("push") + 1 :])
    for word in words:
        if word in _OPTIONS_WITH_A_VALUE:
            options.append(f"{word}={next(words, '')}")
        elif word.startswith("-"):
            options.append(word)
        elif word:
            operands.append(word)
    named = [option.removeprefix("--repo=") for option in options if option.startswith("--repo=")]
    remote, *refspecs = operands or named or [""]
    return _Command(options, remote, refspecs)


def _revisions(repository: Repository, command: _Command, remote: str) -> list[str]:
    """What the command pushes. Where that depends on the remote's own refs, all that it could push."""
    options = set(command.options)
    if options & {"--delete", "-d"}:
        return []
    if "--mirror" in options or _setting(repository, f"remote.{remote}.mirror") == "true":
        return _refs(repository, "refs/")
    refspecs = list(command.refspecs)
    if options & {"--all", "--branches"}:
        refspecs.append(_BRANCHES + "*")
    if "--tags" in options:
        refspecs.append(_TAGS + "*")
    if not refspecs:
        configured = repository.text("config", "--get-all", f"remote.{remote}.push", accept=(0, 1)).split()
        refspecs = configured or [":" if _setting(repository, "push.default") == "matching" else "HEAD"]
    revisions = []
    for refspec in (refspec.removeprefix("+") for refspec in refspecs if not refspec.startswith("^")):
        source = _BRANCHES + "*" if refspec == ":" else refspec.partition(":")[0]
        if "*" in source:
            start, _, end = source.partition("*")
            revisions += [ref for ref in _refs(repository, "refs/") if ref.startswith(start) and ref.endswith(end)]
        elif source:
            revisions.append(source)
    return revisions


def _default_remote(repository: Repository) -> str:
    branch = repository.text("symbolic-ref", "-q", "--short", "HEAD", accept=(0, 1))
    for key in (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote"):
        if remote := _setting(repository, key):
            return remote
    remotes = repository.text("remote").split()
    return remotes[0] if len(remotes) == 1 else "origin"


def _setting(repository: Repository, key: str) -> str:
    return repository.text("config", "--get", key, accept=(0, 1))


def _refs(repository: Repository, *prefixes: str) -> list[str]:
    return repository.text("for-each-ref", "--format=%(refname)", *prefixes).splitlines()


def _peeled(repository: Repository, revisions: Iterable[str]) -> list[str]:
    """The commit that each revision names, or an empty string."""
    query = paths.encode("".join(f"{revision}^{{commit}}\n" for revision in revisions))
    replies = paths.decode(repository.run("cat-file", "--batch-check=%(objectname)", stdin=query)).splitlines()
    return ["" if " " in reply else reply for reply in replies]


def _tips(commits: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, commits)))
