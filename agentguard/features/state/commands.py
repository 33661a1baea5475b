"""What `state init` and `state update` do."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import closing
from datetime import UTC, datetime
from shlex import join

from agentguard.base import paths
from agentguard.base.errors import Skip, UsageError
from agentguard.base.model import IgnoreEdit
from agentguard.base.wording import counted
from agentguard.edits import files, plan
from agentguard.engine import targets
from agentguard.engine.project import Project
from agentguard.features.gitignore.repair import repaired
from agentguard.features.state import GENIE_STATE
from agentguard.features.state.content import NEW_STATE, NEW_TEMPLATES, with_metadata
from agentguard.features.state.discovery import ignore_entries, per_user_files, state_path
from agentguard.features.state.metadata import read_metadata
from agentguard.features.state.pointer import pointer_edits
from agentguard.features.state.version import project_version
from agentguard.git import ignore
from agentguard.git.repository import nearest_work_tree
from agentguard.git.staleness import subjects_since
from agentguard.parse.text import Text
from agentguard.secrets.redaction import redact

_NOTHING = "none"
_MOST_COMMITS = 50


def run_here(action: Callable[[Project, str], list[str]]) -> list[str]:
    """Apply `init` or `update` to the repository around the current folder."""
    snapshot, _ = targets.disk_snapshot(nearest_work_tree(os.path.realpath(".")) or ".")
    with closing(snapshot):
        project = Project(snapshot)
        return [redact(line, project.config.secrets_patterns) for line in action(project, snapshot.top)]


def init(project: Project, top: str) -> list[str]:
    """Write the files that are missing. Gives the lines to print."""
    state = state_path(project) or GENIE_STATE
    pairs = per_user_files(state).items()
    private = {path: template for path, template in pairs if not _is_shared(project, path, template)}
    shared = {state: with_metadata(state, NEW_STATE.encode(), _values(project))}
    shared |= {template: NEW_TEMPLATES[paths.name_of(template)].encode() for template in private.values()}
    wanted = shared | {path: project.files.read(template) or shared[template] for path, template in private.items()}
    new = [path for path in wanted if not os.path.lexists(os.path.join(top, path))]
    # The entries are written first, so that a per-user file never exists without its own.
    edits = [IgnoreEdit(ignore.FILE_NAME, hide=ignore_entries(private))] if private else []
    ignores = plan.plan(top, edits, repaired)
    pointers = plan.plan(top, pointer_edits(project.files, state, project.is_agent("")), repaired)
    created = [plan.Rewrite(path, files.current(top, path), wanted[path]) for path in new]
    rewrites = [*ignores.rewrites, *created, *pointers.rewrites]
    if refusals := [*ignores.refusals, *pointers.refusals] or plan.apply(top, plan.Plan(rewrites, [])).refusals:
        raise UsageError("; ".join(refusals))
    lines = [f"{'Created' if path in new else 'Kept'} {_shown(top, path)}" for path in wanted]
    lines += [f"Added the per-user files to {_shown(top, rewrite.path)}" for rewrite in ignores.rewrites]
    lines += [f"Added a pointer to {state} in {_shown(top, rewrite.path)}" for rewrite in pointers.rewrites]
    if pattern := project.files.ignores.hidden_by(state):
        lines.append(f"{pattern.at} hides {state}, which must be committed to be guarded. Narrow that line.")
    elif to_add := [_shown(top, rewrite.path) for rewrite in rewrites if rewrite.path not in private]:
        step = f"Describe the project in {_shown(top, state)}, then run" if state in new else "Run"
        lines.append(f"{step}: git add {join(to_add)}")
    return lines


def _is_shared(project: Project, path: str, template: str) -> bool:
    """A TODO.md that is committed and has no template is the team's, not one person's."""
    repository = project.files.repository
    tracked = repository and repository.run("ls-files", "--", f":(literal){path}")
    return bool(tracked) and not project.files.mode(template)


def update(project: Project, top: str) -> list[str]:
    """Rewrite the metadata. Gives the lines to print."""
    named = state_path(project)
    path = project.files.resolve(named) if named else None
    if not path or (old := files.current(top, path)) is None:
        problem = f"{named} is missing" if named else f"found no {GENIE_STATE} and no STATE.md with metadata to commit"
        raise UsageError(f"{problem}; run `agentguard state init`, or set state.path in .agentguard.toml")
    earlier = {key: field.value for key, field in read_metadata(Text(path, old).lines).items()}
    values, history = _values(project, earlier.get("last_version", "")), _history(project, path)
    files.replace(os.path.join(top, path), with_metadata(path, old, values))
    shown = _shown(top, path)
    return [
        f"Updated {shown}",
        *(f"  {key}: {_from_to(earlier, key, value)}" for key, value in values.items()),
        *history,
        f"Bring the prose up to date, then run: git add {join([shown])}",
    ]


def _values(project: Project, recorded_version: str = "") -> dict[str, str]:
    version, repository = project_version(project), project.files.repository
    if not version and (named := project.config.state_version_file):
        raise UsageError(f"{named} is missing or states no version; correct state.version_file in .agentguard.toml")
    if version and (not version.text.isprintable() or re.search(r"""["']|-->|(?:^| )#""", version.text)):
        raise UsageError(f"{version.path}: the version holds characters that the metadata cannot keep")
    return {
        "last_updated": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "last_commit": repository.head[:7] if repository and repository.head else _NOTHING,
        "last_version": version.text if version else recorded_version or _NOTHING,
    }


def _from_to(earlier: Mapping[str, str], key: str, value: str) -> str:
    changed = key == "last_version" and earlier.get(key, value) not in (value, "")
    return f"{value} (was {earlier[key]})" if changed else value


def _history(project: Project, path: str) -> list[str]:
    if not project.files.repository:
        return []
    try:
        subjects, total = subjects_since(project.files.repository, path, _MOST_COMMITS)
    except Skip as reason:
        return [f"No commits are listed: {reason}."]
    if not total:
        return ["No commits since the last update."]
    more = [f"  ... and {total - len(subjects):,} more"] if total > len(subjects) else []
    return [f"{counted(total, 'commit')} since the last update:", *(f"  {subject}" for subject in subjects), *more]


def _shown(top: str, path: str) -> str:
    return os.path.relpath(os.path.join(top, path)).replace(os.sep, "/")
