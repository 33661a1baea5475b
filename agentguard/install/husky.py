"""husky. It sends git to a folder `_` that it writes anew each time, so only the scripts beside that folder last."""

import os
import re

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.install import configs
from agentguard.install.site import Site, read

NAME = "husky"
_DEFAULT_FOLDER = ".husky"
_INSTALL_COMMAND = r"\bhusky(?: +install)?(?: +(?P<folder>[\w.][\w./-]*))?(?= *(?:$|[;&|]))"


def active_folder(site: Site) -> str:
    """The folder of the team's scripts, if git's hooks folder is the one that husky generates."""
    folder = site.folder_in_tree or ""
    if paths.name_of(folder) != "_":
        return ""
    is_generated = b"HUSKY" in read(os.path.join(site.folder, "h"))
    return paths.folder_of(folder) if is_generated or paths.name_of(paths.folder_of(folder)) == _DEFAULT_FOLDER else ""


def configured_folder(site: Site) -> str:
    """The folder of the team's scripts, in a clone where husky may not have run yet."""
    for command in package_scripts(site).values():
        if (found := re.search(_INSTALL_COMMAND, command)) and "cd " not in command:
            return site.path_of(found["folder"] or _DEFAULT_FOLDER) or ""
    tracked = site.repository.text("ls-files", "--", f":(glob)**/{_DEFAULT_FOLDER}/*").splitlines()
    nearest = min(map(paths.folder_of, tracked), key=len, default="")
    # One in a subfolder may be an example, unless the package there installs it from the top.
    package = site.content(paths.join(paths.folder_of(nearest), "package.json"))
    return nearest if nearest == _DEFAULT_FOLDER or nearest in package else ""


def switch(site: Site) -> tuple[str, str]:
    """What switches husky off for this user, and the remedy."""
    if site.env.get("HUSKY") == "0":
        return "HUSKY=0 is set in this shell", "Unset HUSKY."
    if home := site.env.get("HOME"):
        start_up = os.path.join(site.env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "husky", "init.sh")
        if re.search(rb"(?m)^(?:export )?HUSKY=0", read(start_up)):
            return "husky's init.sh sets HUSKY=0", f"Remove that line from {start_up}."
    return "", ""


def package_scripts(site: Site) -> dict[str, str]:
    try:
        scripts = configs.read(site, "package.json")["scripts"].fields
    except UnreadableError:
        return {}
    return {name: script.text for name, script in scripts.items()}
