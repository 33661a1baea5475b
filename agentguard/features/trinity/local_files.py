"""Files that git ignores, and so no snapshot holds."""

import os
from collections.abc import Iterable

from agentguard.git.folder import FolderSnapshot
from agentguard.git.snapshot import REGULAR, Snapshot


def local_files(files: Snapshot, wanted: Iterable[str]) -> FolderSnapshot:
    """Those of these paths that are on disk in the snapshot's folder or work tree."""
    top = _folder_on_disk(files)
    return FolderSnapshot(top, {path: REGULAR for path in wanted if top and _is_plain_file(top, path)})


def _folder_on_disk(files: Snapshot) -> str:
    if isinstance(files, FolderSnapshot):
        return files.top
    return files.repository.top if files.repository else ""


def _is_plain_file(top: str, path: str) -> bool:
    """No symlink is followed, since it may lead out of the repository."""
    place = os.path.normpath(os.path.join(os.path.realpath(top), path))
    return os.path.isfile(place) and os.path.realpath(place) == place
