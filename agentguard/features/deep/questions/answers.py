"""The asks of a run. `Session` fills in their answers, and the rules read them."""

from collections.abc import Iterable, Iterator, Mapping

from agentguard.base.errors import NotRun, Skip, UnreadableError
from agentguard.engine.inputs import Input
from agentguard.engine.project import Project, Scope, once
from agentguard.features.deep.questions.values import Ask, Question
from agentguard.features.trinity.manifest import runtime

# By agent root and code: each ask, and each reason for not making one.
Ledger = Mapping[tuple[str, str], list[Ask | Skip]]
LEDGER = Input[Ledger]({})


@once
def judged_paths(project: Project) -> frozenset[str]:
    return frozenset(project.judged)


def prepare(project: Project, questions: Iterable[Question]) -> Ledger:
    """What these questions have to ask about the files being checked."""
    return {
        (scope.root, question.code): _entries(question, scope) for question in questions for scope in project.scopes
    }


def abandoned(project: Project, questions: Iterable[Question], reason: Skip) -> Ledger:
    return {(scope.root, question.code): [reason] for question in questions for scope in project.scopes}


def asks_in(ledger: Ledger) -> list[Ask]:
    return [entry for entries in ledger.values() for entry in entries if isinstance(entry, Ask)]


def _entries(question: Question, scope: Scope) -> list[Ask | Skip]:
    if question.claude_only and runtime(scope) != "claude":
        return []  # the engine gives the reason
    try:
        return list(_being_checked(question, scope)) or [Skip("its files are not among those being checked")]
    except Skip as reason:
        return [reason]
    except UnreadableError as error:
        return [NotRun(f"{error.at.path} cannot be read: {error.cause}")]


def _being_checked(question: Question, scope: Scope) -> Iterator[Ask | Skip]:
    judged = judged_paths(scope.project)
    for subject in question.each(scope):
        if isinstance(subject, Skip):
            yield subject
        elif any(path in judged for file in subject.about for path in file.paths):
            yield Ask(question, scope.root, subject)
