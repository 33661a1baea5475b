"""Group asks into requests. All text that leaves the machine is put together, and redacted, here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from agentguard.features.deep import prompt
from agentguard.features.deep.questions.values import DOCUMENT_BYTES, Ask, Document
from agentguard.features.trinity.profile import INSTRUCTIONS, MANIFEST

_SHARED = (MANIFEST, *INSTRUCTIONS)  # in the order in which they open a request
_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_VERDICT = 150

Redact = Callable[[str], str]


class Batch(NamedTuple):
    """One request: the asks of one category about one agent or one skill."""

    asks: Sequence[Ask]
    sent: Mapping[str, str]  # each document's content as the model sees it, by name
    shared: Sequence[str]  # the blocks that other requests start with too
    rest: Sequence[str]

    @property
    def estimated_tokens(self) -> int:
        """Input and output. Counting them exactly would mean sending the files."""
        size = sum(len(text.encode()) for text in (prompt.SYSTEM, str(prompt.SCHEMA), *self.shared, *self.rest))
        return round(size / _BYTES_PER_TOKEN) + _TOKENS_PER_VERDICT * len(self.asks)


def batched(asks: Iterable[Ask], redact: Redact) -> list[Batch]:
    """The requests about whole agents come first, so that a small budget is not spent on skills alone."""
    groups: dict[tuple[str, str, str], list[Ask]] = {}
    contents: dict[str, str] = {}
    for ask in asks:
        category = ask.question.code.partition("-")[0]
        is_skill = ask.subject.name.endswith(".md") and ask.subject.name not in _SHARED
        groups.setdefault((ask.subject.name if is_skill else "", ask.root, category), []).append(ask)
        for file in ask.subject.documents:
            if file.digest not in contents:
                contents[file.digest] = _sendable(file, redact)
    return [_batch(groups[key], contents, redact) for key in sorted(groups)]


def _sendable(file: Document, redact: Redact) -> str:
    """Redacted before it is cut, since half of a secret would not be recognised."""
    content = redact(file.content)
    return content.encode()[:DOCUMENT_BYTES].decode(errors="ignore") if file.is_cut else content


def _batch(asks: Sequence[Ask], contents: Mapping[str, str], redact: Redact) -> Batch:
    files = {file.name: file for ask in asks for file in ask.subject.documents}
    sent = {name: contents[file.digest] for name, file in files.items()}
    blocks = {name: prompt.file_text(file, redact(name), sent[name]) for name, file in files.items()}
    shared = [blocks.pop(name) for name in _SHARED if name in blocks]
    checks = redact("\n\n".join(map(prompt.check_text, asks)))
    return Batch(asks, sent, shared, [*blocks.values(), checks])
