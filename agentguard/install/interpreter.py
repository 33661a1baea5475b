"""The Python that hooks call. It has to outlast the command that installs them."""

import glob
import os
import shutil
import sys
from contextlib import suppress

from agentguard.base.errors import UsageError
from agentguard.git.repository import Repository
from agentguard.install.own_copy import is_temporary
from agentguard.install.site import on_path, read

# Committed files can name no path of one machine, so they look it up in the clone's own git config.
SETTING = "agentguard.hookPython"
_COPY = "agentguard-env"


def lasting(repository: Repository) -> str:
    """This Python, or, where it lies in a cache that will be pruned, that of a copy in the git folder."""
    python = _copy_environment(_copy_place(repository)) if is_temporary() else sys.executable
    return python.replace(os.sep, "/")


def record(repository: Repository, python: str) -> None:
    repository.run("config", "--local", SETTING, python)


def forget(repository: Repository) -> None:
    """A copy stays while another setting, such as the guard's, names it."""
    repository.run("config", "--local", "--unset-all", SETTING, accept=(0, 5))
    place = _copy_place(repository)
    if _COPY not in repository.text("config", "--local", "--get-regexp", r"^agentguard\.", accept=(0, 1)):
        with suppress(FileNotFoundError):
            shutil.rmtree(place)


def has_agentguard(python: str) -> bool:
    """A virtual environment may have been deleted, or made again without it."""
    if not (found := on_path(python)):
        return False
    home = os.path.dirname(os.path.dirname(found))
    settings = read(os.path.join(home, "pyvenv.cfg"))
    if not os.path.isfile(os.path.join(home, "pyvenv.cfg")) or b"include-system-site-packages = true" in settings:
        return True
    layouts = ("lib/*/site-packages/agentguard*", "Lib/site-packages/agentguard*")
    return any(glob.glob(layout, root_dir=home) for layout in layouts)


def _copy_place(repository: Repository) -> str:
    return os.path.normpath(os.path.join(repository.top, repository.text("rev-parse", "--git-common-dir"), _COPY))


def _copy_environment(place: str) -> str:
    """A new environment with the packages of this one. It needs no network, and replaces an older copy when whole."""
    import sysconfig
    import venv

    draft = f"{place}.{os.getpid()}.tmp"
    try:
        venv.create(draft, symlinks=os.name != "nt")
        packages = sysconfig.get_path("purelib", "venv", {"base": draft, "platbase": draft})
        # `uv run --with` layers several environments, and links them by a file that names the cache.
        links = shutil.ignore_patterns("_uv_ephemeral_overlay.pth")
        for folder in reversed(sys.path):
            if os.path.basename(folder) == "site-packages" and os.path.isdir(folder):
                shutil.copytree(folder, packages, ignore=links, dirs_exist_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(place)
        os.rename(draft, place)
    except OSError as error:
        cause = error.strerror or "a file could not be copied"
        raise UsageError(f"agentguard runs from a cache, and cannot copy itself to {place}: {cause}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return os.path.join(place, "Scripts/python.exe" if os.name == "nt" else "bin/python")
