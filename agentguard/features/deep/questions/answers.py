"""The asks of a run. They wait in the project's memo: live/deep fills in their answers, and the rules read them."""

from collections.abc import Iterable, Iterator

from agentguard.base.errors import NotRun, Skip, UnreadableError
from agentguard.engine.project import Project, Scope, once
from agentguard.features.deep.questions.values import Ask, Question
from agentguard.features.trinity.manifest import runtime


@once
def ledger(_project: Project) -> dict[tuple[str, str], list[Ask | Skip]]:
    """By agent root and code: each ask, and each reason for not making one."""
    return {}


@once
def judged_paths(project: Project) -> frozenset[str]:
    return frozenset(project.judged)


def prepare(project: Project, questions: Iterable[Question]) -> list[Ask]:
    """Enter in the ledger what these questions have to ask about the files under judgement."""
    asks: list[Ask] = []
    for question in questions:
        for scope in project.scopes:
            entries = ledger(project)[scope.root, question.code] = _entries(question, scope)
            asks.extend(entry for entry in entries if isinstance(entry, Ask))
    return asks


def abandon(project: Project, questions: Iterable[Question], reason: Skip) -> None:
    ledger(project).update({(scope.root, it.code): [reason] for it in questions for scope in project.scopes})


def _entries(question: Question, scope: Scope) -> list[Ask | Skip]:
    if question.claude_only and runtime(scope) != "claude":
        return []  # the engine gives the reason
    try:
        return list(_under_judgement(question, scope)) or [Skip("its files are not among those being checked")]
    except Skip as reason:
        return [reason]
    except UnreadableError as error:
        return [NotRun(f"{error.at.path} cannot be read: {error.cause}")]


def _under_judgement(question: Question, scope: Scope) -> Iterator[Ask | Skip]:
    judged = judged_paths(scope.project)
    for subject in question.each(scope):
        if isinstance(subject, Skip):
            yield subject
        elif any(path in judged for file in subject.about for path in file.paths):
            yield Ask(question, scope.root, subject)
