"""The asks of a run. `Session` fills in their answers, and the rules read them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from agentguard.base import paths
from agentguard.base.errors import NotRun, Skip, UnreadableError
from agentguard.engine.inputs import Input
from agentguard.engine.project import Project, Scope, once
from agentguard.features.deep.questions.values import Ask, Question, Subject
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
    nothing = "the commit changes nothing that it reads" if scope.project.change else "its files are not being checked"
    try:
        return list(_asks(question, scope)) or [Skip(nothing)]
    except Skip as reason:
        return [reason]
    except UnreadableError as error:
        return [NotRun(f"{error.at.path} cannot be read: {error.cause}")]


def _asks(question: Question, scope: Scope) -> Iterator[Ask | Skip]:
    judged = judged_paths(scope.project)
    subjects = []
    for subject in question.each(scope):
        if isinstance(subject, Skip):
            yield subject
        elif any(path in judged for file in subject.about for path in file.paths):
            subjects.append(subject)
    before = _before_the_commit(question, scope) if subjects else []
    for subject in subjects:
        path = scope.path(subject.name)
        earlier = tuple(old for by_path in before if (old := by_path.get(path)))
        if not any(_digests(old) == _digests(subject) for old in earlier):
            yield Ask(question, scope.root, subject, earlier)


def _before_the_commit(question: Question, scope: Scope) -> list[dict[str, Subject]]:
    """Each parent's subjects, by the path that their first file has now."""
    found = []
    for parent, old_names in zip(scope.project.parents, _old_names(scope.project), strict=True):
        manifest = old_names.get(scope.manifest, scope.manifest)
        earlier = parent.scope(paths.folder_of(manifest) if scope.is_agent else scope.root)
        new_names = {old: new for new, old in old_names.items()}
        with suppress(Skip, UnreadableError):
            subjects = [subject for subject in question.each(earlier) if isinstance(subject, Subject)]
            found.append({new_names.get(earlier.path(old.name), scope.path(old.name)): old for old in subjects})
    return found


@once
def _old_names(project: Project) -> list[dict[str, str]]:
    """For each parent, the old path of each file that the commit renames."""
    return [project.change.renames(files) for files in project.change.parents] if project.change else []


def _digests(subject: Subject) -> list[str]:
    return [file.digest for file in subject.about]
