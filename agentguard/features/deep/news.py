"""Which of the model's verdicts a commit hears of. It judges whole files, and so finds their old faults too."""

from collections.abc import Sequence
from difflib import get_close_matches

from agentguard.features.deep.cache import Cache
from agentguard.features.deep.questions.values import Answer, Ask, Document, Subject, Verdict
from agentguard.features.deep.quotes import line_of, unredacted_piece, words

_MOST_LINES_COMPARED = 50  # each removed line is compared with each added one
_COMPARED_LENGTH = 300


def old_verdicts(ask: Ask, cache: Cache) -> frozenset[Verdict]:
    """The failing verdicts that held of a parent too, as far as can be told without asking about it."""
    if not isinstance(ask.answer, Answer) or ask.answer.passed:
        return frozenset()
    verdicts = ask.answer.verdicts
    return frozenset(verdict for verdict in verdicts if any(_held(verdict, ask, old, cache) for old in ask.earlier))


def _held(verdict: Verdict, ask: Ask, old: Subject, cache: Cache) -> bool:
    if quoted := next((file for file in ask.subject.documents if file.name == verdict.document), None):
        if not any(line_of(unredacted_piece(verdict.quote), file.content) for file in old.documents):
            return False
        if _is_edited(quoted, old):
            return True
    # An omission, or a conflict between an edited file and the one that is quoted.
    if answer := cache.get(Ask(ask.question, ask.root, old)):
        return not answer.passed
    return not _loses_text(old.about, ask.subject.about)


def _is_edited(file: Document, old: Subject) -> bool:
    return all(file.digest != other.digest for other in old.documents)


def _loses_text(before: Sequence[Document], after: Sequence[Document]) -> bool:
    """Whether a line is gone, and not just reworded."""
    old_lines, new_lines = _lines(before), _lines(after)
    removed, added = old_lines - new_lines, new_lines - old_lines
    if len(removed) > _MOST_LINES_COMPARED:
        return True
    candidates = sorted(added)[: _MOST_LINES_COMPARED * 10]
    return any(not _is_kept_in(line, candidates) for line in removed)


def _is_kept_in(line: str, candidates: Sequence[str]) -> bool:
    return any(line in other for other in candidates) or bool(get_close_matches(line, candidates, n=1))


def _lines(files: Sequence[Document]) -> set[str]:
    return {words(line)[:_COMPARED_LENGTH] for file in files for line in file.content.split("\n")} - {""}
