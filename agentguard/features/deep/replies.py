"""From the model's reply to verdicts. Nothing in a reply is trusted: a verdict that does not hold up is dropped."""

import json
from collections.abc import Mapping
from typing import Any

from agentguard.base.errors import NotRun
from agentguard.features.deep.batches import Batch
from agentguard.features.deep.questions.values import Answer, Ask, Verdict
from agentguard.features.deep.quotes import line_of

_LONGEST_TEXT = 600
_MOST_VERDICTS = 5  # for one check, as the prompt says
_MALFORMED = "the model's reply was malformed"


def answers(batch: Batch, reply: str, model: str) -> list[Answer | NotRun]:
    """One for each ask of the batch, in order."""
    try:
        # Where no schema is enforced, a model may put a code fence or a remark around the object.
        items = json.JSONDecoder().raw_decode(reply, max(reply.find("{"), 0))[0]["verdicts"]
    except (ValueError, KeyError, TypeError, RecursionError):
        items = None
    if not isinstance(items, list):
        return [NotRun(_MALFORMED) for _ in batch.asks]
    found: list[Answer | NotRun] = []
    for ask in batch.asks:
        own = [item for item in items if isinstance(item, dict) and item.get("check_id") == ask.question.code]
        try:
            found.append(Answer(_verdicts(ask, own[:_MOST_VERDICTS], batch.sent), model))
        except NotRun as reason:
            found.append(reason)
    return found


def shortened(text: str, most: int = _LONGEST_TEXT) -> str:
    """On one line, and cut between words so that no half of a secret escapes redaction."""
    words = " ".join(text.split())
    return words if len(words) <= most else f"{words[:most].rpartition(' ')[0]}..."


def _verdicts(ask: Ask, items: list[dict[str, Any]], sent: Mapping[str, str]) -> tuple[Verdict, ...]:
    if not items:
        raise NotRun("the model's reply had no verdict for this check")
    verdicts = [_verdict(item) for item in items]
    if any(verdict.passed != verdicts[0].passed for verdict in verdicts):
        raise NotRun(_MALFORMED)
    if verdicts[0].passed:
        return (verdicts[0],)
    if placed := tuple(filter(None, (_placed(verdict, ask, sent) for verdict in verdicts))):
        return placed
    if ask.question.omission:
        return (verdicts[0]._replace(quote="", document=""),)
    cause = "the model's quote is not in the file" if verdicts[0].quote else "the model gave no quote for the fault"
    raise NotRun(f"the verdict was dropped: {cause}")


def _verdict(item: dict[str, Any]) -> Verdict:
    """With the quote and the name of its file as the model gave them."""
    status, confidence = item.get("status"), item.get("confidence")
    explanation, remedy, quote = (item.get(key) or "" for key in ("explanation", "remedy", "quote"))
    if (
        status not in ("pass", "fail")
        or not all(isinstance(text, str) for text in (explanation, remedy, quote))
        or not explanation.strip()
        or isinstance(confidence, bool)
        or not (isinstance(confidence, int | float) and 0 <= confidence <= 1)
    ):
        raise NotRun(_MALFORMED)
    verdict = Verdict(status == "pass", shortened(explanation), float(confidence))
    if verdict.passed:
        return verdict
    return verdict._replace(remedy=shortened(remedy), quote=quote.strip(), document=str(item.get("file")))


def _placed(verdict: Verdict, ask: Ask, sent: Mapping[str, str]) -> Verdict | None:
    """With the document that really holds the quote, or None if none does. The one that the model names comes first."""
    files = [file for file in ask.subject.documents if file.paths]
    for file in sorted(files, key=lambda file: verdict.document not in (file.name, file.file)):
        if line_of(verdict.quote, sent[file.name]):
            # A short quote keeps its line ends, after which a list's numbers may differ from the file's.
            quote = verdict.quote if len(verdict.quote) <= _LONGEST_TEXT else shortened(verdict.quote)
            return verdict._replace(quote=quote, document=file.name)
    return None
