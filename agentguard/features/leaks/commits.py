"""Reports on many commits: a range, a push or all of history."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from agentguard.base.errors import UsageError
from agentguard.base.model import Report
from agentguard.engine import runner, selection
from agentguard.engine.declare import Check
from agentguard.engine.project import Project
from agentguard.features.leaks import history
from agentguard.git.history import commit_ids, is_shallow
from agentguard.git.push import Push
from agentguard.git.stored import CommitSnapshot

_MOST_NOTES = 10
_SHALLOW = "This clone is shallow, so older commits were not scanned; `git fetch --unshallow` brings them."


class Options(NamedTuple):
    only: Sequence[str] = ()
    without: Sequence[str] = ()
    strict: bool = False
    profile: str = ""
    progress: history.Progress = lambda _done, _total: None


def range_ends(written: str) -> tuple[str, str]:
    start, dots, end = written.replace("...", "..").partition("..")
    if not dots or not (start or end):
        raise UsageError(f"--range takes A..B, such as origin/main..HEAD, not {written}")
    is_new_branch = len(start) >= 40 and not start.strip("0")  # as CI systems write the start of a first push
    return "" if is_new_branch else start or "HEAD", end or "HEAD"


def range_report(
    project: Project, start: str, options: Options, judge_without: Callable[[Sequence[str]], Report]
) -> Report:
    """Secrets commit by commit, and every other rule on the net change.

    `judge_without` gives the report on `project` that leaves out the given codes.
    """
    assert project.change
    files = project.change.snapshot
    repository = files.repository
    ends = [files.revision], [repository.commit(start)] if start else []
    ids = commit_ids(repository, *ends)
    scan = history.Scan(options.strict, options.progress)
    with closing(files):
        scan.add(project, files, _secret_checks(project, options), ids)
    notes = [scan.extent if ids else "The range holds no commits."]
    if is_shallow(repository) and commit_ids(repository, *ends, ["--max-parents=0"]):
        notes.append(_SHALLOW)
    secrets = scan.report()._replace(notes=(*_first(scan.marker_notes), *notes))
    return runner.combined([judge_without(history.SECRET_CODES), secrets])


def history_report(project: Project, options: Options, target: str = ".") -> Report:
    """Every commit that a branch, tag or other ref reaches, under the settings of `project`."""
    repository = project.files.repository
    if repository is None:
        raise UsageError(f"{target} is not part of a git repository, so it has no history")
    if not (checks := _secret_checks(project, options)):
        raise UsageError("history is scanned for secrets only, and none of those rules is selected")
    files = CommitSnapshot(repository, repository.head)
    scan = history.Scan(options.strict, options.progress)
    with closing(files), closing(project.files):
        scan.add(project, files, checks, commit_ids(repository, [], options=["--all"]))
    notes = (scan.extent, _SHALLOW) if is_shallow(repository) else (scan.extent,)
    return scan.report(target)._replace(notes=notes)


def push_report(push: Push, options: Options) -> Report:
    """The commits that the remote lacks. What HEAD's baseline accepts also holds for older branches and tags."""
    repository, tips = push.repository, set(push.tips)
    head = Project(CommitSnapshot(repository, repository.head))
    scan = history.Scan(options.strict, options.progress)
    with closing(head.files):
        # Newest first, so that one pass over a branch covers all the tags on it.
        newest_first = [commit for commit in reversed(push.sent(push.tips)) if commit in tips]
        for tip in (tip for tip in newest_first if not scan.covers(tip)):
            with closing(CommitSnapshot(repository, tip)) as files:
                project = Project(files, profile=options.profile)
                project.accepted |= head.accepted
                checks = _secret_checks(project, options)
                if tip == newest_first[0] and (overwritten := push.overwritten()):
                    scan.note_shared(project, files, checks, overwritten)
                scan.add(project, files, checks, push.sent([tip]))
    report = scan.report()
    excuses = _first([*scan.setting_notes, *scan.marker_notes])
    return report._replace(notes=(*excuses, *_push_notes(push, report.failed)))


def _first(excuse_notes: Collection[str]) -> list[str]:
    """A first push can hold years of them."""
    notes = list(excuse_notes)
    if len(notes) <= _MOST_NOTES:
        return notes
    return [
        *notes[:_MOST_NOTES],
        f"These commits change {len(notes) - _MOST_NOTES:,} more excuses; `agentguard check` counts them all.",
    ]


def _push_notes(push: Push, is_blocked: bool) -> Iterator[str]:
    for ref in push.not_commits:
        yield f"{ref} names no commit, and was not scanned."
    if is_blocked and push.is_guess:
        yield (
            "The hook got no list of refs, so every unpushed branch and tag was scanned. "
            'Call it with git\'s input, as `agentguard hook --push -- "$@"`.'
        )
    if is_blocked and (remote := push.known.doubted_remote):
        yield (
            f"The refs under {remote}/ may come from another URL than this one, so their commits were scanned too. "
            f"If {remote} has only moved, run `git fetch --prune {remote}` and push again."
        )


def _secret_checks(project: Project, options: Options) -> Sequence[Check]:
    checks = selection.select(project, options.only or history.SECRET_CODES, options.without)
    return [check for check in checks if selection.is_selected(check.rule.code, history.SECRET_CODES, ())]
