"""PostgreSQL, through pg8000. Unlike libpq, it looks in no file or variable for a password of its own."""

import os
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any

from agentguard.base.errors import NotRun
from agentguard.base.wording import listed
from agentguard.features.doctor.databases.client import Access, RefusedError
from agentguard.features.doctor.databases.logins import Login
from agentguard.parse.nodes import shown

try:
    from pg8000 import native
except ImportError:
    raise NotRun("needs the driver; in a clone of agentguard, run: pip install '.[postgres]'") from None

_WRONG_PASSWORD = "28P01"
_REFUSALS = {
    _WRONG_PASSWORD: "refused the user name or password",
    "28000": "does not let this user in from here",
    "3D000": "has no such database",
    "42501": "denied this user permission",
    "53300": "has no free connection for this user",
    "57014": "did not finish the query in time",
}
_DRIVER_FAULTS = {
    "Server refuses SSL": "offers no TLS, which is required",
    "Authentication method": "asks for a way to sign in that the driver lacks",
}

_OWN_OBJECTS = """
WITH schemas AS (
    SELECT oid, nspname, nspowner FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
), relations AS (
    SELECT c.oid, relkind, relowner, relnamespace, nspname || '.' || relname AS name
    FROM pg_class c JOIN schemas s ON s.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'f', 'v', 'm', 'S')
)"""
_TABLES = f"{_OWN_OBJECTS} SELECT name FROM relations WHERE relkind <> 'S' ORDER BY 1"

# `roles` are those that the account can act as, if need be after SET ROLE. An owner can grant itself anything.
_WAYS_TO_WRITE = f"""{_OWN_OBJECTS}, roles AS (
    SELECT oid, rolname, rolsuper, rolcreaterole, rolcreatedb FROM pg_roles
    WHERE pg_has_role(session_user, oid, 'USAGE') OR pg_has_role(session_user, oid,
        CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END)
), reachable AS (
    SELECT t.*, r.oid AS role FROM relations t, roles r WHERE has_schema_privilege(r.oid, relnamespace, 'USAGE')
)
SELECT 'superuser', '' FROM roles WHERE rolsuper
UNION SELECT 'roles', '' FROM roles WHERE rolcreaterole
UNION SELECT 'databases', '' FROM roles WHERE rolcreatedb
UNION SELECT 'server', '' FROM roles WHERE rolname IN ('pg_write_server_files', 'pg_execute_server_program')
UNION SELECT 'database', '' FROM roles r, pg_database d
    WHERE datname = current_database() AND (datdba = r.oid OR has_database_privilege(r.oid, d.oid, 'CREATE'))
UNION SELECT 'schema', nspname::text FROM schemas s, roles r
    WHERE nspowner = r.oid OR has_schema_privilege(r.oid, s.oid, 'CREATE')
UNION SELECT 'table', name FROM reachable WHERE relowner = role OR CASE
    WHEN relkind = 'S' THEN has_sequence_privilege(role, oid, 'USAGE, UPDATE')
    WHEN has_table_privilege(role, oid, 'DELETE, TRUNCATE, TRIGGER')
        OR has_any_column_privilege(role, oid, 'INSERT, UPDATE')
    THEN relkind IN ('r', 'p') OR pg_relation_is_updatable(oid, true) <> 0 END
UNION SELECT 'function', nspname || '.' || proname FROM pg_proc p JOIN schemas s ON s.oid = pronamespace, roles r
    WHERE prosecdef AND provolatile = 'v' AND prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
    AND has_schema_privilege(r.oid, s.oid, 'USAGE') AND has_function_privilege(r.oid, p.oid, 'EXECUTE')
ORDER BY 1, 2
"""
_WRITES = {
    "table": "change {}",
    "schema": "create tables in {}",
    "database": "create schemas",
    "databases": "create databases",
    "roles": "create and grant roles",
    "server": "write files or run programs on the server",
}


class PostgreSQL:
    noun = "table"

    def __init__(self, login: Login, seconds: float) -> None:
        if not login.user:
            raise NotRun("the address names no user")
        self._login = login
        self._seconds = seconds

    def sign_in(self) -> None:
        with self._reading():
            pass

    def tables(self) -> list[str]:
        with self._reading() as connection:
            return [name for (name,) in connection.run(_TABLES)]

    def has(self, tables: Sequence[str], name: str) -> bool:
        """A name without a schema may be in any. As in SQL, capitals also match a name that has none."""
        spellings = {name, name.lower()}
        return any(table in spellings or table.partition(".")[2] in spellings for table in tables)

    def access(self) -> Access:
        with self._reading() as connection:
            if connection.run("SELECT pg_is_in_recovery()")[0][0]:
                return Access(is_standby=True)
            rows = connection.run(_WAYS_TO_WRITE)
        found = {way: listed(shown(name) for _, name in group) for way, group in groupby(rows, lambda row: row[0])}
        if "superuser" in found:
            return Access(["do anything, as a superuser"])
        writes = [words.format(found[way]) for way, words in _WRITES.items() if way in found]
        doubts = [f"run {found['function']} with the owner's rights"] if "function" in found else []
        return Access(writes, doubts)

    @contextmanager
    def _reading(self) -> Iterator[Any]:
        """A read-only transaction that is never committed, in which a name can only mean the catalog's own object."""
        login, connection = self._login, None
        try:
            connection = native.Connection(
                login.user,
                host=login.address.host,
                port=login.address.port,
                database=login.database or None,
                password=login.password,
                ssl_context=_tls(login),
                timeout=self._seconds,
                application_name="agentguard-doctor",
            )
            connection.run(
                "START TRANSACTION READ ONLY; SET LOCAL search_path = pg_catalog; "
                f"SET LOCAL statement_timeout = {max(1, round(self._seconds * 1000))}"
            )
            yield connection
        except ssl.SSLError:
            raise  # a certificate's fault is a ValueError too
        except (native.Error, ValueError, KeyError) as error:
            raise self._refusal(error) from None
        finally:
            if connection:
                with suppress(native.Error, OSError):
                    connection.close()

    def _refusal(self, error: Exception) -> Exception:
        if isinstance(error.__cause__, OSError):
            return error.__cause__
        detail = error.args[0] if error.args else ""
        if not isinstance(detail, dict):
            known = (state for sign, state in _DRIVER_FAULTS.items() if str(detail).startswith(sign))
            return RefusedError(next(known, "broke off the conversation"))
        code = str(detail.get("C"))
        if code == _WRONG_PASSWORD and not self._login.password:
            return NotRun("the server asks for a password, which is read only from the URL in `url_env`")
        return RefusedError(_REFUSALS.get(code, f"answered with error {code[:5]}"))


def _tls(login: Login) -> ssl.SSLContext | bool | None:
    """What libpq's `sslmode` means. None makes the driver use TLS if the server offers it."""
    options = login.options
    mode = options.get("sslmode") or options.get("ssl") or os.environ.get("PGSSLMODE") or "prefer"
    if mode in ("disable", "false"):
        return False
    if mode in ("allow", "prefer") and "sslcert" not in options:
        return None
    authority = options.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    try:
        context = ssl.create_default_context(cafile=None if authority == "system" else authority)
        if "sslcert" in options:
            context.load_cert_chain(options["sslcert"], options.get("sslkey"), options.get("sslpassword", ""))
    except OSError:
        raise NotRun("the file in sslrootcert, sslcert or sslkey does not load") from None
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 turns it on, and libpq does not
    # A mode that is not known gets the strictest meaning.
    if mode in ("allow", "prefer", "require", "no-verify", "verify-ca"):
        context.check_hostname = False
        if mode != "verify-ca" and not authority:
            context.verify_mode = ssl.CERT_NONE
    return context
