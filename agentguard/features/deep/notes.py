"""What a run says besides its findings: what it would send, what was cut, what could not run and what it cost."""

from collections.abc import Iterable, Iterator, Sequence

from agentguard.base import paths
from agentguard.base.errors import NotRun
from agentguard.base.wording import counted, listed
from agentguard.features.deep.batches import Batch
from agentguard.features.deep.questions.answers import Ledger
from agentguard.features.deep.questions.values import DOCUMENT_BYTES, Ask
from agentguard.features.deep.usage import Usage


def plan(batches: Sequence[Batch], cached: int, model: str, budget: int) -> Iterator[str]:
    total = sum(batch.estimated_tokens for batch in batches)
    yield (
        f"Dry run, nothing was sent. --deep would make {counted(len(batches), 'request')} to {model}, "
        f"an estimated {total:,} tokens (budget {budget:,}; {counted(cached, 'verdict')} already cached)."
    )
    for batch in batches:
        codes = " ".join(ask.question.code for ask in batch.asks)
        files = ", ".join(paths.join(batch.asks[0].root, name) for name in _files(batch))
        yield f"  {batch.estimated_tokens:>7,} tokens  {codes}: {files}"


def cuts(asks: Iterable[Ask]) -> Iterator[str]:
    names = {paths.join(ask.root, file.name) for ask in asks for file in ask.subject.documents if file.is_cut}
    for name in sorted(names):
        yield f"{name} is cut for the AI checks, which read only its first {DOCUMENT_BYTES:,} bytes."


def not_run(ledger: Ledger) -> Iterator[str]:
    codes: dict[str, dict[str, None]] = {}
    for (_, code), entries in ledger.items():
        for entry in entries:
            if isinstance(reason := entry.answer if isinstance(entry, Ask) else entry, NotRun):
                codes.setdefault(str(reason), {})[code] = None
    for cause, affected in codes.items():
        yield f"--deep could not run {listed(affected, 4)}: {cause}."


def spent(usage: Usage, model: str) -> str:
    cached = f", {usage.cached_tokens:,} of them from the prompt cache" if usage.cached_tokens else ""
    return (
        f"--deep has used {counted(usage.tokens, 'token')} in {counted(usage.replies, 'request')} to {model} "
        f"({usage.input_tokens:,} in{cached}; {usage.output_tokens:,} out)."
    )


def _files(batch: Batch) -> list[str]:
    """The parts of one file go together, as in `template.yaml (name, description)`."""
    parts: dict[str, dict[str, None]] = {}
    for file in (file for ask in batch.asks for file in ask.subject.documents):
        parts.setdefault(file.file, {}).update({file.part: None} if file.part else {})
    return [f"{name} ({', '.join(keys)})" if keys else name for name, keys in parts.items()]
