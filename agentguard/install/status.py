"""Whether a clone's commits are guarded and, if not, what switches the gate on there."""

import os
import shlex
from collections.abc import Mapping

from agentguard.base.errors import UsageError
from agentguard.git.repository import Repository
from agentguard.install import COMMIT, HOOKS, config_hooks, husky, lefthook, managers, runner
from agentguard.install.managers import Manager
from agentguard.install.routes import routes
from agentguard.install.site import RUN_INSTALL, Route, Site, on_path
from agentguard.parse.nodes import shown
from agentguard.secrets.redaction import redact

_CI_VARIABLES = ("CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "BUILDKITE", "TEAMCITY_VERSION")


def verdict(site: Site, hook: str = COMMIT) -> Route:
    """A route that works, or else the best account of why there is none."""
    if found := routes(site, hook):
        return found[0]
    manager = naming_agentguard(site)
    remedy = _remedy(site, manager)
    if os.path.isfile(os.path.join(site.folder, hook)):
        return Route("", f"the {hook} hook does not call agentguard", remedy)
    if elsewhere := site.setting("core.hooksPath"):
        return Route("", f"core.hooksPath sends git to {shown(elsewhere)}, which has no {hook} hook", remedy)
    if manager:
        return Route("", f"{manager.path} names agentguard, but its git hook is not installed", remedy)
    return Route("", f"no {hook} hook is installed", remedy)


def naming_agentguard(site: Site) -> Manager | None:
    """The manager in whose files the team has asked for agentguard."""
    for manager in managers.candidates(site):
        lines = (line for path in manager.files for line in site.content(path).splitlines())
        if any("agentguard" in line.partition("#")[0] for line in lines):
            return manager
    return None


def notices(folder: str, env: Mapping[str, str]) -> list[str]:
    """A line if the clone around `folder` is meant to be guarded and is not. CI makes no commits, so it gets none."""
    is_in_ci = any(env.get(name, "").lower() not in ("", "0", "false") for name in _CI_VARIABLES)
    if is_in_ci or "GIT_INDEX_FILE" in env:
        return []
    try:
        site = Site(Repository(folder), env=env)
    except UsageError:  # a stray .git, as in a copied submodule
        return []
    if not naming_agentguard(site) or not (route := verdict(site)).fault:
        return []
    return [redact(unguarded(route.fault, route.remedy))]


def unguarded(fault: str, remedy: str) -> str:
    return f"Commits in this clone are not guarded: {fault}. {remedy}"


def switch_on_command(site: Site, manager: Manager) -> str:
    """What makes git call the manager in a fresh clone."""
    if manager.name == managers.FOLDER:
        return f"git config core.hooksPath {shlex.quote(manager.path)}"
    if manager.name == husky.NAME:
        tools = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
        return f"{tools.get(site.first_of(*tools), 'npm')} install"
    if manager.name == lefthook.NAME:
        return f"{lefthook.program(site) or lefthook.NAME} install"
    name = "prek" if on_path("prek") and not on_path(manager.name) else manager.name
    if runner.installs_push_hook(site, manager.path):
        return f"{name} install"
    return f"{name} install {' '.join(f'-t {hook}' for hook in HOOKS)}"


def _remedy(site: Site, manager: Manager | None) -> str:
    """`agentguard install` needs no other program, so it is the advice wherever the manager's own step may fail."""
    is_redirected = bool(site.setting("core.hooksPath"))
    if manager and manager.name == husky.NAME and (site.is_folder_global or not os.path.isdir(site.folder)):
        return f"Run `{switch_on_command(site, manager)}`."
    if manager and manager.name == managers.FOLDER and site.folder_in_tree != manager.path:
        return f"Run `{switch_on_command(site, manager)}`, and then `agentguard install`."
    if site.is_folder_global and not config_hooks.are_supported(site):
        return _global_folder_choices(site)
    if manager and manager.name in runner.NAMES and not is_redirected:
        command = switch_on_command(site, manager)
        if on_path(command.split()[0]):
            return f"Run `{command}`, or `agentguard install`."
    return RUN_INSTALL


def _global_folder_choices(site: Site) -> str:
    return (
        "To guard all your repositories, run `agentguard install --global`. To guard only this one, which then runs no "
        f"global hooks, run `git config core.hooksPath {shlex.quote(site.default_folder)}` and `agentguard install`."
    )
