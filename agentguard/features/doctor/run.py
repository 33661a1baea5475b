"""The doctor. Each adapter is a module of checks, declared like rules and judged by the same engine."""

import os
from collections.abc import Iterable, Sequence

from agentguard.base.config import CONFIG_FILE, Config
from agentguard.base.errors import GitError, UnreadableError, UsageError
from agentguard.base.model import Report
from agentguard.engine import runner, targets
from agentguard.engine.declare import DECLARED, Check
from agentguard.engine.project import Project
from agentguard.features.doctor.adapters import (
    agent_guard,
    agent_needs,
    commit_hook,
    containers,
    contracts,
    databases,
    repo,
    services,
)
from agentguard.features.doctor.clone import CLONE, Clone, Options
from agentguard.features.doctor.rules import services as manifest_rules
from agentguard.features.doctor.service_manifest import KINDS
from agentguard.git.folder import plain_folder
from agentguard.git.repository import nearest_work_tree

COMPONENTS = ("repo", *KINDS, "containers", "contracts", "artifacts")
_ADAPTERS = (repo, commit_hook, agent_guard, agent_needs, services, databases, containers, contracts)
# The other rules about the manifest ask whether a commit holds a path. The doctor looks on disk instead.
_MANIFEST_RULES = (manifest_rules.manifest_is_sound, manifest_rules.fields_are_known, manifest_rules.one_manifest)


def catalog() -> list[Check]:
    modules = {adapter.__name__ for adapter in _ADAPTERS}
    own = [check for check in DECLARED.values() if check.judge.__module__ in modules or check.judge in _MANIFEST_RULES]
    return sorted(own, key=lambda check: check.rule.code)


def examine(folder: str, checks: Sequence[Check], components: Sequence[str], options: Options) -> Report:
    """The report on the clone around `folder`. No `components` means all."""
    clone = _clone(folder, options)
    try:
        chosen = [check for check in _ordered(services.expand(checks, clone)) if _is_wanted(check, components)]
        target = os.path.normpath(os.path.join(folder, os.path.relpath(clone.top, os.path.realpath(folder))))
        # The repository's exclusions and baseline must not hide a fault of this machine.
        return runner.judge_without_excuses(clone.scope, chosen, target.replace(os.sep, "/"), options.strict)
    finally:
        clone.scope.files.close()


def _clone(folder: str, options: Options) -> Clone:
    """Broken git or a broken config stops other commands. Here each is a finding, so the rest goes on without it."""
    if not os.path.isdir(folder):
        raise UsageError(f"{folder}: no such folder")
    top = nearest_work_tree(os.path.realpath(folder)) or os.path.realpath(folder)
    try:
        files = targets.disk_snapshot(top)[0]
    except (UsageError, GitError):
        files = plain_folder(top)
    project = Project(files, honours_excuses=False)
    try:
        project.config = repo.verified_config(files.read(CONFIG_FILE))
    except (UsageError, UnreadableError):
        project.config = Config()
    clone = Clone(os.path.realpath(files.top), project.scope(""), options)
    project.provide(CLONE, clone)
    return clone


def _ordered(checks: Iterable[Check]) -> list[Check]:
    """By component. A service of an unknown kind goes with the backends."""
    rank = {component: index for index, component in enumerate(COMPONENTS)}
    return sorted(checks, key=lambda check: rank.get(check.rule.component, rank["backend"]))


def _is_wanted(check: Check, components: Sequence[str]) -> bool:
    """A broken manifest hides services, so it is reported whenever any are asked for."""
    hides_services = check.judge is manifest_rules.manifest_is_sound and any(kind in components for kind in KINDS)
    return not components or check.rule.component in components or hides_services
