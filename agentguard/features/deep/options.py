"""What the command line asks of the AI checks. A repository's config can set none of it but the budget."""

from typing import NamedTuple

DEFAULT_MODEL = "claude-haiku-5-5"
PROVIDER_NAMES = ("anthropic", "bedrock", "vertex")
DEADLINE, COMMIT_DEADLINE = 180, 45


class Options(NamedTuple):
    deep: bool = False  # ask the model; otherwise only cached verdicts are shown
    model: str = ""
    provider: str = ""
    refresh: bool = False
    dry_run: bool = False
    token_budget: int | None = None
    deadline: int | None = None
