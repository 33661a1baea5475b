"""The AI checks as rules. Their questions are data in questions/."""

from collections.abc import Iterator

from agentguard.base.model import Evidence, Finding, Rule
from agentguard.engine.declare import Check, register, scopes
from agentguard.engine.project import Scope
from agentguard.features.deep.findings import outcome
from agentguard.features.deep.questions import QUESTIONS, SCHEDULE_FIT
from agentguard.features.deep.questions.values import Question


def _check(question: Question) -> Check:
    def judge(scope: Scope) -> Iterator[Finding | Evidence]:
        return outcome(scope, question.code)

    asked = (f"The model is asked: {question.ask}", f"Passes: {question.passes}", f"Fails: {question.fails}")
    explanation = "\n\n".join((question.why, *asked))
    rule = Rule(question.code, question.id, question.severity, question.title, explanation, question.remedy, "ai")
    return Check(rule, scopes, judge, question.claude_only)


for _question in QUESTIONS.values():
    if _question is not SCHEDULE_FIT:  # Trinity's static rule of that code reports it
        register(_check(_question))
