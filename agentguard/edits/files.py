"""Write files so that a kill or a full disk leaves the old content or the new, never a part."""

import os
import stat
from contextlib import suppress

from agentguard.base import paths
from agentguard.base.errors import UsageError


def current(top: str, path: str) -> bytes | None:
    """The content of a file that is about to be edited, or None if there is none. No symlink may lead to it."""
    for step in (path, *paths.enclosing(path)):
        if step and os.path.islink(os.path.join(top, step)):
            raise UsageError(f"cannot write {path}: {'it' if step == path else step} is a symlink")
    place = os.path.join(top, path)
    if not os.path.exists(place):
        return None
    if not os.path.isfile(place):
        raise UsageError(f"cannot write {path}: it is not a regular file")
    try:
        with open(place, "rb") as file:
            return file.read()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def replace(place: str, content: bytes, executable: bool = False) -> None:
    """Write beside the file, then rename over it. An existing file keeps its permissions."""
    folder, name = os.path.split(os.path.abspath(place))
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        if os.path.islink(place):
            raise UsageError(f"cannot write {place}: it is a symlink")
        mode = stat.S_IMODE(os.stat(place).st_mode) if os.path.exists(place) else None
        if mode is not None and not mode & stat.S_IWUSR:
            raise UsageError(f"cannot write {place}: it is read-only")
        os.makedirs(folder, exist_ok=True)
        permissions = 0o777 if executable else 0o666
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, permissions)) as file:
            if mode is not None:
                os.chmod(draft, mode | (0o111 if executable else 0))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, place)
    except OSError as error:
        raise UsageError(f"cannot write {place}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            os.unlink(draft)


def rename(place: str, new_place: str) -> None:
    try:
        os.rename(place, new_place)
    except OSError as error:
        raise UsageError(f"cannot rename {place}: {error.strerror}") from None
