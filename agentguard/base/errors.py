"""The ways in which work stops early."""

from agentguard.base.model import Location


class UsageError(Exception):
    """Bad arguments, config or environment: one line on stderr, and exit 2."""


class GitError(Exception):
    """A git call failed, so the guard could not do its job."""


class Skip(Exception):  # noqa: N818
    """A rule does not apply. The text is the reason, and reaches the report."""


class NotRun(Skip):
    """A rule applies but could not run. It is a skip, and an error under --strict."""


class DoesNotLoad(Skip):
    """A rule applies, but needs a file that does not load. Another rule reports that file."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(reason)
        self.path = path


class UnreadableError(Exception):
    """A reader could not make sense of a file. The cause never quotes the file, which may hold a secret."""

    def __init__(self, at: Location, cause: str) -> None:
        super().__init__(at, cause)
        self.at = at
        self.cause = cause
