"""Turn edits, which are values, into new file content. Only the module `files` writes."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from agentguard.base import decoding
from agentguard.base.errors import UsageError
from agentguard.base.model import Edit, IgnoreEdit, LineEdit, Rename, SpanEdit, TextEdit
from agentguard.edits import files

# From the top folder, the edits to one ignore file, and contents that stand in for files on disk, to its new content.
IgnoreRepair = Callable[[str, Sequence[IgnoreEdit], Mapping[str, bytes]], bytes]


class Rewrite(NamedTuple):
    path: str
    old: bytes | None
    new: bytes
    renamed_to: str = ""


class Plan(NamedTuple):
    rewrites: list[Rewrite]
    refusals: list[str]


def plan(
    top: str, edits: Iterable[Edit], repair: IgnoreRepair, if_absent: Callable[[str], bytes | None] = lambda _path: None
) -> Plan:
    """What the edits change in the files as they are on disk now, which may differ from what was judged.

    `if_absent` gives the content to start from for a file that git has and the disk lacks, so that none is lost.
    """
    by_path: dict[str, list[Edit]] = {}
    for edit in edits:
        by_path.setdefault(edit.path, []).append(edit)
    planned: dict[str, bytes] = {}
    outcome = Plan([], [])
    for path in sorted(by_path, key=lambda path: (path.count("/"), path)):  # an outer .gitignore may settle an inner
        try:
            old = files.current(top, path)
            new = (if_absent(path) if old is None else old) or b""
            if wanted := [edit for edit in by_path[path] if isinstance(edit, IgnoreEdit)]:
                new = repair(top, wanted, planned | {path: new})
            new = _with_lines(new, [edit for edit in by_path[path] if isinstance(edit, LineEdit | SpanEdit)])
            new = _with_changes(new, [edit for edit in by_path[path] if isinstance(edit, TextEdit)])
            renamed_to = _free_path(top, by_path[path]) if old is not None else ""
        except UsageError as refusal:
            outcome.refusals.append(str(refusal))
            continue
        if new != (old or b"") or renamed_to:
            planned[path] = new
            outcome.rewrites.append(Rewrite(path, old, new, renamed_to))
    return outcome


def apply(top: str, planned: Plan) -> Plan:
    """Write each file, and say which were written and which could not be."""
    done = Plan([], list(planned.refusals))
    for rewrite in planned.rewrites:
        try:
            if rewrite.new != rewrite.old:
                files.replace(os.path.join(top, rewrite.path), rewrite.new)
            if rewrite.renamed_to:
                files.rename(os.path.join(top, rewrite.path), os.path.join(top, rewrite.renamed_to))
            done.rewrites.append(rewrite)
        except UsageError as refusal:
            done.refusals.append(str(refusal))
    return done


def _free_path(top: str, edits: list[Edit]) -> str:
    rename = next((edit for edit in edits if isinstance(edit, Rename)), None)
    if rename and os.path.lexists(os.path.join(top, rename.new_path)):
        raise UsageError(f"cannot rename {rename.path}: {rename.new_path} exists")
    return rename.new_path if rename else ""


def _with_lines(content: bytes, edits: list[LineEdit | SpanEdit]) -> bytes:
    if not edits:
        return content
    lines = _text(edits[0].path, content).split("\n")
    # From the right, so that no edit moves the place of the next.
    for edit in sorted(set(edits), key=lambda edit: (-edit.column if isinstance(edit, SpanEdit) else 1, edit.new)):
        if edit.line > len(lines):
            continue
        line = lines[edit.line - 1]
        if isinstance(edit, SpanEdit):
            if line.startswith(edit.old, edit.column):
                lines[edit.line - 1] = line[: edit.column] + edit.new + line[edit.column + len(edit.old) :]
        elif line.removesuffix("\r") == edit.old:
            lines[edit.line - 1] = edit.new + line[len(edit.old) :]
    return decoding.encode_like(content, "\n".join(lines))


def _with_changes(content: bytes, edits: list[TextEdit]) -> bytes:
    for edit in edits:
        content = decoding.encode_like(content, edit.change(_text(edit.path, content)))
    return content


def _text(path: str, content: bytes) -> str:
    try:
        return decoding.decode_for_editing(content)
    except UnicodeDecodeError:
        raise UsageError(f"cannot fix {path}: it is not valid {decoding.encoding_of(content)}") from None
