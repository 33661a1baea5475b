"""How a rule is declared."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from agentguard.base.docstrings import docstring
from agentguard.base.model import Evidence, Finding, Rule, Severity
from agentguard.engine.project import Scope

Subject = TypeVar("Subject")
Judge = Callable[[Subject], Iterable[Finding | Evidence]]


class Check(NamedTuple):
    rule: Rule
    each: Callable[[Scope], Iterable[Any]]
    judge: Judge[Any]
    claude_only: bool = False
    standing: bool = False
    apart: bool = False
    knows_history: bool = False


DECLARED: dict[str, Check] = {}


def rule(
    code: str,
    dotted_id: str,
    severity: Severity,
    *,
    each: Callable[[Scope], Iterable[Subject]],
    claude_only: bool = False,
    standing: bool = False,
    apart: bool = False,
    knows_history: bool = False,
) -> Callable[[Judge[Subject]], Judge[Subject]]:
    """Declare a rule. Its docstring is a title, then why it matters, then a last paragraph that starts `Remedy:`.

    `each` gives the subjects. With none, the rule skips, and the function's name is the reason: "no schedules".
    `claude_only` skips agents with another runtime. `standing` reports in a commit whichever files are staged.
    `apart` gives each subject a result of its own. `knows_history` is for a rule that decides by itself what a commit
    hears of old faults in the files that it changes; for any other rule, the engine drops what a parent had.
    """

    def declare(judge: Judge[Subject]) -> Judge[Subject]:
        title, *body = (" ".join(paragraph.split()) for paragraph in (docstring(judge) or code).split("\n\n"))
        remedy = body.pop().removeprefix("Remedy: ") if body and body[-1].startswith("Remedy: ") else ""
        described = Rule(code, dotted_id, severity, title.removesuffix("."), "\n\n".join(body), remedy)
        register(Check(described, each, judge, claude_only, standing, apart, knows_history))
        return judge

    return declare


def register(check: Check) -> None:
    if check.rule.code in DECLARED:
        raise ValueError(f"{check.rule.code} is declared twice")
    DECLARED[check.rule.code] = check


def scopes(scope: Scope) -> list[Scope]:
    """The subject of a rule that holds in any repository."""
    return [scope]
