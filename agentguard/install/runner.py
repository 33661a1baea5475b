"""The entry in .pre-commit-config.yaml, added and removed as text so that comments and layout stay."""

import json
import os
import re
import shlex
import shutil
import sys
from importlib import metadata

from agentguard.base import decoding
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import Location
from agentguard.edits import files
from agentguard.install import COMMIT_HOOK_IDS
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text
from agentguard.parse.yaml_file import parse_yaml

CONFIG = ".pre-commit-config.yaml"
_MARK = "# added by agentguard install"


def install(top: str) -> str:
    raw = files.current(top, CONFIG) or b""
    lines = _lines(raw)
    repos = _parsed(lines)["repos"]
    if _entries(repos):
        return f"{CONFIG} already has the agentguard hook."
    end = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += end
    if not repos.present:
        lines.append(f"repos:{end}")
    heading = repos.at.line - 1 if repos.present else len(lines) - 1
    lines[heading] = re.sub(r"[ \t]*\[\s*\]", "", lines[heading], count=1)
    dash = re.match(r" *(?=-)", lines[repos.items[0].at.line - 1]) if repos.items else None
    place = _end_of(lines, heading, inside=r"\s|-\s")
    lines[place:place] = [f"{dash[0] if dash else '  '}{line}{end}" for line in _entry()]
    try:
        added = _entries(_parsed(lines)["repos"])
    except UsageError:
        added = []
    if not added:
        raise UsageError(f"{CONFIG}: `repos` is not a plain block list, so add the hook by hand, as the README shows")
    _save(top, raw, lines)
    return f"Added the agentguard hook to {CONFIG}. Run `pre-commit install` (or `prek install`) if you have not."


def uninstall(top: str) -> str:
    raw = files.current(top, CONFIG) or b""
    lines = _lines(raw)
    repos = _parsed(lines)["repos"]
    if not (entries := _entries(repos)):
        return f"{CONFIG} has no agentguard hook."
    start = entries[0].at.line - 1
    if _MARK not in lines[start]:
        raise UsageError(f"{CONFIG}:{start + 1}: this entry was written by hand, so remove it by hand")
    del lines[start : _end_of(lines, start, inside=" " * (lines[start].index("-") + 1))]
    if len(repos.items) == 1:
        lines[repos.at.line - 1] = lines[repos.at.line - 1].replace(":", ": []", 1)
    _save(top, raw, lines)
    return f"Removed the agentguard hook from {CONFIG}."


def _entry() -> list[str]:
    """Pin the git URL that this copy came from. A copy from anywhere else can only be called where it is."""
    if origin := _git_origin():
        url, commit = origin
        return [f"- repo: {json.dumps(url)}  {_MARK}", f'  rev: "{commit}"', "  hooks:", "    - id: agentguard"]
    command = shlex.join([sys.executable.replace(os.sep, "/"), "-E", "-P", "-m", "agentguard", "hook"])
    fields = (
        "name: agentguard",
        f"entry: {json.dumps('env PYTHONPATH= agentguard hook' if shutil.which('agentguard') else command)}",
        "language: system",
        *("pass_filenames: false", "always_run: true", "require_serial: true", "verbose: true"),
        "stages: [pre-commit, pre-merge-commit, manual]",
    )
    return [f"- repo: local  {_MARK}", "  hooks:", "    - id: agentguard", *(f"      {field}" for field in fields)]


def _git_origin() -> tuple[str, str] | None:
    try:
        origin = json.loads(metadata.distribution("agentguard").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    return re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"]), origin["vcs_info"]["commit_id"]


def _entries(repos: Node) -> list[Node]:
    return [repo for repo in repos.items if any(hook["id"].text in COMMIT_HOOK_IDS for hook in repo["hooks"].items)]


def _end_of(lines: list[str], start: int, inside: str) -> int:
    """The index after the last line of the block that opens at `start`. Comments below it belong to what follows."""
    end = start + 1
    for index, line in enumerate(lines[end:], end):
        if line.strip() and not line.lstrip().startswith("#"):
            if not re.match(inside, line):
                break
            end = index + 1
    return end


def _lines(raw: bytes) -> list[str]:
    if line := Text(CONFIG, raw).bad_line:
        raise UsageError(f"{CONFIG}:{line}: not valid UTF-8")
    return re.findall(r"[^\n]*\n|[^\n]+", decoding.decode(raw))


def _parsed(lines: list[str]) -> Node:
    try:
        return parse_yaml("".join(lines), Location(CONFIG, 1)).root
    except UnreadableError as error:
        raise UsageError(f"{error.at}: {error.cause}") from None


def _save(top: str, raw: bytes, lines: list[str]) -> None:
    files.replace(os.path.join(top, CONFIG), decoding.encode_like(raw, "".join(lines)))
