"""Where this copy of agentguard lies, and how a person can start it."""

import os
import re
import shlex
import sys
from collections.abc import Iterable

# What uv, pre-commit and prek call the folders that hold their environments.
_CACHE_NAMES = r"archive-v\d+|py_env-.*"


def is_temporary() -> bool:
    """Whether this environment lies in a cache, as under uvx, `pipx run` or a hook runner."""
    folder = os.path.realpath(sys.prefix)
    if os.path.basename(os.path.dirname(folder)) == "hooks" and os.path.exists(os.path.join(folder, ".prek-hook.json")):
        return True
    while not re.fullmatch(_CACHE_NAMES, os.path.basename(folder)):
        if folder == (folder := os.path.dirname(folder)):
            return False
        if os.path.exists(os.path.join(folder, "CACHEDIR.TAG")):  # uv also tags lasting environments, so not the first
            return True
    return True


def with_runnable_commands(text: str, commands: Iterable[str]) -> str:
    """Advice such as `agentguard fix`, with this copy's full path where the person's shell would not find it."""
    pattern = rf"(?m)(?:(?<=`)|(?<=: )|(?<=  )|^)agentguard(?= (?:{'|'.join(commands)})\b)"
    if not re.search(pattern, text) or _is_on_users_path():
        return text
    return re.sub(pattern, lambda _: _full_command(), text)


def _is_on_users_path() -> bool:
    """A runner or uvx puts its own environment on PATH, for this process only."""
    own = os.path.realpath(os.path.dirname(sys.executable)) if is_temporary() else None
    folders = (folder for folder in os.get_exec_path() if os.path.realpath(folder) != own)
    return any(os.path.isfile(_script_in(folder)) for folder in folders)


def _full_command() -> str:
    script = _script_in(os.path.dirname(sys.executable))
    if os.path.isfile(script):
        return shlex.quote(script.replace(os.sep, "/"))
    return shlex.join([sys.executable.replace(os.sep, "/"), "-P", "-m", "agentguard"])


def _script_in(folder: str) -> str:
    return os.path.join(folder, "agentguard.exe" if os.name == "nt" else "agentguard")
