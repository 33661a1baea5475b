"""Whether git would really reach agentguard, and through what. Hooks are read, and never run."""

import os
import re
import shlex
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.git.repository import Repository
from agentguard.install import (
    COMMIT,
    PUSH,
    config_hooks,
    husky,
    interpreter,
    launcher,
    lefthook,
    native,
    runner,
    scripts,
)
from agentguard.install.calls import UNREACHED, Call, calls
from agentguard.install.site import RUN_INSTALL, Route, Site, on_path, read
from agentguard.parse.nodes import shown

NATIVE, OWN_HOOK = "git's own hook", "your own hook"
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_READERS = ("sh", "bash", "dash", "zsh", ".", "source")
# In another language, a call is taken on trust: `["agentguard", "hook"]`, or the same in one string.
_MENTION = r"""(?m)^[^#\n]*?\bagentguard["',\s]+(?:hook|check)\b"""
_MOST_SCRIPTS = 500


def routes(site: Site, hook: str = COMMIT) -> list[Route]:
    """Every route for one git hook, those that work first."""
    tracer = _Tracer(site, hook)
    found = [*tracer.hook_file(os.path.join(site.folder, hook)), *config_hooks.routes(site, hook, tracer.script)]
    return sorted(found, key=lambda route: bool(route.fault))


def script_routes(site: Site, hook: str, script: str) -> list[Route]:
    """The routes through a script, were git to run it."""
    return list(_Tracer(site, hook).script(script, OWN_HOOK))


def any_works(found: list[Route]) -> bool:
    return any(not route.fault for route in found)


def folder_runs_agentguard(repository: Repository, folder: str, hook: str = COMMIT) -> bool:
    """Whether git would reach agentguard with core.hooksPath set to this folder."""
    return any_works(routes(Site(repository, folder), hook))


def calls_agentguard(script: str) -> bool:
    """Whether this shell text runs the gate itself, and fails when that does."""
    return any(_is_gate(call, COMMIT) and not call.fault for call in calls(launcher.simplified(script)))


def _is_gate(call: Call, hook: str) -> bool:
    if call.program not in ("agentguard", launcher.PROGRAM) or {"-h", "--help"}.intersection(call.arguments):
        return False
    if hook == PUSH:
        return call.arguments[:1] == ["hook"] and "--push" in call.arguments
    return call.arguments[:1] in (["hook"], ["check"]) and "--push" not in call.arguments


class _Tracer:
    def __init__(self, site: Site, hook: str) -> None:
        self._site = site
        self._hook = hook
        self._followed = 0
        self._open: set[str] = set()

    def hook_file(self, place: str) -> Iterator[Route]:
        if not os.path.isfile(place):
            return
        script = paths.decode(read(place))
        fault, remedy = self._why_not_started(place, script)
        yield from (route.unless(fault, remedy) for route in self._hook_script(place, script))

    def script(self, source: str, through: str) -> Iterator[Route]:
        if source in self._open or self._followed == _MOST_SCRIPTS:  # scripts may call one another in a circle
            return
        self._followed += 1
        self._open.add(source)
        yield from self._script(source, through)
        self._open.remove(source)

    def _script(self, source: str, through: str) -> Iterator[Route]:
        if name := runner.caller_in(source):
            yield from self._runner(name, source)
            return
        for call in calls(launcher.simplified(source)):
            for route in self._call(call, through):
                remedy = "Move the call up." if call.fault == UNREACHED else "End the call with `|| exit`."
                yield route.unless(call.fault and f"the hook {call.fault}", remedy)

    def _hook_script(self, place: str, script: str) -> Iterator[Route]:
        if native.is_ours(place):
            if not native.has_handed_over(self._site, place):
                yield self._native(script)
            kept = place.removesuffix(".legacy") + native.KEPT_SUFFIX
            if not (place.endswith(".legacy") and runner.caller_in(paths.decode(read(kept)))):
                yield from self.hook_file(kept)
        elif name := runner.caller_in(script):
            yield from self._runner(name, script)
            yield from self.hook_file(f"{place}.legacy")  # what was there before the runner, which still calls it
        elif lefthook.is_its_hook(script):
            gone = "" if lefthook.is_startable(self._site, script) else "the hook cannot find lefthook, and passes"
            found = lefthook.routes(self._site, self._hook, self.script)
            yield from (route.unless(gone, "Install lefthook, and run `lefthook install`.") for route in found)
        elif (folder := husky.active_folder(self._site)) and "agentguard" not in script:
            yield from self._husky(self._site.content(f"{folder}/{self._hook}"))
        elif "_/husky.sh" in script:
            yield from self._husky(script)
        elif scripts.is_shell(script):
            yield from self.script(script, OWN_HOOK)
        elif re.search(_MENTION, script):
            yield Route(OWN_HOOK)

    def _call(self, call: Call, through: str) -> Iterator[Route]:
        words = [call.program, *call.arguments]
        if words[0] in ("npx", "bunx") or words[:2] in (["pnpm", "exec"], ["bundle", "exec"]):
            words = [word for word in words[1:] if word != "exec" and not word.startswith("-")] or [""]
        if _is_gate(call, self._hook):
            yield self._launched(through) if call.program == launcher.PROGRAM else self._direct(call, through)
        elif words[0].replace("_", "-") in runner.NAMES and words[1:2] == ["run"]:
            yield from self._runner_call(words)
        elif words[:3] == [lefthook.NAME, "run", self._hook]:
            yield from lefthook.routes(self._site, self._hook, self.script)
        elif words[0] in _PACKAGE_MANAGERS:
            names = [word for word in words[1:] if word not in ("run", "run-script") and not word.startswith("-")]
            if names and (command := husky.package_scripts(self._site).get(names[0])):
                yield from self.script(command, through)
        else:
            yield from self._called_script(call, through)

    def _called_script(self, call: Call, through: str) -> Iterator[Route]:
        is_read = call.program in _SCRIPT_READERS
        written = next((word for word in call.arguments if not word.startswith("-")), "") if is_read else call.path
        # A script is nearly always named from the top, or from the hook's own folder.
        tail = re.sub(r"^(?:\$\(.*\)|\$\{?\w+\}?)/", "", written)
        folders = ("", husky.active_folder(self._site) or self._site.folder) if tail != written else ("",)
        path = (
            self._site.first_of(*(os.path.join(folder, tail) for folder in folders))
            if is_read or "/" in written
            else ""
        )
        if path and scripts.is_shell(source := self._site.content(path)):
            can_start = is_read or os.access(os.path.join(self._site.top, path), os.X_OK)
            fault = "" if can_start else f"{shown(path)} is not executable"
            yield from (route.unless(fault, "Run `chmod +x` on it.") for route in self.script(source, through))

    def _husky(self, script: str) -> Iterator[Route]:
        for route in self.script(f"set -e\n{script}", husky.NAME):
            yield route.unless(*husky.switch(self._site))

    def _runner(self, name: str, script: str) -> Iterator[Route]:
        gone = "" if runner.is_startable(name, script) else f"the hook calls {name}, which is gone"
        for route in runner.routes(
            self._site, name, runner.config_path(self._site, name, script), self._hook, self.script
        ):
            yield route.unless(gone, f"Install it, and run `{name} install`.")

    def _runner_call(self, words: list[str]) -> Iterator[Route]:
        """`pre-commit run` runs the commit stage, unless it is told another."""
        name, line = words[0].replace("_", "-"), " ".join(words)
        named = re.search(r"--(?:hook-)?stage[= ](\S+)", line)
        stage = named[1] if named else COMMIT
        if (stage == PUSH) == (self._hook == PUSH):
            yield from runner.routes(self._site, name, runner.config_path(self._site, name, line), stage, self.script)

    def _native(self, script: str) -> Route:
        python = native.python_in(script)
        if on_path(python) and not native.sets_import_path(script) and not interpreter.has_agentguard(python):
            return Route(NATIVE, "the Python that the hook names no longer has agentguard", RUN_INSTALL)
        if not on_path(python) and not on_path("agentguard"):
            return Route(NATIVE, "the Python that the hook names is gone, and agentguard is not on PATH", RUN_INSTALL)
        return self._unless_skipped(Route(NATIVE))

    def _launched(self, through: str) -> Route:
        python = self._site.setting(interpreter.SETTING)
        if on_path(python) and not interpreter.has_agentguard(python):
            return Route(through, f"the Python in {interpreter.SETTING} no longer has agentguard", RUN_INSTALL)
        if not on_path(python) and not on_path("agentguard"):
            return Route(through, "the hook cannot find agentguard, which is not on PATH", RUN_INSTALL)
        return self._unless_skipped(Route(through))

    def _direct(self, call: Call, through: str) -> Route:
        if "$" in call.starter:  # only running the script would tell
            return Route(through)
        starter = os.path.expanduser(call.starter)
        program = os.path.join(self._site.top, starter) if "/" in starter else starter
        if not on_path(program):
            return Route(through, f"the hook calls {shown(call.starter)}, which is not on PATH", RUN_INSTALL)
        if os.path.basename(program).startswith("python") and not interpreter.has_agentguard(program):
            return Route(through, f"the hook calls {shown(call.starter)}, which lacks agentguard", RUN_INSTALL)
        return Route(through)

    def _unless_skipped(self, route: Route) -> Route:
        is_skipped = "agentguard" in self._site.listed_in("SKIP")
        return route.unless("SKIP=agentguard is set in this shell" if is_skipped else "", "Unset SKIP.")

    def _why_not_started(self, place: str, script: str) -> tuple[str, str]:
        if not os.access(place, os.X_OK):
            remedy = f"Run `chmod +x {shlex.quote(self._site.shown(place))}`."
            return "the hook is not executable, so git passes over it", remedy
        shebang = re.match(r"#![ \t]*(?:\S*/env +)?(?P<program>[^-\n ][^\n ]*)", script)
        if os.name == "posix" and shebang:
            if shebang["program"].endswith("\r"):
                return "the hook has Windows line ends, so it cannot start", "Save it with LF line ends."
            if not on_path(shebang["program"]):
                return f"the hook's interpreter {shown(shebang['program'])} is missing", "Correct its first line."
        return "", ""
