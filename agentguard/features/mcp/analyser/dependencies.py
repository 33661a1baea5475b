"""The versions of the npm packages whose behaviour differs between majors."""

import re

from agentguard.base import paths
from agentguard.features.mcp.analyser.discovery import content
from agentguard.features.mcp.analyser.vocabulary import ZOD_4
from agentguard.git.snapshot import Snapshot

MANIFEST = "package.json"
VERSIONED = ("dotenv", "zod")


def major_version(files: Snapshot, importer: str, package: str) -> int | None:
    """The major version that the nearest package.json which names the package pins it to."""
    for folder in paths.enclosing(importer):
        if (wanted := requirement(content(files, paths.join(folder, MANIFEST)), package)) is not None:
            pinned = re.fullmatch(r"[\^~=v]?(\d{1,4})(?:\.[\w.+-]*)?", wanted)
            return int(pinned[1]) if pinned else None
    return None


def is_zod_3(files: Snapshot, importer: str) -> bool:
    """Version 3.25 also holds zod 4, under another import."""
    return major_version(files, importer, "zod") == 3 and ZOD_4.encode() not in content(files, importer)


def requirement(manifest: bytes, package: str) -> str | None:
    found = re.search(rf'"{re.escape(package)}"\s*:\s*"([^"]*)"', manifest.decode("utf-8", "replace"))
    return found[1] if found else None
