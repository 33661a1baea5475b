"""The triad guard: a shared STATE.md that stays true, and two per-user files that stay private.

Every commit beside a file named STATE.md loads this family, so whatever reads one is imported where it is used.
"""

import os
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import HARD, INFO, SOFT, Evidence, Finding, IgnoreEdit, Location
from agentguard.base.wording import counted, listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Project, Scope, once
from agentguard.features.gitignore.findings import not_ignored
from agentguard.features.state.discovery import ignore_entries, per_user_files, state_path
from agentguard.git.snapshot import Snapshot
from agentguard.git.stored import StoredSnapshot
from agentguard.parse.text import read_text


def guarded(scope: Scope) -> list[Project]:
    if scope.root:
        raise Skip("STATE.md belongs to the top of the repository")
    if not (path := state_path(scope.project)):
        raise Skip("no .genie/STATE.md, and no STATE.md with metadata")
    if not paths.within(path, scope.project.focus):
        raise Skip(f"{path} is outside the target")
    return [scope.project]


def sound(scope: Scope) -> list[Project]:
    """The subject of the rules that wait for ST-001."""
    (project,) = guarded(scope)
    try:
        if not isinstance(_recorded_version(project), Finding):
            return [project]
    except UnreadableError:
        pass
    raise Skip(f"{state_path(project)} is missing or lacks its metadata (ST-001)")


@rule("ST-001", "state.file.present", HARD, each=guarded, standing=True)
def state_exists(project: Project) -> Iterator[Finding]:
    """STATE.md is there, is not empty and has its metadata.

    Agents load the file at the start of a session and believe it. The metadata is an HTML comment or YAML
    frontmatter that holds `last_version`. The guarded file is .genie/STATE.md, a STATE.md at the top that has the
    metadata, or `state.path` in .agentguard.toml. To give the file up, set ST = "off" under [severity] there.

    Remedy: Run `agentguard state update`, which adds the metadata, then stage the file.
    """
    if isinstance(fault := _recorded_version(project), Finding):
        yield fault


@rule("ST-002", "state.version.matches", HARD, each=sound, standing=True)
def version_matches(project: Project) -> Iterator[Finding | Evidence]:
    """`last_version` in STATE.md is the project's version.

    A release is where the file most often falls behind. The version comes from `state.version_file`, or else from the
    first of package.json, pyproject.toml, Cargo.toml and template.yaml that states one. The two are compared as text,
    so 1.10 is not 1.1.

    Remedy: Run `agentguard state update`, bring the prose up to date, then stage the file.
    """
    from agentguard.features.state.version import VERSION_FILES, project_version

    recorded = _recorded_version(project)
    assert not isinstance(recorded, Finding)
    at, stated = recorded
    if not (actual := project_version(project)):
        if not (named := project.config.state_version_file):
            raise Skip(f"none of {listed(VERSION_FILES)} states a version")
        problem = "states no version" if project.files.is_file(named) else "is missing"
        yield Finding(Location(named), f"the version file {problem}", "Correct state.version_file in .agentguard.toml.")
    elif stated == actual.text:
        yield Evidence(f"last_version is {_shown(stated)}, as in {actual.path}")
    else:
        yield Finding(at, f"last_version is {_shown(stated)}, but {actual.path} has {_shown(actual.text)}")


@rule("ST-003", "state.history.fresh", HARD, each=sound, standing=True)
def state_is_fresh(project: Project) -> Iterator[Finding | Evidence]:
    """STATE.md changed within the last five commits.

    The count runs from the last commit that changed the file, and includes the commit being made and those that a
    merge brings in. Staging the file resets it. The commit before the limit gets a warning. `state.stale_after` sets
    the limit. A shallow clone or a plain folder has no history to count, and skips.

    Remedy: Run `agentguard state update`, bring the prose up to date, then stage the file.
    """
    from agentguard.git.caller import is_amending
    from agentguard.git.staleness import commits_behind

    files, path, limit = project.files, state_path(project), project.config.state_stale_after
    behind = commits_behind(files, project.change, files.resolve(path) or path)
    nearly = max(limit - 1, 1)
    if behind >= nearly and project.change and not files.revision and is_amending():
        behind -= 1  # this commit takes the place of the last
    age = f"the file is {counted(behind, 'commit')} behind"
    if behind >= limit:
        text = read_text(files, path)  # in the fingerprint, so that an allowance ends with the next update
        yield Finding(Location(path), f"{age}; it is stale at {limit}", identity=text.content if text else "")
    elif behind >= nearly:
        yield Finding(Location(path), f"{age}; the next commit must update it", identity="nearly", severity=SOFT)
    yield Evidence(age, {"behind": behind, "limit": limit})


@rule("ST-004", "state.per-user.ignored", SOFT, each=sound, standing=True)
def per_user_files_stay_private(project: Project) -> Iterator[Finding]:
    """TODO.md and USERCONTEXT.md are ignored and not committed.

    Where one of them has a template beside STATE.md, each person keeps a copy of their own. Committed, it would hand
    one person's tasks and preferences to everybody's agent.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    from shlex import quote

    files, private = project.files, _templated(project)
    entries = ignore_entries(private)
    for finding in not_ignored(project.scope(""), entries):
        fix = finding.fix  # for an agent with no .gitignore, the canonical file
        yield finding._replace(fix=fix._replace(hide=(*fix.hide, *entries))) if isinstance(fix, IgnoreEdit) else finding
    for path in private:
        # On disk, a file that is not ignored is in the snapshot whether or not git tracks it.
        if files.mode(path) and (isinstance(files, StoredSnapshot) or files.ignores.hides(path)):
            remedy = f"Run `git rm --cached {quote(path)}`, which keeps your copy on disk."
            yield Finding(Location(path), "this per-user file is staged or committed", remedy)


@rule("ST-005", "state.per-user.present", INFO, each=sound, standing=True)
def per_user_files_exist(project: Project) -> Iterator[Finding]:
    """Each per-user file has been made from its template.

    A new clone has the templates but not the files, so whatever imports them loads nothing. The hook shows the
    command once in each clone.

    Remedy: Copy the template to the file's name.
    """
    from shlex import join

    if not (top := _folder_on_disk(project.files)):
        raise Skip("a commit holds no per-user files")
    for path, template in _templated(project).items():
        if not os.path.lexists(os.path.join(top, path)):
            yield Finding(Location(path), "this per-user file is missing", f"Run: {join(('cp', template, path))}")


@once
def _recorded_version(project: Project) -> tuple[Location, str] | Finding:
    from agentguard.features.state.metadata import read_metadata

    path = state_path(project)
    if not (text := read_text(project.files, path)):
        problem = "is a symlink that leads to no file in the repository" if project.files.mode(path) else "is missing"
        remedy = 'Restore it or run `agentguard state init`; to give it up, set ST = "off" under [severity] in config.'
        return Finding(Location(path), f"the state file {problem}", remedy)
    if not text.content.strip():
        return Finding(
            text.at(), "the state file is empty", "Restore it, or write it anew and run `agentguard state update`."
        )
    if not (fields := read_metadata(text.lines)):
        return Finding(text.at(1), "the state file has no metadata: no comment or frontmatter holds last_version")
    field = fields.get("last_version")
    if not field or not field.value.strip():
        return Finding(text.at((field or min(fields.values())).line), "the metadata gives no last_version")
    return text.at(field.line), field.value.strip()


def _shown(version: str) -> str:
    if version.startswith("!`"):
        return "a command, which is never run"
    return version if len(version) <= 200 else f"a text of {len(version):,} characters"


def _templated(project: Project) -> dict[str, str]:
    pairs = per_user_files(state_path(project)).items()
    if not (templated := {path: template for path, template in pairs if project.files.is_file(template)}):
        raise Skip("no TODO.template.md or USERCONTEXT.template.md beside the state file")
    return templated


def _folder_on_disk(files: Snapshot) -> str:
    if files.repository:
        return "" if files.revision else files.repository.top
    from agentguard.git.folder import FolderSnapshot

    return files.top if isinstance(files, FolderSnapshot) else ""
