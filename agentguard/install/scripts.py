"""Hook scripts that a team commits. agentguard's lines go first, where no `exit` of the team's can pass them by."""

import os
import re
from contextlib import suppress

from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.edits import files
from agentguard.install import PUSH, launcher
from agentguard.install.site import Site

_NEW_SCRIPT = "#!/bin/sh\n# Created by `agentguard install`.\n"
_SHELL = r"#!.*\b(?:ba|da|k|z|a)?sh\b"
# husky 8 starts the script again from the line that reads husky.sh, so anything above that would run twice.
_HEAD = r"""(?x)
    (?: \#! .* \n )?
    (?: (?: [ \t]* (?:\#.*)? \r?\n )*+ .* /_/husky\.sh .* \n )?
"""


def is_shell(script: str) -> bool:
    """Git hands a script with no `#!` line to sh."""
    return "\0" not in script and (not script.startswith("#!") or bool(re.match(_SHELL, script)))


def add(site: Site, path: str, hook: str) -> bool:
    """Put the launcher in the script, or make one. Says whether the file changed."""
    old = files.current(site.top, path)
    script = _NEW_SCRIPT if old is None else paths.decode(old)
    if launcher.block(hook) in script.replace("\r\n", "\n"):
        return False
    if not is_shell(script):
        call = "`agentguard hook --push --` with git's arguments and input" if hook == PUSH else "`agentguard hook`"
        raise UsageError(f"{path} is not a shell script; make it run {call}, and fail when that does")
    script = launcher.unmarked(script)
    head = re.match(_HEAD, script + "\n")
    assert head
    files.replace(
        os.path.join(site.top, path),
        paths.encode(head[0] + launcher.block(hook) + script[head.end() :]),
        executable=old is None,
    )
    return True


def remove(site: Site, path: str) -> bool:
    """Take the launcher out, and with it a script that was made for it. Says whether the file changed."""
    if launcher.BEGIN not in site.content(path):
        return False
    place = os.path.join(site.top, path)
    script = launcher.unmarked(paths.decode(files.current(site.top, path) or b""))
    if script.replace("\r\n", "\n") != _NEW_SCRIPT:
        files.replace(place, paths.encode(script))
        return True
    os.unlink(place)
    with suppress(OSError):  # the folder holds other files
        os.removedirs(os.path.dirname(place))
    return True
