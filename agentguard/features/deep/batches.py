"""Group asks into requests. All text that leaves the machine is put together, and redacted, here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from agentguard.features.deep import prompt
from agentguard.features.deep.questions.values import DOCUMENT_BYTES, Ask, Document
from agentguard.features.trinity.profile import INSTRUCTIONS, MANIFEST

_BYTES_PER_TOKEN = 3.5
_TOKENS_PER_VERDICT = 150

Redact = Callable[[str], str]


class Batch(NamedTuple):
    """One request: the asks about one skill, about the instructions, or about the manifest alone."""

    asks: Sequence[Ask]
    sent: Mapping[str, str]  # each document's content as the model sees it, by name
    blocks: Sequence[str]  # the documents, then the checks

    @property
    def estimated_tokens(self) -> int:
        """Input and output. Counting them exactly would mean sending the files."""
        size = sum(len(text.encode()) for text in (prompt.SYSTEM, str(prompt.SCHEMA), *self.blocks))
        return round(size / _BYTES_PER_TOKEN) + _TOKENS_PER_VERDICT * len(self.asks)


def batched(asks: Iterable[Ask], redact: Redact) -> list[Batch]:
    """Asks that read the same file share a request, so that it is sent once.

    The requests about whole agents come first, so that a small budget is not spent on skills alone.
    """
    groups: dict[tuple[bool, str, str], list[Ask]] = {}
    contents: dict[str, str] = {}
    for ask in asks:
        name = ask.subject.sent_with or ask.subject.name
        groups.setdefault((name not in (MANIFEST, *INSTRUCTIONS), name, ask.root), []).append(ask)
        for file in ask.subject.documents:
            if file.content not in contents:
                contents[file.content] = _sendable(file, redact)
    return [_batch(groups[key], contents, redact) for key in sorted(groups)]


def _sendable(file: Document, redact: Redact) -> str:
    """Redacted before it is cut, since half of a secret would not be recognised."""
    content = redact(file.content)
    return content.encode()[:DOCUMENT_BYTES].decode(errors="ignore") if file.is_cut else content


def _batch(asks: Sequence[Ask], contents: Mapping[str, str], redact: Redact) -> Batch:
    files = {file.name: file for ask in asks for file in ask.subject.documents}
    sent = {name: contents[file.content] for name, file in files.items()}
    blocks = [prompt.file_text(file, redact(name), sent[name]) for name, file in files.items()]
    checks = redact("\n\n".join(map(prompt.check_text, asks)))
    return Batch(asks, sent, [*blocks, checks])
