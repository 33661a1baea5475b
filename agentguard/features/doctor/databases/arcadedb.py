"""ArcadeDB, through its HTTP API. Every request is a GET, on which the server refuses a statement that writes."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from agentguard.base.errors import NotRun
from agentguard.base.wording import listed
from agentguard.features.doctor import probes
from agentguard.features.doctor.databases.client import Access, RefusedError
from agentguard.features.doctor.databases.logins import Login
from agentguard.parse.nodes import shown

_LONGEST_REPLY = 4_000_000
_ANY = "*"
_RECORD_WRITES = frozenset(("createRecord", "updateRecord", "deleteRecord"))
_DATABASE_WRITES = {
    "updateSchema": "change the schema",
    "updateSecurity": "change the security settings",
    "updateDatabaseSettings": "change the database's settings",
}
_NOT_ARCADEDB = "does not answer as ArcadeDB does"

Group = Mapping[str, Any]


class ArcadeDB:
    noun = "type"

    def __init__(self, login: Login, seconds: float, root: Callable[[], Login]) -> None:
        if not (login.user and login.password):
            raise NotRun("ArcadeDB needs a user and password, which are read only from the URL in `url_env`")
        self._login = login
        self._seconds = seconds
        self._root = root

    def sign_in(self) -> None:
        databases = self._get(self._login, "databases", list)
        if self._login.database and self._login.database not in databases:
            raise RefusedError("has no such database, or none that this user may open")

    def tables(self) -> list[str]:
        return self._types(self._login)

    def _types(self, asker: Login) -> list[str]:
        if not self._login.database:
            raise NotRun("the URL names no database")
        query = quote("SELECT name FROM schema:types", "")
        rows = self._get(asker, f"query/{quote(self._login.database, '')}/sql/{query}", list)
        try:
            return sorted(str(row["name"]) for row in rows)
        except (KeyError, TypeError):
            raise RefusedError(_NOT_ARCADEDB) from None

    def has(self, tables: Sequence[str], name: str) -> bool:
        return name in tables

    def access(self) -> Access:
        if self._login.user == "root":
            return Access(["do anything, as root"])
        root = self._root()
        try:
            users, settings = self._get(root, "server/users", list), self._get(root, "server/groups", dict)
            types = self._types(root)  # the account's own list leaves out the types that it cannot read
        except RefusedError as refusal:
            raise RefusedError(f"{refusal}, when asked for the permissions with `admin_url_env`") from None
        try:
            return Access(self._writes(users, settings, types))
        except (KeyError, TypeError, AttributeError):
            raise NotRun("the server's users and groups have a form that is not known") from None

    def _writes(self, users: Sequence[Mapping[str, Any]], settings: Mapping[str, Any], types: list[str]) -> list[str]:
        """What is set for every database also holds for this one, unless it has its own."""
        scopes = (_ANY, self._login.database)
        memberships = {user["name"]: user["databases"] for user in users}[self._login.user]
        defined: dict[str, Group] = {}
        for scope in scopes:
            defined |= settings["databases"].get(scope, {}).get("groups", {})
        joined = memberships.get(self._login.database, memberships.get(_ANY, ()))
        groups = [defined[name] for name in joined if name in defined]
        default = defined.get(_ANY, {})
        changed = [name for name in types if _RECORD_WRITES & _rights_on(name, groups, default)]
        deciding = [group for group in groups if "access" in group] or [default]
        rights = {right for group in deciding for right in group.get("access", ())}
        writes = [f"change {listed(map(shown, changed))}"] if changed else []
        return writes + [words for right, words in _DATABASE_WRITES.items() if right in rights]

    def _get(self, login: Login, resource: str, kind: type) -> Any:
        address = login.address._replace(user=login.user, password=login.password, resource=f"/api/v1/{resource}")
        status, body = probes.get(address, self._seconds, _LONGEST_REPLY + 1)
        if status in (401, 403):
            raise RefusedError(_denial(body))
        if status != 200:
            raise RefusedError(f"answered HTTP {status}")
        if len(body) > _LONGEST_REPLY:
            raise NotRun(f"the reply is longer than the limit of {_LONGEST_REPLY:,} bytes")
        try:
            reply = json.loads(body)
        except (ValueError, RecursionError):
            raise RefusedError(_NOT_ARCADEDB) from None
        if not isinstance(reply, dict) or not isinstance(reply.get("result"), kind):
            raise RefusedError(_NOT_ARCADEDB)
        if reply.get("truncated"):
            raise NotRun("the server cut its reply short")
        return reply["result"]


def _denial(body: bytes) -> str:
    if b"Too many failed" in body:
        return "has locked this user out after failed attempts"
    if b"Only root" in body or b"not allowed" in body:
        return "denied this user permission"
    return "refused the user name or password"


def _rights_on(name: str, groups: Sequence[Group], default: Group) -> set[str]:
    """The account's groups add up. The default group counts only if none of them speaks of the type."""
    for candidates in (groups, [default]):
        listings = [group.get("types", {}) for group in candidates]
        entries = [types.get(name, types.get(_ANY)) for types in listings if name in types or _ANY in types]
        if entries:
            return {right for entry in entries for right in entry.get("access", ())}
    return set()
