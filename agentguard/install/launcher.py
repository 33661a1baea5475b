"""Shell text that finds agentguard on any machine, for the files that a team commits."""

import re

from agentguard.install import PUSH
from agentguard.install.interpreter import SETTING

BEGIN = "# >>> added by `agentguard install`; `agentguard uninstall` removes it"
END = "# <<< agentguard"
# An empty PYTHONPATH, and -P, keep the repository's files off Python's import path.
_FIND_AND_RUN = (
    "export PYTHONPATH=",
    f'py=$(git config {SETTING}) && [ -x "$py" ] && exec "$py" -P -m agentguard "$@"',
    'command -v agentguard >/dev/null && exec agentguard "$@"',
    'echo "agentguard was not found. Install it and run agentguard install here, or set SKIP=agentguard." >&2',
    "exit 2",
)
_SKIP = 'case ",${SKIP-}," in *,agentguard,* | *", agentguard,"*) exit 0 ;; esac'
_FUNCTION = "run_agentguard() (\n" + "".join(f"    {line}\n" for line in (_SKIP, *_FIND_AND_RUN)) + ")\n"
_COMMIT_CALL = "run_agentguard hook || exit\n"
_PUSH_CALL = """\
pushed_refs=$(cat)
printf '%s\\n' "$pushed_refs" | run_agentguard hook --push -- "$@" || exit
# Git's list of refs can be read only once, so it is put back for the commands below.
[ -z "$pushed_refs" ] || exec <<REFS
$pushed_refs
REFS
"""
# What the launcher is called once `simplified` has taken it for one program.
PROGRAM = "run_agentguard"


def block(hook: str) -> str:
    """Lines for a shell script. They stop it if agentguard refuses, and otherwise leave it as it was."""
    return marked(_FUNCTION + (_PUSH_CALL if hook == PUSH else _COMMIT_CALL))


def command(hook: str, obeys_skip: bool = False) -> str:
    """One line, to which git may add its arguments. A runner applies SKIP by itself."""
    return f"{_shell(obeys_skip)} hook --push --" if hook == PUSH else f"{_shell(obeys_skip)} hook"


def simplified(script: str) -> str:
    """The script with each untouched launcher as the single word PROGRAM."""
    script = script.replace("\r\n", "\n").replace(_FUNCTION, "")
    return script.replace(_shell(obeys_skip=True), PROGRAM).replace(_shell(obeys_skip=False), PROGRAM)


def marked(lines: str) -> str:
    return f"{BEGIN}\n{lines}{END}\n"


def unmarked(text: str) -> str:
    """Without the marked lines, whichever line ends git has given them."""
    return re.sub(rf"(?s){re.escape(BEGIN)}(?:(?!{re.escape(BEGIN)}).)*?{re.escape(END)}(?:\r?\n|\Z)", "", text)


def _shell(obeys_skip: bool) -> str:
    lines = (_SKIP, *_FIND_AND_RUN) if obeys_skip else _FIND_AND_RUN
    return f"sh -c '{'; '.join(lines)}' agentguard"
