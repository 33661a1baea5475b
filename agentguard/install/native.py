"""Git's own hooks. A hook that was there first is kept, and runs before agentguard."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress

import agentguard
from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.edits import files
from agentguard.git.repository import Repository, nearest_work_tree
from agentguard.install import COMMIT, HOOKS, PUSH, husky, lefthook, runner
from agentguard.install.site import Site, read

KEPT_SUFFIX = ".before-agentguard"
_RUNNER_ENTRY = "^[^#]*id *[:=] *.?agentguard(-deep)?([^-]|$)"  # for grep as well
_REWRITING_MANAGERS = "(?i)simple.git.hooks|overcommit|yorkie|captainhook|grumphp|cargo-husky|husky"
_MARK = "# Written by `agentguard install`; `agentguard uninstall` removes it."

# A GUI client's PATH may lack agentguard, so the interpreter is named in full.
# -P, and a PYTHONPATH of our own, keep the repository's files off Python's import path.
_SCRIPT = """\
#!/bin/sh
{mark}
{read_input}kept="$(dirname "$0")/{name}{kept_suffix}"
# A runner that was installed again calls this script as NAME.legacy, and must not be called back.
case "$0" in *.legacy) ! grep -Eqs '{runner_sign}' "$kept" || kept= ;; esac
if [ -x "$kept" ]; then
    # Hook managers choose their work by $0, so a shell script still sees its old name, unless it looks for its file.
    case "$(grep -Eq 'BASH_SOURCE|readlink|realpath|_/husky[.]sh' "$kept" || head -n 1 "$kept")" in
        '#!/bin/sh' | '#!/usr/bin/env sh') {feed}sh -c "$(cat "$kept")" "$0" "$@" ;;
        '#!/bin/bash' | '#!/usr/bin/env bash') {feed}bash -c "$(cat "$kept")" "$0" "$@" ;;
        *) {feed}"$kept" "$@" ;;
    esac || exit
fi
case ",$SKIP," in *,agentguard,* | *", agentguard,"*) exit 0 ;; esac
{hand_over}python={python}
export PYTHONPATH={import_path}
if [ -x "$python" ]; then
    {feed}"$python" -P -m agentguard {command}
elif command -v agentguard >/dev/null 2>&1; then
    {feed}agentguard {command}
else
    echo "agentguard: no longer at $python. Install it again, or skip it once with SKIP=agentguard." >&2
    exit 2
fi
"""
_HAND_OVER = """\
config={config}
# Once a runner calls this script, agentguard runs from its config.
case "$0" in *.legacy) ! grep -Eqs '{entry}' "$config" || exit 0 ;; esac
"""


def install(site: Site, hook: str, python: str, awaited_config: str = "") -> Iterator[str]:
    """`awaited_config` is that of a runner which will do this hook's work, once someone installs the runner."""
    folder = site.folder
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise UsageError(f"git looks for hooks in {folder}, which is no folder; see `git config core.hooksPath`")
    place = os.path.join(folder, hook)
    foreign = os.path.lexists(place) and not is_ours(place)
    if foreign and _is_tracked(place):
        raise UsageError(
            f"{site.shown(place)} is committed, so it is not replaced; have it call `agentguard {_command(hook)}`"
        )
    if foreign and _is_runners(place) and is_ours(f"{place}.legacy"):
        place, foreign = f"{place}.legacy", False  # the runner moved our hook there, and still calls it
    script = _script(hook, python, awaited_config).encode(errors="surrogateescape")
    if foreign:
        _put_in_front(place, script)
        yield f"Kept your {hook} hook as {hook}{KEPT_SUFFIX}; it still runs, first."
    else:
        files.replace(place, script, executable=True)


def uninstall(folder: str, hooks: Sequence[str] = HOOKS) -> Iterator[str]:
    for hook in hooks:
        own = os.path.join(folder, hook)
        kept = own + KEPT_SUFFIX
        for place in filter(is_ours, (own, f"{own}.legacy", f"{own}.old")):  # a runner or lefthook moves it aside
            if _is_generated(kept) and _is_generated(own):
                os.unlink(kept)  # the manager has put itself back already
            if os.path.lexists(kept):
                os.replace(kept, place)
                yield f"Restored your own {hook} hook."
            else:
                os.unlink(place)
                yield f"Removed the {hook} hook."


def is_ours(place: str) -> bool:
    return _MARK.encode() in read(place)[:1000]


def runs_beside_a_runner(site: Site, hook: str) -> bool:
    """Whether git runs both our hook and pre-commit or prek, the one calling the other."""
    place = os.path.join(site.folder, hook)
    return any(
        is_ours(ours) and os.access(ours, os.X_OK) and _is_runners(runners) and not has_handed_over(site, ours)
        for ours, runners in ((place, place + KEPT_SUFFIX), (f"{place}.legacy", place))
    )


def python_in(script: str) -> str:
    return _assigned(script, "python")


def sets_import_path(script: str) -> bool:
    return bool(_assigned(script, "export PYTHONPATH"))


def has_handed_over(site: Site, place: str) -> bool:
    """Whether this script now leaves the work to the runner that calls it."""
    config = _assigned(paths.decode(read(place)), "config")
    return place.endswith(".legacy") and bool(config and re.search(f"(?m){_RUNNER_ENTRY}", site.content(config)))


def cautions(site: Site) -> Iterator[str]:
    kept = paths.decode(read(os.path.join(site.folder, COMMIT + KEPT_SUFFIX)))
    if husky.active_folder(site):
        yield "husky rewrites these hooks at each `npm install`. A plain `agentguard install` writes ones that last."
    elif manager := re.search(_REWRITING_MANAGERS, kept):
        name = manager[0].lower().replace("_", "-")
        yield f"{name} rewrites these hooks when it is installed again. To stay guarded, have it run `agentguard hook`."
    elif os.path.realpath(site.folder) != site.default_folder and not site.is_folder_global:
        yield "core.hooksPath may share these hooks. They name this machine's Python, so do not commit them."


def _assigned(script: str, variable: str) -> str:
    match = re.search(rf"(?m)^{variable}=(.+)", script)
    try:
        return "".join(shlex.split(match[1])[:1]) if match else ""
    except ValueError:
        return ""


def _is_tracked(place: str) -> bool:
    """By whichever repository holds the folder, which may be a submodule, a sibling or the user's dotfiles."""
    folder, name = os.path.split(place)
    folder = os.path.realpath(folder)
    top = nearest_work_tree(folder)
    if not top or ".git" in os.path.relpath(folder, top).split(os.sep):
        return False
    return bool(Repository(top).run("ls-files", "--", f":(literal){os.path.relpath(os.path.join(folder, name), top)}"))


def _is_runners(place: str) -> bool:
    return not is_ours(place) and bool(runner.caller_in(paths.decode(read(place))))


def _is_generated(place: str) -> bool:
    return _is_runners(place) or lefthook.is_its_hook(paths.decode(read(place)))


def _put_in_front(place: str, script: bytes) -> None:
    """The old hook is copied aside and then replaced in one step, so an interrupt never leaves git without a hook."""
    kept, draft = place + KEPT_SUFFIX, f"{place}.{os.getpid()}.tmp"
    if os.path.lexists(kept) and _content(place) != _content(kept):
        raise UsageError(f"{place} was replaced since the last install; merge it with {kept} or remove one")
    try:
        shutil.copy2(place, draft, follow_symlinks=False)
        os.replace(draft, kept)
        files.replace(draft, script, executable=True)
        os.replace(draft, place)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
        if not is_ours(place) and os.path.lexists(kept):
            os.unlink(kept)


def _content(place: str) -> bytes:
    if os.path.islink(place):
        return os.fsencode(os.readlink(place))
    with open(place, "rb") as file:
        return file.read()


def _import_path() -> str:
    """Nothing, unless this copy is itself found through PYTHONPATH, as after `pip install --target`."""
    entries = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(entry)]
    home = os.path.dirname(os.path.dirname(agentguard.__file__))
    return os.pathsep.join(entries) if home in map(os.path.normpath, entries) else ""


def _command(hook: str) -> str:
    return 'hook --push -- "$@"' if hook == PUSH else "hook"


def _script(name: str, python: str, awaited_config: str) -> str:
    takes_input = name == PUSH  # both hooks need the list of refs, which can be read only once
    hand_over = _HAND_OVER.format(config=shlex.quote(awaited_config), entry=_RUNNER_ENTRY)
    return _SCRIPT.format(
        mark=_MARK,
        name=name,
        runner_sign=runner.SIGN,
        kept_suffix=KEPT_SUFFIX,
        hand_over=hand_over if awaited_config else "",
        read_input='refs=$(cat)\nfeed() { [ -z "$refs" ] || printf \'%s\\n\' "$refs"; }\n' if takes_input else "",
        feed="feed | " if takes_input else "",
        python=shlex.quote(python),
        import_path=shlex.quote(_import_path()),
        command=_command(name),
    )
