"""What passes between the AI rules and the code that talks to the model."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentguard.base.errors import Skip
from agentguard.base.model import Severity
from agentguard.engine.project import Scope

DOCUMENT_BYTES = 120_000  # four of these fit in the smallest context window


class Document(NamedTuple):
    """A text for the model, not yet redacted: a file, one part of a file, or a summary, which has no `paths`."""

    file: str  # from the agent's root, so that a moved agent keeps its verdicts
    content: str
    digest: str
    paths: tuple[str, ...] = ()  # where the file really is, then the symlink that led to it
    is_cut: bool = False
    source: str = ""  # the whole file, in which quotes are placed
    part: str = ""
    first_line: int = 0  # of the part

    @property
    def name(self) -> str:
        return f"{self.file}#{self.part}" if self.part else self.file


class Subject(NamedTuple):
    """The documents that one answer is about, and what else the model needs in order to judge them."""

    about: tuple[Document, ...]
    context: tuple[Document, ...] = ()
    sent_with: str = ""  # the file whose request it joins, so that this file is sent once; default: its own

    @property
    def name(self) -> str:
        return self.about[0].file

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


class Answer(NamedTuple):
    """One passing verdict, or a failing one for each place."""

    verdicts: tuple[Verdict, ...]
    model: str
    cached: bool = False

    @property
    def passed(self) -> bool:
        return self.verdicts[0].passed


class Ask:
    """One question about one subject. `answer` is the model's, or the reason why there is none."""

    def __init__(self, question: Question, root: str, subject: Subject, earlier: tuple[Subject, ...] = ()) -> None:
        self.question = question
        self.root = root
        self.subject = subject
        self.earlier = earlier  # in a commit, the subject as each parent has it
        self.answer: Answer | Skip = Skip("needs --deep")
        self.old_verdicts: frozenset[Verdict] = frozenset()  # about what the commit leaves as it was
