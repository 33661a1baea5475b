"""What the database adapter asks of a client."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class RefusedError(Exception):
    """The server turned the request down. The text follows the address in a sentence, and quotes nothing of a reply."""


class Access(NamedTuple):
    """Each entry follows "the account can" in a sentence."""

    writes: Sequence[str] = ()
    doubts: Sequence[str] = ()  # ways to write that the catalog cannot rule out
    is_standby: bool = False


class Client(Protocol):
    noun: str  # what this database calls a table

    def sign_in(self) -> None: ...

    def tables(self) -> list[str]: ...

    def has(self, tables: Sequence[str], name: str) -> bool:
        """Whether a name from the manifest means one of the tables."""

    def access(self) -> Access: ...
