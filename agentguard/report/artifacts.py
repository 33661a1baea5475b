"""Save latest.json and latest.md in a folder that keeps them out of git."""

import os
from contextlib import closing

from agentguard.base import config, paths
from agentguard.base.errors import UsageError
from agentguard.base.model import IgnoreEdit, IgnoreEntry, Report
from agentguard.edits import files, plan
from agentguard.engine import targets
from agentguard.git.repository import nearest_work_tree
from agentguard.report import doctor_json, markdown

_NAMES = {"json": "latest.json", "markdown": "latest.md"}
# By name and not `*`: the config could name a folder of sources, whose new files would then go unchecked.
_IGNORE_FILE = "".join(f"/{name}\n" for name in (*_NAMES.values(), ".gitignore"))


def write(report: Report, chosen: str | None, home: str, repair: plan.IgnoreRepair) -> dict[str, str]:
    """Save them in the chosen folder, or else in the repository around `home`. Gives the path of each kind."""
    top, folder = _place(chosen, os.path.realpath(home))
    saved = {kind: paths.join(folder, name) for kind, name in _NAMES.items()}
    for path in saved.values():
        files.current(top, path)  # refuses a symlink on the way, before anything is written
    _keep_out_of_git(top, folder, repair)
    files.replace(os.path.join(top, saved["json"]), doctor_json.render(report, saved).encode())
    files.replace(os.path.join(top, saved["markdown"]), markdown.render(report).encode())
    return saved


def _place(chosen: str | None, home: str) -> tuple[str, str]:
    """A trusted folder, and the way down from it. A symlink inside the repository is not the user's own."""
    top = nearest_work_tree(home) or home
    if not chosen:
        return top, _config(top).artifacts_folder
    place, inside = os.path.abspath(chosen), os.path.join(top, "")
    return (top, place.removeprefix(inside).replace(os.sep, "/")) if place.startswith(inside) else (place, "")


def _config(top: str) -> config.Config:
    if not os.path.lexists(os.path.join(top, config.CONFIG_FILE)):
        return config.Config()
    with closing(targets.disk_snapshot(top)[0]) as snapshot:
        return config.parse(snapshot.read(config.CONFIG_FILE))


def _keep_out_of_git(top: str, folder: str, repair: plan.IgnoreRepair) -> None:
    place, path = os.path.join(top, folder), paths.join(folder, ".gitignore")
    if not os.path.isdir(place) or set(os.listdir(place)) <= {*_NAMES.values(), ".gitkeep", "README.md"}:
        files.replace(os.path.join(top, path), _IGNORE_FILE.encode())
        return
    # The folder has other uses, so its .gitignore is the author's to commit.
    edit = IgnoreEdit(path, tuple(IgnoreEntry(f"/{name}", name) for name in _NAMES.values()))
    for refusal in plan.apply(top, plan.plan(top, [edit], repair)).refusals:
        raise UsageError(refusal)
