"""The step that fetches verdicts for the AI rules, which cannot reach the cache or the network themselves."""

import argparse
import os
import sys
from collections.abc import Sequence

from agentguard.base.errors import NotRun, Skip, UsageError
from agentguard.base.wording import counted, listed
from agentguard.cli.deep_options import COMMIT_DEADLINE, DEADLINE, DEFAULT_MODEL
from agentguard.engine.project import Project
from agentguard.features.deep.questions import QUESTIONS, answers
from agentguard.features.deep.questions.values import Question
from agentguard.secrets.redaction import redact


def fetch(project: Project, codes: Sequence[str], args: argparse.Namespace) -> list[str]:
    """Leave the verdicts with the project, and give the notes for its report."""
    questions, folder = [QUESTIONS[code] for code in codes], _cache_folder()
    if not args.deep and not os.path.isdir(folder):
        return []
    try:
        notes = _fetch(project, questions, folder, args)
    except UsageError:
        raise
    except Exception as error:  # a fault here must neither block a commit nor hide the static results
        reason = f"the AI checks crashed with {type(error).__name__}"
        answers.abandon(project, questions, NotRun(reason) if args.deep else Skip(reason))
        notes = [f"--deep could not run {listed(codes, 4)}: {reason}."] if args.deep else []
    return [redact(note, project.config.secrets_patterns) for note in notes]


def _fetch(project: Project, questions: Sequence[Question], folder: str, args: argparse.Namespace) -> list[str]:
    from agentguard.features.deep import cache, run, usage

    if not args.deep:
        return run.recall(project, questions, cache.Cache(folder), args.model)
    settings = run.Settings(
        args.model or DEFAULT_MODEL,
        args.deadline or (COMMIT_DEADLINE if project.change else DEADLINE),
        args.token_budget or project.config.deep_token_budget,
        args.refresh,
        args.dry_run,
        _show_progress,
    )
    spent = args.deep_memo.setdefault("usage", usage.Usage())
    return run.consult(project, questions, cache.Cache(folder), settings, spent)


def _cache_folder() -> str:
    """A relative XDG_CACHE_HOME is void by its specification, and would lead into the work tree."""
    home = os.path.expanduser("~")
    own = {"win32": os.environ.get("LOCALAPPDATA", ""), "darwin": os.path.join(home, "Library", "Caches")}
    choices = (os.environ.get("XDG_CACHE_HOME", ""), own.get(sys.platform, ""))
    return os.path.join(next(filter(os.path.isabs, choices), os.path.join(home, ".cache")), "agentguard", "verdicts")


def _show_progress(done: int, total: int) -> None:
    """A terminal gets one line that counts up, and a log gets every tenth step and the last."""
    line = f"agentguard: asking the model, {done} of {counted(total, 'request')} done"
    if sys.stderr.isatty():
        print(f"\r{line}", end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif done % 10 == 0 or done == total:
        print(line, file=sys.stderr, flush=True)
