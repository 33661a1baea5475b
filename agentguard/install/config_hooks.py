"""Hooks that git's config declares, as `hook.NAME.event` and `hook.NAME.command`. Git runs them since 2.54."""

import re
from collections.abc import Iterator

from agentguard.install import PUSH, PUSH_HOOK_ID, launcher
from agentguard.install.interpreter import SETTING
from agentguard.install.site import RUN_INSTALL, Follow, Route, Site

THROUGH = "a hook in git's config"
_FIRST_VERSION = (2, 54)
_FALSE = ("false", "no", "off", "0", "")


def are_supported(site: Site) -> bool:
    numbers = re.findall(r"\d+", site.repository.text("version"))
    return tuple(map(int, numbers[:2])) >= _FIRST_VERSION


def commands(site: Site, hook: str) -> dict[str, str]:
    """The command of each hook that is declared for this event, by its name."""
    events: dict[str, list[str]] = {}
    declared: dict[str, str] = {}
    for name, key, value in _settings(site):
        if key == "command":
            declared[name] = value
        elif key == "event":
            events[name] = [*events.get(name, []), value] if value else []  # an empty value starts the list again
    return {name: command for name, command in declared.items() if hook in events.get(name, [])}


def routes(site: Site, hook: str, follow: Follow) -> Iterator[Route]:
    for name, command in commands(site, hook).items():
        for route in follow(command, THROUGH):
            switches = {owner: value.lower() for owner, key, value in _settings(site) if key == "enabled"}
            off = next((owner for owner in (hook, name) if switches.get(owner) in _FALSE), "")
            if not are_supported(site):
                yield route.unless(f"this git is older than 2.54, so it does not run hook.{name}", RUN_INSTALL)
            elif off:
                yield route.unless(f"hook.{off}.enabled is false in git's config", "Remove that setting.")
            else:
                yield route


def add(site: Site, hook: str) -> None:
    section = f"hook.{PUSH_HOOK_ID if hook == PUSH else 'agentguard'}"
    site.repository.run("config", "--local", f"{section}.command", launcher.command(hook, obeys_skip=True))
    site.repository.run("config", "--local", "--replace-all", f"{section}.event", hook, f"^{hook}$")


def remove(site: Site) -> Iterator[str]:
    for name in ("agentguard", PUSH_HOOK_ID):
        if SETTING in site.setting(f"hook.{name}.command", "--local"):
            site.repository.run("config", "--local", "--remove-section", f"hook.{name}")
            yield f"Removed hook.{name} from git's config."


def _settings(site: Site) -> Iterator[tuple[str, str, str]]:
    """The name, key and value of each `hook.NAME.KEY`, in the order in which git reads them."""
    for record in site.setting(r"^hook\..*\.", "-z", "--get-regexp").split("\0")[:-1]:
        setting, has_value, value = record.partition("\n")
        name, _, key = setting.removeprefix("hook.").rpartition(".")
        yield name, key, value if has_value else "true"
