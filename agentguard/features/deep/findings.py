"""From the model's answers to a rule's findings and evidence."""

import re
from collections.abc import Iterator, Sequence

from agentguard.base.errors import NotRun, Skip
from agentguard.base.model import Evidence, Finding, Former, Location
from agentguard.base.wording import counted
from agentguard.engine.project import Scope
from agentguard.features.deep.questions import SCHEDULE_FIT
from agentguard.features.deep.questions.answers import LEDGER, judged_paths
from agentguard.features.deep.questions.values import Answer, Ask, Document, Verdict
from agentguard.features.deep.quotes import line_in, words
from agentguard.parse.nodes import shown


def outcome(scope: Scope, code: str) -> Iterator[Finding | Evidence]:
    """A check passes only when each of its subjects has an answer."""
    entries = scope.project.given(LEDGER).get((scope.root, code), [Skip("needs --deep")])
    asks = [entry for entry in entries if isinstance(entry, Ask)]
    answered = [(ask, ask.answer) for ask in asks if isinstance(ask.answer, Answer)]
    findings = [finding for ask, answer in answered for finding in _findings(scope, ask, answer)]
    yield from findings
    if answered:
        yield _evidence(answered, findings)
    unanswered = [ask.answer for ask in asks if isinstance(ask.answer, Skip)]
    unasked = [entry for entry in entries if isinstance(entry, NotRun) or (isinstance(entry, Skip) and not asks)]
    if reasons := [*unasked, *unanswered]:
        reason = next((reason for reason in reasons if isinstance(reason, NotRun)), reasons[0])
        raise type(reason)(f"{reason} ({len(reasons)} of {len(entries)} files)") if answered else reason


def schedule_fit(scope: Scope) -> Iterator[Finding | Evidence]:
    """The AI half of X-007. Where nobody asked for it, the static half stands alone."""
    try:
        for said in outcome(scope, SCHEDULE_FIT.code):
            yield said._replace(severity=SCHEDULE_FIT.severity) if isinstance(said, Finding) else said
    except NotRun:
        raise
    except Skip:
        return


def _evidence(answered: Sequence[tuple[Ask, Answer]], findings: Sequence[Finding]) -> Evidence:
    answers = [answer for _, answer in answered]
    cached = all(answer.cached for answer in answers)
    failed = sum(not answer.passed for answer in answers)
    if failed and not findings:
        message = "the model found only faults that the commit does not bring; `agentguard check` shows them"
    elif len(answers) > 1:
        message = f"{counted(len(answers), 'AI verdict')}{' (cached)' if cached else ''}: {failed} failed"
    else:
        message = findings[0].message if findings else _labelled(answers[0].verdicts[0], answers[0])
    details = [
        {"file": ask.subject.name, "passed": answer.passed, "explanation": verdict.explanation}
        | _facts(verdict, answer)
        for ask, answer in answered
        for verdict in answer.verdicts
    ]
    cut = sorted({file.name for ask, _ in answered for file in ask.subject.documents if file.is_cut})
    return Evidence(message, {"cached": cached, "verdicts": details, **({"cut": cut} if cut else {})})


def _findings(scope: Scope, ask: Ask, answer: Answer) -> list[Finding]:
    """One for each line, however often the model speaks of it."""
    failing = (verdict for verdict in answer.verdicts if not verdict.passed and verdict not in ask.old_verdicts)
    by_place: dict[tuple[Location, str], Finding] = {}
    for finding in (_finding(scope, ask, verdict, answer) for verdict in failing):
        by_place.setdefault((finding.at, finding.identity), finding)
    return list(by_place.values())


def _finding(scope: Scope, ask: Ask, verdict: Verdict, answer: Answer) -> Finding:
    subject, judged = ask.subject, judged_paths(scope.project)
    quoted = next((file for file in subject.documents if file.name == verdict.document), subject.about[0])
    line = line_in(quoted, verdict.quote)
    quote = " ".join(verdict.quote.split())
    message = _labelled(verdict, answer) + (f" Quote: {shown(quote)}" if quote else "")
    if scope.project.change or not judged.isdisjoint(quoted.paths):
        at = Location(quoted.paths[0], line)
    else:  # only a part of the agent is being checked, and one of its files is party to this fault
        at = Location(next(path for file in subject.about for path in file.paths if path in judged))
        message += f" in {Location(quoted.file, line)}" if verdict.quote else ""
    variable = re.search(r"\b[A-Z][A-Z0-9_]+", verdict.quote)
    return Finding(
        at,
        message,
        verdict.remedy or ask.question.remedy,
        identity=f"{subject.name}: {_what_is_judged(quoted, line, verdict)}",
        fault=ask.question.fault.format(variable[0]) if variable else "",
        facts={**_facts(verdict, answer), "quote": quote},
        formerly=(Former(subject.name),),
    )


def _what_is_judged(file: Document, line: int, verdict: Verdict) -> str:
    """The file's own line, since the model's words and the ends of its quote differ from one asking to the next."""
    if not verdict.quote:
        return "(omission)"
    return words(file.source.split("\n")[line - 1] if line else verdict.quote)


def _labelled(verdict: Verdict, answer: Answer) -> str:
    return (
        f"AI verdict ({'cached, ' if answer.cached else ''}confidence {verdict.confidence:.0%}): {verdict.explanation}"
    )


def _facts(verdict: Verdict, answer: Answer) -> dict[str, object]:
    return {"confidence": verdict.confidence, "model": answer.model, "cached": answer.cached}
