"""Find what manages a repository's hooks, and so where an entry lasts."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.install import COMMIT, HOOKS, PUSH, config_hooks, husky, lefthook, native, runner
from agentguard.install.site import Site, read

FOLDER = "a committed hooks folder"
_USUAL_FOLDERS = (".githooks", "githooks", ".git-hooks", "git-hooks", ".hooks", "scripts/githooks", "scripts/git-hooks")
_OTHER_HOOKS = ("commit-msg", "prepare-commit-msg", "post-commit", "post-checkout", "post-merge", "post-rewrite")


class Manager(NamedTuple):
    name: str  # husky, lefthook, pre-commit, prek or FOLDER
    path: str  # its config, or the folder of its scripts

    @property
    def has_scripts(self) -> bool:
        return self.name in (husky.NAME, FOLDER)

    @property
    def files(self) -> list[str]:
        return [paths.join(self.path, hook) for hook in HOOKS] if self.has_scripts else [self.path]


def in_charge(site: Site) -> Manager | None:
    """The manager that git calls in this clone, or else the one that the repository is set up for."""
    return next(candidates(site), None)


def candidates(site: Site) -> Iterator[Manager]:
    if folder := husky.active_folder(site):
        yield Manager(husky.NAME, folder)
        return
    for script in (script for hook in HOOKS for script in _hook_scripts(site, hook)):
        if lefthook.is_its_hook(script) and (config := site.first_of(*lefthook.CONFIGS)):
            yield Manager(lefthook.NAME, config)
        elif (name := runner.caller_in(script)) and site.text(config := runner.config_path(site, name, script)):
            yield Manager(name, site.path_of(config) or config)
    if site.folder_in_tree is not None and not site.is_ignored(paths.join(site.folder_in_tree, COMMIT)):
        is_husky_8 = bool(site.text(paths.join(site.folder_in_tree, "_/husky.sh")))
        yield Manager(husky.NAME if is_husky_8 else FOLDER, site.folder_in_tree)
    yield from configured(site)


def configured(site: Site) -> Iterator[Manager]:
    """The managers whose files the repository has, whether or not they are switched on."""
    if folder := husky.configured_folder(site):
        yield Manager(husky.NAME, folder)
    if config := site.first_of(*lefthook.CONFIGS):
        yield Manager(lefthook.NAME, config)
    for config in filter(site.text, runner.PREK_CONFIGS):
        yield Manager("pre-commit" if config == runner.CONFIG else "prek", config)
    hooks = [f"{folder}/{hook}" for folder in _USUAL_FOLDERS for hook in (COMMIT, PUSH, *_OTHER_HOOKS)]
    tracked = site.repository.text("ls-files", "--", *hooks).splitlines()
    yield from (Manager(FOLDER, folder) for folder in dict.fromkeys(map(paths.folder_of, tracked)))


def runner_hooks(site: Site) -> list[str]:
    """The git hooks that call pre-commit or prek in this clone."""
    return [hook for hook in (*HOOKS, *_OTHER_HOOKS) if any(map(runner.caller_in, _hook_scripts(site, hook)))]


def _hook_scripts(site: Site, hook: str) -> Iterator[str]:
    place = os.path.join(site.folder, hook)
    yield paths.decode(read(place + native.KEPT_SUFFIX if native.is_ours(place) else place))
    yield from config_hooks.commands(site, hook).values()
