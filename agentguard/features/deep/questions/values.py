"""What passes between the AI rules and the code that talks to the model."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentguard.base.errors import Skip
from agentguard.base.model import Severity
from agentguard.engine.project import Scope

DOCUMENT_BYTES = 120_000  # four of these fit in the smallest context window


class Document(NamedTuple):
    """A text for the model, not yet redacted. One without `paths` is a summary made here, not a file."""

    name: str  # from the agent's root, so that a moved agent keeps its verdicts
    content: str
    digest: str
    paths: tuple[str, ...] = ()  # where the file really is, then the symlink that led to it
    is_cut: bool = False


class Subject(NamedTuple):
    """The files that one verdict is about, and what else the model needs in order to judge them."""

    about: tuple[Document, ...]
    context: tuple[Document, ...] = ()

    @property
    def name(self) -> str:
        return self.about[0].name

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.about + self.context


class Question(NamedTuple):
    code: str
    id: str
    severity: Severity
    each: Callable[[Scope], Iterable[Subject | Skip]]  # a Skip stands for one subject that cannot be sent
    title: str
    why: str
    ask: str
    passes: str
    fails: str
    remedy: str
    omission: bool = False  # the fault can be that something is missing, which leaves nothing to quote
    claude_only: bool = False
    fault: str = ""  # with the quoted variable for {}, the fault as a static rule names it, so that it shows once


class Verdict(NamedTuple):
    passed: bool
    explanation: str
    confidence: float
    remedy: str = ""
    quote: str = ""
    document: str = ""  # the name of the one that holds the quote
    line: int = 0
    model: str = ""
    cached: bool = False


class Ask:
    """One question about one subject. `answer` is a verdict, or the reason why there is none."""

    def __init__(self, question: Question, root: str, subject: Subject) -> None:
        self.question = question
        self.root = root
        self.subject = subject
        self.answer: Verdict | Skip = Skip("needs --deep")
