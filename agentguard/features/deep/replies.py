"""From the model's reply to verdicts. Nothing in a reply is trusted: a verdict that does not hold up is dropped."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from agentguard.base.errors import NotRun
from agentguard.features.deep.batches import Batch
from agentguard.features.deep.questions.values import Ask, Verdict

_LONGEST_TEXT = 600
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_MALFORMED = "the model's reply was malformed"


def answers(batch: Batch, reply: str, model: str) -> list[Verdict | NotRun]:
    """One for each ask of the batch, in order."""
    try:
        items = json.loads(reply)["verdicts"]
    except (ValueError, KeyError, TypeError, RecursionError):
        items = None
    if not isinstance(items, list):
        return [NotRun(_MALFORMED) for _ in batch.asks]
    found: list[Verdict | NotRun] = []
    for ask in batch.asks:
        own = [item for item in items if isinstance(item, dict) and item.get("check_id") == ask.question.code]
        try:
            found.append(_verdict(ask, own, batch.sent)._replace(model=model))
        except NotRun as reason:
            found.append(reason)
    return found


def line_of(quote: str, content: str) -> int:
    """The line at which a quote starts, or 0. Spacing, Unicode form and the style of quotation marks may differ."""
    wanted = _plain(quote)
    lines = [plain and f"{plain} " for plain in map(_plain, content.split("\n"))]
    flat = "".join(lines)
    if not wanted or wanted not in flat:
        return 0
    # API_KEY is meant where it stands alone, and not at the end of STRIPE_API_KEY.
    alone = re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", flat)
    return bisect_right(list(accumulate(map(len, lines))), alone.start() if alone else flat.find(wanted)) + 1


def shortened(text: str, most: int = _LONGEST_TEXT) -> str:
    """On one line, and cut between words so that no half of a secret escapes redaction."""
    words = " ".join(text.split())
    return words if len(words) <= most else f"{words[:most].rpartition(' ')[0]}..."


def _verdict(ask: Ask, items: list[dict[str, Any]], sent: Mapping[str, str]) -> Verdict:
    if not items:
        raise NotRun("the model's reply had no verdict for this check")
    item = items[0]
    status, confidence = item.get("status"), item.get("confidence")
    explanation, remedy, quote = (item.get(key) or "" for key in ("explanation", "remedy", "quote"))
    if (
        status not in ("pass", "fail")
        or any(other.get("status") != status for other in items)
        or not all(isinstance(text, str) for text in (explanation, remedy, quote))
        or not explanation.strip()
        or isinstance(confidence, bool)
        or not (isinstance(confidence, int | float) and 0 <= confidence <= 1)
    ):
        raise NotRun(_MALFORMED)
    verdict = Verdict(status == "pass", shortened(explanation), float(confidence))
    if verdict.passed:
        return verdict
    verdict = verdict._replace(remedy=shortened(remedy))
    if quote.strip():
        document, line = _place_of(quote, ask, item.get("file"), sent)
        return verdict._replace(quote=shortened(quote), document=document, line=line)
    if not ask.question.omission:
        raise NotRun("the verdict was dropped: the model gave no quote for the fault")
    return verdict


def _place_of(quote: str, ask: Ask, named: object, sent: Mapping[str, str]) -> tuple[str, int]:
    files = [file.name for file in ask.subject.documents if file.paths]
    for name in sorted(files, key=lambda name: name != named):
        if line := line_of(quote, sent[name]):
            return name, line
    raise NotRun("the verdict was dropped: the model's quote is not in the file")


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN_QUOTES).split())
