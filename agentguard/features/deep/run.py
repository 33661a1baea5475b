"""Answer a project's AI checks, before the engine runs them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from agentguard.base.errors import NotRun, Skip, UsageError
from agentguard.base.wording import counted
from agentguard.engine.project import Project
from agentguard.features.deep import notes
from agentguard.features.deep.batches import Batch, batched
from agentguard.features.deep.cache import Cache
from agentguard.features.deep.known_secrets import known_secrets
from agentguard.features.deep.news import old_verdicts
from agentguard.features.deep.providers import ANTHROPIC, Provider
from agentguard.features.deep.questions import answers
from agentguard.features.deep.questions.values import Answer, Ask
from agentguard.features.deep.usage import Usage
from agentguard.secrets.redaction import redact


class Settings(NamedTuple):
    provider: Provider
    model: str
    deadline: float
    budget: int
    refresh: bool
    dry_run: bool
    progress: Callable[[int, int], None]  # requests done, and in all


def recall(ledger: answers.Ledger, cache: Cache, model: str) -> list[str]:
    """Use the cached verdicts that still hold, and give the notes for the report."""
    asks = answers.asks_in(ledger)
    _fill(asks, cache, model)
    for entries in ledger.values():  # nobody asked for these checks, so none can fail --strict
        entries[:] = [Skip(str(entry)) if isinstance(entry, NotRun) else entry for entry in entries]
    return list(notes.cuts(ask for ask in asks if isinstance(ask.answer, Answer)))


def consult(project: Project, ledger: answers.Ledger, cache: Cache, settings: Settings, usage: Usage) -> list[str]:
    """Ask the model for what the cache lacks, and give the notes for the report."""
    asks = answers.asks_in(ledger)
    if not settings.refresh:
        _fill(asks, cache, settings.model)
    unanswered = [ask for ask in asks if isinstance(ask.answer, Skip)]
    cached = len(asks) - len(unanswered)
    known = known_secrets(project) if unanswered else {}
    batches = batched(unanswered, partial(redact, extra=project.config.secrets_patterns, known=known))
    said: list[str] = []
    if settings.dry_run:
        said.extend(notes.plan(batches, cached, _destination(settings), settings.budget))
        for ask in unanswered:
            ask.answer = Skip("not sent in a dry run")
    elif batches:
        said.extend(_send(batches, cache, settings, usage))
    elif not project.change:
        why = f"{counted(cached, 'verdict')} came from the cache" if cached else "no AI check applies here"
        said.append(f"--deep made no request: {why}.")
    for ask in asks:
        ask.old_verdicts = old_verdicts(ask, cache)
    if asks and not settings.dry_run:
        cache.prune(asks)
    return [*notes.cuts(asks), *notes.not_run(ledger), *said]


def _destination(settings: Settings) -> str:
    return settings.model if settings.provider is ANTHROPIC else f"{settings.model} on {settings.provider.title}"


def _fill(asks: Sequence[Ask], cache: Cache, model: str) -> None:
    for ask in asks:
        ask.answer = cache.get(ask, model) or ask.answer


def _send(batches: Sequence[Batch], cache: Cache, settings: Settings, usage: Usage) -> Iterator[str]:
    done: list[Batch] = []
    unsaved: list[UsageError] = []

    def finished(batch: Batch) -> None:
        """Verdicts are saved as they come, so that an interrupted run loses nothing that was paid for."""
        done.append(batch)
        settings.progress(len(done), len(batches))
        try:
            for ask in batch.asks:
                if isinstance(ask.answer, Answer):
                    cache.put(ask, ask.answer)
        except UsageError as error:
            unsaved.append(error)

    earlier_replies = usage.replies
    try:
        try:
            from agentguard.features.deep.dispatch import Dispatch
        except ImportError:
            raise NotRun(settings.provider.not_installed) from None
        dispatch = Dispatch(settings.provider, settings.model, usage, settings.budget, settings.deadline, finished)
    except NotRun as reason:
        for ask in (ask for batch in batches for ask in batch.asks):
            ask.answer = reason
        return
    settings.progress(0, len(batches))
    dispatch.run(batches)
    if len(done) < len(batches):  # the deadline ended the rest
        settings.progress(len(batches), len(batches))
    if dispatch.model_notice:
        yield dispatch.model_notice
    if unsaved:
        yield f"--deep could not cache its verdicts: {unsaved[0]}."
    if usage.replies > earlier_replies:
        yield notes.spent(usage, _destination(settings))
