"""The AI checks of one command. Rules reach neither the cache nor the network, so their verdicts are fetched first."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from agentguard.base.errors import NotRun, Skip, UsageError
from agentguard.base.wording import listed
from agentguard.engine.project import Project
from agentguard.features.deep.options import COMMIT_DEADLINE, DEADLINE, Options
from agentguard.features.deep.usage import Usage
from agentguard.secrets.redaction import redact

if TYPE_CHECKING:
    from agentguard.features.deep.questions.answers import Ledger


class Session:
    """All of a command's targets share its budget and deadline. `progress` gets the requests done, and in all."""

    def __init__(self, options: Options, progress: Callable[[int, int], None]) -> None:
        self._options = options
        self._progress = progress
        self._usage = Usage()

    def provide_verdicts(self, project: Project, codes: Sequence[str]) -> list[str]:
        """Give the project the verdicts for those of these rules that ask a model. Returns notes for its report."""
        if not self._options.deep and not os.path.isdir(_cache_folder()):
            return []
        from agentguard.features.deep.findings import schedule_fit
        from agentguard.features.deep.questions import QUESTIONS, answers
        from agentguard.features.trinity.schedules import SCHEDULE_FIT

        if not (questions := [QUESTIONS[code] for code in codes if code in QUESTIONS]):
            return []
        try:
            ledger = answers.prepare(project, questions)
            notes = self._answer(project, ledger)
        except UsageError:
            raise
        except Exception as error:  # a fault here must neither block a commit nor hide the static results
            reason = f"the AI checks crashed with {type(error).__name__}"
            ledger = answers.abandoned(project, questions, NotRun(reason) if self._options.deep else Skip(reason))
            asked = [question.code for question in questions]
            notes = [f"--deep could not run {listed(asked, 4)}: {reason}."] if self._options.deep else []
        project.provide(answers.LEDGER, ledger)
        project.provide(SCHEDULE_FIT, schedule_fit)
        return [redact(note, project.config.secrets_patterns) for note in notes]

    def _answer(self, project: Project, ledger: "Ledger") -> list[str]:
        from agentguard.features.deep import providers, run
        from agentguard.features.deep.cache import Cache

        options, cache = self._options, Cache(_cache_folder())
        if not options.deep:
            return run.recall(ledger, cache, options.model)
        provider = providers.chosen(options.provider)
        settings = run.Settings(
            provider,
            options.model or provider.default_model,
            options.deadline or (COMMIT_DEADLINE if project.change else DEADLINE),
            options.token_budget or project.config.deep_token_budget,
            options.refresh,
            options.dry_run,
            self._progress,
        )
        return run.consult(project, ledger, cache, settings, self._usage)


def _cache_folder() -> str:
    """A relative XDG_CACHE_HOME is void by its specification, and would lead into the work tree."""
    home = os.path.expanduser("~")
    own = {"win32": os.environ.get("LOCALAPPDATA", ""), "darwin": os.path.join(home, "Library", "Caches")}
    choices = (os.environ.get("XDG_CACHE_HOME", ""), own.get(sys.platform, ""))
    return os.path.join(next(filter(os.path.isabs, choices), os.path.join(home, ".cache")), "agentguard", "verdicts")
