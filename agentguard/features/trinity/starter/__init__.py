"""What `agentguard init` writes: a small agent with no findings, from the templates in this folder."""

import json
import os
import re
import unicodedata
from contextlib import closing
from importlib.resources import files as package_files
from string import Template
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.base.model import IgnoreEdit
from agentguard.edits import plan
from agentguard.engine import targets
from agentguard.features.gitignore import entries
from agentguard.features.gitignore.repair import repaired
from agentguard.features.trinity.profile import MANIFEST, is_agent
from agentguard.git import ignore
from agentguard.git.repository import Process, Repository, environment, nearest_work_tree

_SAMPLE_SKILL = ".claude/skills/summarise-notes/SKILL.md"
_FILES = (
    MANIFEST,
    "CLAUDE.md",
    _SAMPLE_SKILL,
    ".env.example",
    "dashboard.yaml",
    "README.md",
    "ARCHITECTURE.md",
    "REQUIREMENTS.md",
    "CHANGELOG.md",
)
_LONGEST_NAME = 64


class Started(NamedTuple):
    """Paths are from the top of the repository."""

    repository: Repository
    is_new_repository: bool
    written: list[plan.Rewrite]
    kept: list[str]


def start_agent(folder: str) -> Started:
    """Write the files that the folder lacks, and add to .gitignore what it lacks. Nothing is staged."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder")
    has_manifest = os.path.lexists(os.path.join(folder, MANIFEST))
    if has_manifest and not _is_agent(folder):
        raise UsageError(f"{os.path.join(folder, MANIFEST)} is not an agent's manifest; give the agent another folder")
    os.makedirs(folder, exist_ok=True)
    folder = os.path.realpath(folder)
    if is_new_repository := not _is_in_a_repository(folder):
        Process(("init", "--quiet"), folder, environment(inherit=False)).output()
    repository = Repository(folder)
    root = "" if folder == repository.top else os.path.relpath(folder, repository.top).replace(os.sep, "/")

    # An agent that has a manifest has a job of its own, which the sample skill is no part of.
    wanted = [paths.join(root, name) for name in _FILES if not (has_manifest and name == _SAMPLE_SKILL)]
    kept = [path for path in wanted if os.path.lexists(os.path.join(repository.top, path))]
    values = _values(folder, repository)
    new = [plan.Rewrite(path, None, _content(path, values)) for path in wanted if path not in kept]
    ignores = plan.plan(repository.top, _ignore_edits(root), repaired)
    refusals = ignores.refusals or _links_in_the_way(repository.top, new)
    done = plan.Plan([], refusals) if refusals else plan.apply(repository.top, plan.Plan([*ignores.rewrites, *new], []))
    if done.refusals:
        raise UsageError("; ".join(done.refusals))
    return Started(repository, is_new_repository, done.rewrites, kept)


def _is_agent(folder: str) -> bool:
    files, root = targets.disk_snapshot(folder)
    with closing(files):
        return is_agent(files, root)


def _is_in_a_repository(folder: str) -> bool:
    """A repository that ignores the folder, as one of dotfiles in the home folder does, would not commit the agent."""
    if not nearest_work_tree(folder):
        return False
    repository = Repository(folder)
    return folder == repository.top or not repository.run("check-ignore", "--", folder, accept=(0, 1))


def _ignore_edits(root: str) -> list[IgnoreEdit]:
    own = IgnoreEdit(paths.join(root, ignore.FILE_NAME), entries.STANDARD, entries.MUST_STAY_VISIBLE)
    return [IgnoreEdit(ignore.FILE_NAME, entries.DOTENV), own]  # every commit needs .env ignored at the top too


def _links_in_the_way(top: str, new: list[plan.Rewrite]) -> list[str]:
    folders = {folder for rewrite in new for folder in paths.enclosing(rewrite.path) if folder}
    linked = sorted(folder for folder in folders if os.path.islink(os.path.join(top, folder)))
    return [f"cannot write into {folder}: it is a symlink" for folder in linked]


def _values(folder: str, repository: Repository) -> dict[str, str]:
    """The agent is named after its folder. JSON's quoting is valid YAML."""
    unaccented = unicodedata.normalize("NFKD", os.path.basename(folder)).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "-", unaccented.lower())[:_LONGEST_NAME].strip("-") or "my-agent"
    title = name.replace("-", " ").title()
    author = repository.text("config", "user.name", accept=(0, 1)).strip()
    return {
        "name": json.dumps(name),
        "title": title,
        "display_name": json.dumps(title),
        "author": json.dumps(author if author and author.isprintable() else "Your name", ensure_ascii=False),
    }


def _content(path: str, values: dict[str, str]) -> bytes:
    template = package_files(__name__) / f"{paths.name_of(path).lstrip('.')}.tmpl"
    return Template(template.read_text("utf-8")).substitute(values).encode()
