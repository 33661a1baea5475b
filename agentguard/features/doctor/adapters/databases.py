"""Sign in to a declared database and read its catalog."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

from agentguard.base.errors import NotRun, Skip
from agentguard.base.model import HARD, SOFT, Evidence, Finding
from agentguard.base.wording import counted, listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.doctor.adapters.services import Declared, address_of, declared_services, readiness
from agentguard.features.doctor.addresses import CATALOG_PROTOCOLS
from agentguard.features.doctor.databases import logins
from agentguard.features.doctor.databases.client import Client, RefusedError
from agentguard.features.doctor.databases.logins import Login
from agentguard.parse.nodes import shown
from agentguard.secrets.typed_keys import shown_name

_MOST_NAMES = 200

Value = TypeVar("Value")


class _Session(NamedTuple):
    login: Login
    client: Client
    refusal: str  # why signing in failed, if it did


@rule("DR-106", "service.name.sign-in", HARD, each=declared_services)
def accepts_the_account(subject: Declared) -> Iterator[Finding | Evidence]:
    """The database accepts the account in its URL.

    A server that is ready may still refuse the password. It is tried once, only with --live.

    Remedy: Correct the user, password or database in the URL.
    """
    login, _, refusal = _session(subject)
    facts: dict[str, object] = {"address": str(login.address), "database": login.database}
    facts |= {"redactions": ["url-credentials"]} if login.address.has_credentials else {}
    message = f"{login.address} {refusal or 'accepts the account'}"
    yield Evidence(message, facts)
    if refusal:
        yield Finding(subject.service.address_at, message)


@rule("DR-107", "service.name.schema", HARD, each=declared_services)
def has_its_tables(subject: Declared) -> Iterator[Finding | Evidence]:
    """The database has the tables or types that the manifest expects.

    Their names come from the catalog. No row is read.

    Remedy: Run the migrations, or correct `tables`.
    """
    client = _signed_in(subject)
    tables = _read(subject, client.tables)
    absent = [node for node in subject.service.node["tables"].items if not client.has(tables, node.text.strip())]
    summary = counted(len(tables), client.noun)
    if absent:
        summary += f", but not {listed(node.shown for node in absent)}"
    elif tables:
        summary += f": {listed(map(shown, tables))}"
    facts = {"count": len(tables), "names": tables[:_MOST_NAMES], "absent": [node.text for node in absent]}
    yield Evidence(summary, facts)
    for node in absent:
        yield Finding(node.at, f"the database has no {client.noun} {node.shown}")


@rule("DR-108", "service.name.read-only", HARD, each=declared_services)
def cannot_write(subject: Declared) -> Iterator[Finding | Evidence]:
    """The account of a service that is declared read-only cannot write.

    The catalog says what it may do. No write is tried.

    Remedy: Revoke these rights, or put an account that can only read in the URL.
    """
    access, at = _read(subject, _signed_in(subject).access), subject.service.node["read_only"].at
    if access.writes:
        yield Finding(at, f"it is declared read-only, but the account can {'; '.join(access.writes)}")
    for doubt in access.doubts:
        remedy = "Revoke EXECUTE, from PUBLIC too, or declare a function that only reads as STABLE."
        yield Finding(at, f"the account can {doubt}, which may write", remedy, severity=SOFT)
    if not (access.writes or access.doubts):
        yield Evidence("the server is a standby, which takes no writes" if access.is_standby else "it cannot write")


@once
def _sessions(_: Scope) -> dict[str, _Session | NotRun]:
    """Kept by service, since a few wrong passwords can lock an account."""
    return {}


def _session(subject: Declared) -> _Session:
    if not subject.clone.options.live:
        raise Skip("needs --live")
    sessions, name = _sessions(subject.clone.scope), subject.service.name
    if name not in sessions:
        try:
            sessions[name] = _sign_in(subject)
        except NotRun as reason:
            sessions[name] = reason
    session = sessions[name]
    if isinstance(session, NotRun):
        raise session
    return session


def _sign_in(subject: Declared) -> _Session:
    service, address = subject.service, None
    with suppress(ValueError):  # the health check reports it
        address = address_of(service)
    if address is None:
        raise NotRun("the database's address is not known")
    if address.protocol not in CATALOG_PROTOCOLS:
        raise NotRun("only PostgreSQL and ArcadeDB can be signed in to")
    if not (answer := readiness(subject.clone, address)).ready:
        raise NotRun(f"{address} {answer.state}")
    url = os.environ.get(service.text("url_env"))
    login = logins.from_variable(url) if url else logins.from_manifest(address, service.text("url"))
    client = _client(subject, login)
    try:
        _in_time(subject, client.sign_in)
    except RefusedError as refusal:
        return _Session(login, client, str(refusal))
    return _Session(login, client, "")


def _client(subject: Declared, login: Login) -> Client:
    seconds = subject.clone.options.probe_seconds
    if login.address.protocol == "postgresql":
        from agentguard.features.doctor.databases.postgresql import PostgreSQL

        return PostgreSQL(login, seconds)
    from agentguard.features.doctor.databases.arcadedb import ArcadeDB

    return ArcadeDB(login, seconds, lambda: _admin(subject, login))


def _admin(subject: Declared, account: Login) -> Login:
    variable = subject.service.text("admin_url_env")
    if not variable:
        raise NotRun("ArcadeDB shows permissions only to root; name a variable with root's URL in `admin_url_env`")
    if not (url := os.environ.get(variable)):
        raise NotRun(f"{shown_name(variable)} is not set")
    try:
        admin = logins.from_variable(url)
    except ValueError as error:
        raise NotRun(f"the URL in {shown_name(variable)} {error}") from None
    if str(admin.address) != str(account.address):
        raise NotRun(f"{shown_name(variable)} is for {admin.address}, so its password was not sent")
    return admin


def _signed_in(subject: Declared) -> Client:
    session = _session(subject)
    if session.refusal:
        raise NotRun(f"not signed in: the server {session.refusal}")
    return session.client


def _read(subject: Declared, question: Callable[[], Value]) -> Value:
    try:
        return _in_time(subject, question)
    except RefusedError as refusal:
        raise NotRun(f"the catalog was not read: the server {refusal}") from None


def _in_time(subject: Declared, work: Callable[[], Value]) -> Value:
    from agentguard.features.doctor import probes  # ssl and http are slow to import

    seconds = subject.clone.options.probe_seconds
    try:
        return probes.within(seconds, work)
    except probes.NETWORK_ERRORS as error:
        raise RefusedError(probes.failure(error, seconds)) from None
