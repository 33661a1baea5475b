"""The AI checks. Their questions are data in questions/; here the model's verdicts become findings."""

import re
from collections.abc import Iterator, Sequence

from agentguard.base.errors import NotRun, Skip
from agentguard.base.model import Evidence, Finding, Location, Rule
from agentguard.base.wording import counted
from agentguard.engine.declare import Check, register, scopes
from agentguard.engine.project import Scope
from agentguard.features.deep.questions import QUESTIONS
from agentguard.features.deep.questions.answers import LEDGER, judged_paths
from agentguard.features.deep.questions.values import Ask, Question, Verdict
from agentguard.parse.nodes import shown


def _check(question: Question) -> Check:
    def judge(scope: Scope) -> Iterator[Finding | Evidence]:
        ledger = scope.project.given(LEDGER)
        return _outcome(scope, ledger.get((scope.root, question.code), [Skip("needs --deep")]))

    asked = (f"The model is asked: {question.ask}", f"Passes: {question.passes}", f"Fails: {question.fails}")
    explanation = "\n\n".join((question.why, *asked))
    rule = Rule(question.code, question.id, question.severity, question.title, explanation, question.remedy, "ai")
    return Check(rule, scopes, judge, question.claude_only)


def _outcome(scope: Scope, entries: Sequence[Ask | Skip]) -> Iterator[Finding | Evidence]:
    """A check passes only when each of its subjects has a verdict."""
    asks = [entry for entry in entries if isinstance(entry, Ask)]
    answered = [(ask, ask.answer) for ask in asks if isinstance(ask.answer, Verdict)]
    findings = [_finding(scope, ask, verdict) for ask, verdict in answered if not verdict.passed]
    yield from findings
    if answered:
        yield _evidence(answered, findings)
    unanswered = [ask.answer for ask in asks if isinstance(ask.answer, Skip)]
    unasked = [entry for entry in entries if isinstance(entry, NotRun) or (isinstance(entry, Skip) and not asks)]
    if reasons := [*unasked, *unanswered]:
        reason = next((reason for reason in reasons if isinstance(reason, NotRun)), reasons[0])
        raise type(reason)(f"{reason} ({len(reasons)} of {len(entries)} files)") if answered else reason


def _evidence(answered: Sequence[tuple[Ask, Verdict]], findings: Sequence[Finding]) -> Evidence:
    verdicts = [verdict for _, verdict in answered]
    cached = all(verdict.cached for verdict in verdicts)
    if len(verdicts) == 1:
        message = findings[0].message if findings else f"{_label(verdicts[0])}: {verdicts[0].explanation}"
    else:
        message = f"{counted(len(verdicts), 'AI verdict')}{' (cached)' if cached else ''}: {len(findings)} failed"
    details = [
        {"file": ask.subject.name, "passed": verdict.passed, "explanation": verdict.explanation, **_facts(verdict)}
        for ask, verdict in answered
    ]
    cut = sorted({file.name for ask, _ in answered for file in ask.subject.documents if file.is_cut})
    return Evidence(message, {"cached": cached, "verdicts": details, **({"cut": cut} if cut else {})})


def _finding(scope: Scope, ask: Ask, verdict: Verdict) -> Finding:
    subject, judged = ask.subject, judged_paths(scope.project)
    quoted = next((file for file in subject.documents if file.name == verdict.document), subject.about[0])
    message = f"{_label(verdict)}: {verdict.explanation}"
    if verdict.quote:
        message += f" Quote: {shown(verdict.quote)}"
    if place := next((path for path in quoted.paths if path in judged), None):
        at = Location(place, verdict.line)
    else:
        # A commit shows warnings only in staged files, and a staged one is party to this fault.
        at = Location(next(path for file in subject.about for path in file.paths if path in judged))
        message += f" in {Location(quoted.name, verdict.line)}" if verdict.quote else ""
    variable = re.search(r"\b[A-Z][A-Z0-9_]+", verdict.quote)
    fault = ask.question.fault.format(variable[0]) if variable else ""
    facts = {**_facts(verdict), "quote": verdict.quote}
    # The model's words differ from one asking to the next, so the fingerprint leaves them out.
    return Finding(at, message, verdict.remedy, identity=subject.name, fault=fault, facts=facts)


def _label(verdict: Verdict) -> str:
    return f"AI verdict ({'cached, ' if verdict.cached else ''}confidence {verdict.confidence:.0%})"


def _facts(verdict: Verdict) -> dict[str, object]:
    return {"confidence": verdict.confidence, "model": verdict.model, "cached": verdict.cached}


for _question in QUESTIONS.values():
    register(_check(_question))
