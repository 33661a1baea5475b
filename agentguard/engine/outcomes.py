"""Run one rule on one scope, and catch whatever stops it."""

from collections.abc import Sequence
from typing import NamedTuple

from agentguard.base.errors import DoesNotLoad, GitError, NotRun, Skip, UnreadableError, UsageError
from agentguard.base.model import HARD, UNREADABLE, Evidence, Finding, Rule
from agentguard.engine.declare import Check
from agentguard.engine.profiles import DEFAULT_RUNTIME
from agentguard.engine.project import Scope
from agentguard.git.blobs import NOT_FETCHED

_CORRECT_IT = "Correct the file, or list it under `exclude` in .agentguard.toml."
_FETCH_IT = "Add its folder with `git sparse-checkout add`, or get every file with `git fetch --refetch --no-filter`."


class Outcome(NamedTuple):
    """What a rule said, before the engine has judged it."""

    findings: Sequence[Finding] = ()
    evidence: Evidence = Evidence("")
    skip: Skip | None = None
    crash: str = ""
    unloaded: frozenset[str] = frozenset()  # the files that it passed over because they do not load


def outcomes_of(check: Check, scope: Scope) -> list[Outcome]:
    try:
        if check.claude_only and scope.runtime != DEFAULT_RUNTIME:
            raise Skip(f"the agent's runtime is {scope.runtime}, not Claude Code")
        subjects = list(check.each(scope))
        if not subjects:
            raise Skip("no " + check.each.__name__.strip("_").replace("_", " "))
    except Exception as error:
        return [_stopped(check.rule, error)]
    outcomes = [_outcome(check, subject) for subject in subjects]
    return outcomes if check.apart else [_combined(outcomes)]


def _outcome(check: Check, subject: object) -> Outcome:
    said: list[Finding | Evidence] = []
    ending = Outcome()
    try:
        said.extend(check.judge(subject))  # keeps what came before an exception
    except Exception as error:
        ending = _stopped(check.rule, error)
    findings = [item for item in said if isinstance(item, Finding)]
    evidence = next((item for item in said if isinstance(item, Evidence)), ending.evidence)
    return ending._replace(findings=[*findings, *ending.findings], evidence=evidence)


def _stopped(rule: Rule, error: Exception) -> Outcome:
    if isinstance(error, UsageError):
        raise error
    if isinstance(error, DoesNotLoad):
        return Outcome(skip=error, unloaded=frozenset([error.path]))
    if isinstance(error, Skip):
        return Outcome(skip=error)
    if isinstance(error, UnreadableError):
        if rule.severity < HARD:
            return Outcome(skip=NotRun(f"{error.at.path} cannot be read: {error.cause}"))
        remedy = _FETCH_IT if error.cause == NOT_FETCHED else _CORRECT_IT
        return Outcome([Finding(error.at, f"cannot be checked: {error.cause}", remedy, fault=UNREADABLE)])
    # Only the type is named, since an exception's text may quote a secret.
    return Outcome(crash=str(error) if isinstance(error, GitError) else f"the rule crashed with {type(error).__name__}")


def _combined(outcomes: Sequence[Outcome]) -> Outcome:
    skips = [outcome.skip for outcome in outcomes if outcome.skip]
    not_run = next((skip for skip in skips if isinstance(skip, NotRun)), None)
    return Outcome(
        [finding for outcome in outcomes for finding in outcome.findings],
        next((outcome.evidence for outcome in outcomes if outcome.evidence.message), Evidence("")),
        not_run or (skips[0] if len(skips) == len(outcomes) else None),
        next((outcome.crash for outcome in outcomes if outcome.crash), ""),
        frozenset(path for outcome in outcomes for path in outcome.unloaded),
    )
