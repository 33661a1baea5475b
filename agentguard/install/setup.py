"""`install` and `uninstall`. Each gives the lines to print as it goes, so that an error does not hide what was done."""

import os
import shlex
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.base.wording import listed
from agentguard.git import destination
from agentguard.git.repository import Repository
from agentguard.install import (
    HOOKS,
    PUSH,
    config_hooks,
    husky,
    interpreter,
    lefthook,
    lefthook_entry,
    managers,
    native,
    own_copy,
    runner,
    runner_entry,
    scripts,
    status,
)
from agentguard.install.configs import CannotEditError
from agentguard.install.managers import Manager
from agentguard.install.routes import NATIVE, any_works, routes, script_routes
from agentguard.install.site import Route, Site


def install(repository: Repository, only_native: bool = False, in_global_folder: bool = False) -> Iterator[str]:
    """Write the team's entries where the hook manager keeps them, and guard this clone at once.

    It ends in UsageError unless a commit, a merge and a push would each reach agentguard.
    """
    site = Site(repository)
    if in_global_folder and not site.is_folder_global:
        raise UsageError("--global needs a folder for all repositories; see `git config --global core.hooksPath`")
    if in_global_folder and own_copy.is_temporary():
        raise UsageError("--global needs a copy that lasts; install one with `uv tool install` or `pipx install`")
    python = interpreter.lasting(repository)
    if own_copy.is_temporary():
        copy = site.shown(os.path.dirname(os.path.dirname(python)))
        yield f"agentguard runs from a cache that may be pruned, so the hooks use a copy in {copy}."
    manager = None if only_native or in_global_folder else managers.in_charge(site)
    if manager:
        interpreter.record(repository, python)
        yield from _add_entries(site, manager)
    if site.is_folder_global and not in_global_folder:
        yield from _beside_global_folder(site, python)
    else:
        yield from _in_hooks_folder(site, manager, python, always=only_native or in_global_folder)
    destination.record_addresses(repository)
    for hook in HOOKS:
        if (route := status.verdict(site, hook)).fault:
            raise UsageError(f"the {hook} hook is not on yet: {route.fault}. {route.remedy}")
    yield "Commits, merges and pushes are guarded. `agentguard check` shows the faults that are already here."


def add_to_runner(repository: Repository) -> Iterator[str]:
    """Write the entries for pre-commit or prek, and leave git's hooks to the runner."""
    site = Site(repository)
    found = (manager for manager in managers.candidates(site) if manager.name in runner.NAMES)
    manager = next(found, Manager("pre-commit", runner.CONFIG))
    changed = [] if runner_entry.is_written_by_hand(site, manager.path) else list(_edit_files(site, manager))
    interpreter.record(repository, interpreter.lasting(repository))
    yield from _what_to_commit(site, manager, changed)
    if off := [hook for hook in HOOKS if not any_works(routes(site, hook))]:
        yield f"This clone does not run it at {listed(off)} yet. Run: {status.switch_on_command(site, manager)}"


def uninstall(repository: Repository, in_global_folder: bool = False) -> Iterator[str]:
    site = Site(repository)
    lines: list[str] = []
    if in_global_folder or not site.is_folder_global:
        lines += native.uninstall(site.folder)
    if not in_global_folder:
        if os.path.realpath(site.default_folder) != os.path.realpath(site.folder):
            lines += native.uninstall(site.default_folder)
        lines += config_hooks.remove(site)
    yield from lines
    changed = [] if in_global_folder else _remove_entries(site, list(managers.candidates(site)))
    yield from _removed(site, changed)
    destination.forget_addresses(repository)
    left = [route for hook in HOOKS for route in routes(site, hook) if not route.fault]
    if not left:
        interpreter.forget(repository)
    if left and site.is_folder_global and native.is_ours(os.path.join(site.folder, HOOKS[0])):
        yield f"All your repositories share the hooks in {site.folder}. `agentguard uninstall --global` removes those."
    elif manager := status.naming_agentguard(site):
        yield f"{_remove_by_hand(manager)}."
    elif left:
        yield f"agentguard still runs through {left[0].through}, which `install` did not write."
    elif not lines and not changed:
        yield "No agentguard hooks are installed here."


def remove_from_runner(repository: Repository) -> Iterator[str]:
    site = Site(repository)
    runners = [manager for manager in managers.candidates(site) if manager.name in runner.NAMES]
    changed = _remove_entries(site, runners)
    yield from _removed(site, changed)
    for manager in runners:
        if runner_entry.is_written_by_hand(site, manager.path):
            raise UsageError(_remove_by_hand(manager))
    if not changed:
        yield f"{runners[0].path if runners else runner.CONFIG} has no agentguard hook."


def _add_entries(site: Site, manager: Manager) -> Iterator[str]:
    changed: list[str] = []
    try:
        for path in _edit_files(site, manager):
            changed.append(path)
    except CannotEditError as error:
        if manager.name not in runner.NAMES:
            raise CannotEditError(
                f"{error}. Correct that, or add the entries by hand, as docs/install.md shows"
            ) from None
        yield f"{error}, so it was left alone. Only this clone is guarded; docs/install.md shows the team's entry."
        return
    except UsageError:
        yield from _what_to_commit(site, manager, changed) if changed else ()
        raise
    yield from _what_to_commit(site, manager, changed)


def _edit_files(site: Site, manager: Manager) -> Iterator[str]:
    """Gives the files that changed. A hook that the team has wired by hand gets no second entry."""
    if manager.name in runner.NAMES:
        if runner_entry.add(site, manager.path, managers.runner_hooks(site)):
            yield manager.path
    elif manager.name == lefthook.NAME:
        lacking = [hook for hook in HOOKS if not any_works(_lefthook_routes(site, hook))]
        yield from lefthook_entry.add(site, manager.path, lacking)
    else:
        if manager.path == site.folder_in_tree:
            list(native.uninstall(site.folder))  # version 0.1.0 put its own scripts in place of the team's
        is_husky = manager.name == husky.NAME
        for hook, path in zip(HOOKS, manager.files, strict=True):
            script = site.content(path)
            if any_works(script_routes(site, hook, f"set -e\n{script}" if is_husky else script)):
                continue
            if scripts.add(site, path, hook):
                yield path


def _what_to_commit(site: Site, manager: Manager, changed: list[str]) -> Iterator[str]:
    if not changed:
        yield f"{manager.path or 'The hooks folder'} already has agentguard."
        return
    yield f"Added agentguard to {listed(changed)}."
    options = ["-f"] if any(map(site.is_ignored, changed)) else []
    if os.name == "nt" and manager.has_scripts:
        options.append("--chmod=+x")  # the disk there has no such bit for git to see
    yield f"To share it, commit after: git add {shlex.join([*options, *_as_typed(site, changed)])}"
    if interpreter.SETTING in "".join(map(site.content, changed)):
        yield "Each other clone needs agentguard on PATH, or a run of `agentguard install`."
    else:
        yield f"Each other clone needs: {status.switch_on_command(site, manager)}"


def _in_hooks_folder(site: Site, manager: Manager | None, python: str, always: bool) -> Iterator[str]:
    """Git's own hooks, for each event at which nothing else reaches agentguard in this clone."""
    written = []
    for hook in HOOKS:
        working = {route.through for route in routes(site, hook) if not route.fault}
        # A runner does not see every push, so it does not replace git's own hook there.
        replacing = working - {NATIVE, *(runner.NAMES if hook == PUSH and NATIVE in working else ())}
        if replacing and not always:
            list(native.uninstall(site.folder, [hook]))
        elif always or not _belongs_to_team(site, hook):
            yield from native.install(site, hook, python, _awaited_config(site, manager, hook))
            written.append(hook)
    if not written:
        return
    yield f"Installed the {listed(written)} {'hook' if len(written) == 1 else 'hooks'} in {site.shown(site.folder)}."
    yield from native.cautions(site)
    if manager and manager.name == lefthook.NAME:
        yield from _lefthook_cautions(site, written)


def _lefthook_cautions(site: Site, hooks: list[str]) -> Iterator[str]:
    for hook in hooks:
        if not any_works(found := _lefthook_routes(site, hook)):
            yield f"lefthook will replace the {hook} hook and not run agentguard: {found[-1].fault}. {found[-1].remedy}"


def _lefthook_routes(site: Site, hook: str) -> list[Route]:
    return script_routes(site, hook, f"lefthook run {hook}")


def _belongs_to_team(site: Site, hook: str) -> bool:
    """Whether a script that names this machine's Python would be committed, or overwritten by husky."""
    if site.folder_in_tree is None:
        return False
    return bool(husky.active_folder(site)) or not site.is_ignored(paths.join(site.folder_in_tree, hook))


def _awaited_config(site: Site, manager: Manager | None, hook: str) -> str:
    """The runner's config, if the runner will do this hook's work once it is installed."""
    if not manager or manager.name not in runner.NAMES or hook == PUSH:
        return ""
    command = shlex.join([manager.name, "run", "--hook-stage", hook, "--config", manager.path])
    return manager.path if any_works(script_routes(site, hook, command)) else ""


def _beside_global_folder(site: Site, python: str) -> Iterator[str]:
    lacking = [hook for hook in HOOKS if not any_works(routes(site, hook))]
    if not lacking:
        return
    shared = f"All your repositories share the hooks in {site.folder}, so that folder was left alone."
    if not config_hooks.are_supported(site):
        raise UsageError(f"this clone is not guarded yet. {shared} {status.verdict(site, lacking[0]).remedy}")
    interpreter.record(site.repository, python)
    for hook in lacking:
        config_hooks.add(site, hook)
    yield f"{shared} Declared the hooks in this clone's git config, which git 2.54 and newer obey."


def _remove_entries(site: Site, candidates: list[Manager]) -> list[str]:
    changed: list[str] = []
    for manager in dict.fromkeys(candidates):
        if manager.has_scripts:
            changed += [path for path in manager.files if scripts.remove(site, path)]
        elif manager.name == lefthook.NAME:
            changed += lefthook_entry.remove(site, manager.path)
        elif runner_entry.remove(site, manager.path):
            changed.append(manager.path)
    return changed


def _removed(site: Site, changed: list[str]) -> Iterator[str]:
    if not changed:
        return
    yield f"Removed agentguard from {listed(changed)}."
    if tracked := site.repository.text("ls-files", "-z", "--", *changed).split("\0")[:-1]:
        yield f"To share that, commit after: git add {shlex.join(_as_typed(site, tracked))}"


def _remove_by_hand(manager: Manager) -> str:
    return f"{manager.path} has an entry for agentguard that was written by hand, so remove it by hand"


def _as_typed(site: Site, changed: list[str]) -> list[str]:
    return [os.path.relpath(os.path.join(site.top, path)).replace(os.sep, "/") for path in changed]
