"""Reports on many commits: a range, a push or all of history."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from agentguard.base.errors import UsageError
from agentguard.base.model import HARD, Provenance, Report
from agentguard.engine import runner, selection
from agentguard.engine.declare import Check
from agentguard.engine.project import Project
from agentguard.features.leaks import advice, history
from agentguard.git.change import committed_change
from agentguard.git.history import commit_ids, is_shallow
from agentguard.git.messages import tag_targets
from agentguard.git.push import Push
from agentguard.git.repository import Repository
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
        checks, in_range = _secret_checks(project, options), set(ids)
        scan.add(project, files, checks, ids)
        tags = [tag for tag, target in tag_targets(repository).items() if target in in_range]
        scan.add_tags(project, files, checks, tags)
    notes = [scan.extent if ids else "The range holds no commits."]
    if is_shallow(repository) and commit_ids(repository, *ends, ["--max-parents=0"]):
        notes.append(_SHALLOW)
    secrets = _advised(scan.report(), repository)._replace(notes=(*_first(scan.marker_notes), *notes))
    return runner.combined([judge_without(history.SECRET_CODES), secrets])


def history_report(project: Project, options: Options, target: str = ".") -> Report:
    """Every commit that a branch, tag or other ref reaches, under the settings of `project`."""
    repository = project.files.repository
    if repository is None:
        raise UsageError(f"{target} is not part of a git repository, so it has no history")
    if not (checks := _secret_checks(project, options)):
        raise UsageError("history is scanned for secrets only, and none of those rules is selected")
    files = CommitSnapshot(repository, repository.head)
    scan = history.Scan(options.strict, options.progress, lists_every_file=True)
    with closing(files), closing(project.files):
        scan.add(project, files, checks, commit_ids(repository, [], options=["--all"]))
        scan.add_tags(project, files, checks, tag_targets(repository))
    notes = (scan.extent, _SHALLOW) if is_shallow(repository) else (scan.extent,)
    provenance = (Provenance(files.name, repository.head),)
    return _advised(scan.report(target), repository)._replace(notes=notes, provenance=provenance)


def push_report(push: Push, options: Options) -> Report:
    """The commits that the remote lacks. What HEAD's baseline accepts also holds for older branches and tags."""
    repository, tips = push.repository, set(push.tips)
    head_files = CommitSnapshot(repository, repository.head)
    head = Project(head_files)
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
        if tags := [revision for revision in push.revisions if revision not in tips]:
            scan.add_tags(head, head_files, _secret_checks(head, options), tags)
    report = _with_removal(scan.report(), push, head, options)
    excuses = _first([*scan.setting_notes, *scan.marker_notes])
    return report._replace(notes=(*excuses, *_push_notes(push, report.failed)))


def _advised(report: Report, repository: Repository) -> Report:
    private = advice.unpublished(repository, (leak.commit for leak in advice.leaks_in(report)))
    return advice.with_remedies(report, private)


def _with_removal(report: Report, push: Push, head: Project, options: Options) -> Report:
    """Add the commands that take the secrets out of the commits that no remote has."""
    repository = push.repository
    private = advice.unpublished(repository, (leak.commit for leak in advice.leaks_in(report)))
    if not private:
        return advice.with_remedies(report, private)
    from agentguard.features.leaks import removal

    def leaking_paths(base: str, tip: str) -> set[str]:
        change = committed_change(repository, base, tip)
        with closing(change.snapshot), closing(head.files):
            project = Project(change.snapshot, change, profile=options.profile)
            project.accepted |= head.accepted
            results = runner.judge(project, _secret_checks(project, options)).results
        return {finding.at.path for result in results for finding in result.findings if finding.severity is HARD}

    steps = tuple(removal.steps(repository, private, push.tips, leaking_paths))
    return advice.with_remedies(report, private, has_commands=bool(steps))._replace(steps=steps)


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
    return [check for check in checks if history.is_about_leaks(check.rule.code)]
