"""Add to a .gitignore what it lacks, without undoing what its author let in.

In git the last matching line wins, so a new line can cancel an earlier `!` line. Each step is therefore tried
against example paths, and a cancelled `!` line is written again below the new ones.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from agentguard.base import decoding, paths
from agentguard.base.errors import UsageError
from agentguard.base.model import IgnoreEdit, IgnoreEntry
from agentguard.features.gitignore.entries import MUST_STAY_VISIBLE, STANDARD, example_path, lacking
from agentguard.git import ignore
from agentguard.git.folder import ignores_on_disk

_HEADING = b"# Added by agentguard"


def repaired(top: str, edits: Sequence[IgnoreEdit], contents: Mapping[str, bytes]) -> bytes:
    """The new content of the file that all `edits` are for. `contents` holds it, and stands in for files on disk."""
    path = edits[0].path
    if (encoding := decoding.encoding_of(contents[path])) != decoding.UTF8:
        raise UsageError(f"cannot fix {path}: it is saved as {encoding}, which git does not read; save it as UTF-8")
    draft = _Draft(top, path, contents)
    hide = list(dict.fromkeys(entry for edit in edits for entry in edit.hide))
    show = list(dict.fromkeys(entry for edit in edits for entry in edit.show))
    if show:  # opening a folder must not expose what the rules want hidden in it
        hide += [entry for entry in STANDARD if draft.hides(entry)]
    authors = list(_authors_lines(draft))
    let_in = [entry for entry in (*authors, *MUST_STAY_VISIBLE) if entry.line[0] == "!" and not draft.hides(entry)]
    kept_out = [entry for entry in authors if entry.line[0] != "!" and draft.hides(entry)]
    for entry in show:
        draft.show(entry)
    for entry in hide:
        if lacking(draft.ignores, draft.root, [entry]):
            draft.append(_leaving_room(entry.line, let_in))
    required = [entry for entry in hide if draft.hides(entry)]
    for entry in (*let_in, *show):
        draft.try_to_show(entry, required)
    for entry in kept_out:
        if not draft.hides(entry) and entry.probe not in {shown.probe for shown in show}:
            draft.try_to_append(entry.line, [*let_in, *show])
    return draft.content


class _Draft:
    def __init__(self, top: str, path: str, contents: Mapping[str, bytes]) -> None:
        self.root = paths.folder_of(path)
        self._top, self._path, self._contents = top, path, contents
        self._line_end = b"\r\n" if b"\r\n" in contents[path] else b"\n"
        self._set(contents[path])

    def _set(self, content: bytes) -> None:
        self.content = content
        self.ignores = ignores_on_disk(self._top, {**self._contents, self._path: content})

    def hides(self, entry: IgnoreEntry) -> bool:
        return self.ignores.hides(paths.join(self.root, entry.probe))

    def append(self, line: str) -> None:
        content, end = self.content, self._line_end
        has_text = bool(content.removeprefix(ignore.BOM))
        if has_text and not content.endswith(b"\n"):
            content += b"\n" if content.endswith(b"\r") else end
        if _HEADING not in content:
            content += end * (has_text and not content.endswith(end * 2)) + _HEADING + end
        self._set(content + paths.encode(line) + end)

    def show(self, entry: IgnoreEntry) -> None:
        """Let one entry in. Whatever else lies in the folders around it stays hidden."""
        named = entry.line.removeprefix("!").strip("/")
        for folder in reversed(list(paths.enclosing(entry.probe))[:-1]):
            if paths.within(folder, named):
                break
            if pattern := self.ignores.hidden_by(paths.join(self.root, folder), is_folder=True):
                self._open(folder, pattern)
        if self.hides(entry):
            self.append(entry.line)
        if self.hides(entry) and entry.line.endswith("/"):
            self.append(f"{entry.line}**")

    def try_to_show(self, entry: IgnoreEntry, required: Iterable[IgnoreEntry]) -> None:
        if self.hides(entry):
            before = self.content
            self.show(entry)
            if self.hides(entry) or not all(map(self.hides, required)):
                self._set(before)

    def try_to_append(self, line: str, visible: Iterable[IgnoreEntry]) -> None:
        before, shown = self.content, [entry for entry in visible if not self.hides(entry)]
        self.append(line)
        if any(map(self.hides, shown)):
            self._set(before)

    def _open(self, folder: str, pattern: ignore.Pattern) -> None:
        """Hide what is in a folder instead of the folder itself, since git reads no `!` line for a hidden folder."""
        while pattern.at.path == self._path and pattern.text.strip(b"/") == paths.encode(folder):
            lines = self.content.split(b"\n")
            lines[pattern.at.line - 1] = lines[pattern.at.line - 1].replace(
                pattern.text, pattern.text.rstrip(b"/") + b"/*", 1
            )
            self._set(b"\n".join(lines))
            if not (another := self.ignores.hidden_by(paths.join(self.root, folder), is_folder=True)):
                later = [other for other in self.ignores.patterns_in(self.root) if other.at.line > pattern.at.line]
                if any(other.negated and b"*" in other.text for other in later):  # `!*.json` would now reach inside
                    self.append(f"{folder}/*")
                return
            pattern = another
        self.append(f"!/{folder}/")
        self.append(f"/{folder}/*")


def _authors_lines(draft: _Draft) -> Iterator[IgnoreEntry]:
    """The lines of this file and of those around it, as they would be written here, each with an example path."""
    for folder in reversed(list(paths.enclosing(paths.join(draft.root, ignore.FILE_NAME)))):
        way_down = paths.below(draft.root, folder)
        for pattern in draft.ignores.patterns_in(folder):
            body = paths.decode(pattern.text).removeprefix("!")
            if way_down and pattern.anchored and not body.startswith("**/"):
                if not body.removeprefix("/").startswith(way_down + "/"):
                    continue
                body = body.removeprefix("/").removeprefix(way_down)
            probe = example_path(re.sub(r"\[([^!^\[\]])[^\[\]]*\]", r"\1", body))
            if probe and "//" not in probe and not {".", ".."} & set(probe.split("/")):
                yield IgnoreEntry("!" * pattern.negated + body, probe)


def _leaving_room(line: str, let_in: Iterable[IgnoreEntry]) -> str:
    """`content/*` in place of `content/`, where the author lets something in that folder in."""
    return f"{line}*" if line.endswith("/") and any(entry.probe.startswith(line) for entry in let_in) else line
