"""Frontends, backends and databases, as the service manifest declares them."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import HARD, INFO, SOFT, Evidence, Finding, Severity
from agentguard.engine.declare import Check, rule
from agentguard.engine.project import Scope, once
from agentguard.features.doctor import addresses, process
from agentguard.features.doctor.clone import Clone, clones
from agentguard.features.doctor.service_manifest import (
    ADDRESS_FIELDS,
    KINDS,
    Service,
    declared_address,
    openapi_faults,
    service_manifests,
)
from agentguard.parse.nodes import shown
from agentguard.secrets.typed_keys import shown_name

if TYPE_CHECKING:
    from agentguard.features.doctor.probes import Answer

_NEED_IT_RUNNING = ("health", "sign-in", "schema")  # these only warn for an optional service


class Declared(NamedTuple):
    clone: Clone
    service: Service


def declared_services(scope: Scope) -> list[Declared]:
    in_force = service_manifests(scope)[:1]
    services = [service for manifest in in_force for service in manifest.services]
    return [Declared(clone, service) for clone in clones(scope) for service in services]


def undeclared_kinds(scope: Scope) -> list[str]:
    """None under a broken manifest, which may well declare them."""
    if any(manifest.faults for manifest in service_manifests(scope)[:1]):
        return []
    declared = {subject.service.kind for subject in declared_services(scope)}
    return [kind for kind in KINDS if kind not in declared]


def expand(checks: Sequence[Check], clone: Clone) -> Iterator[Check]:
    """Put a check `kind.name.aspect` for each aspect that a service declares in place of the general ones."""
    for subject in declared_services(clone.scope):
        service = subject.service
        for check in checks:
            aspect = check.rule.id.rpartition(".")[2]
            if check.each is declared_services and _declares(service, aspect):
                severity = SOFT if aspect in _NEED_IT_RUNNING and not service.required else check.rule.severity
                yield _about(subject, _naming(service, check), f"{service.kind}.{service.name}.{aspect}", severity)
    for check in checks:
        if check.each is undeclared_kinds:
            yield from (_about(kind, check, f"{kind}.services", INFO) for kind in undeclared_kinds(clone.scope))
        elif check.each is not declared_services:
            yield check


def address_of(service: Service) -> addresses.Address | None:
    """Raises ValueError if the variable holds no URL."""
    url = os.environ.get(service.text("url_env"))
    return addresses.from_url(url) if url else declared_address(service.node)


def readiness(clone: Clone, address: addresses.Address) -> "Answer":
    from agentguard.features.doctor import probes  # ssl and http are slow to import

    answers = _answers(clone.scope)
    if address not in answers:
        answers[address] = probes.ask(address, clone.options.probe_seconds)
    return answers[address]


@once
def _answers(_: Scope) -> dict[addresses.Address, "Answer"]:
    return {}


def _declares(service: Service, aspect: str) -> bool:
    if aspect == "health":
        return any(map(service.text, ADDRESS_FIELDS))
    if aspect not in ("sign-in", "schema", "read-only"):
        return bool(service.text(aspect))
    if service.kind != "database":
        return False
    if aspect == "read-only":
        return service.node["read_only"].value is True
    return _names_an_account(service) or (aspect == "schema" and bool(service.node["tables"].items))


def _names_an_account(service: Service) -> bool:
    """A bare host and port asks only whether the server is ready."""
    try:
        address = address_of(service)
    except ValueError:
        return False
    if address is None or address.protocol not in addresses.CATALOG_PROTOCOLS:
        return False
    return address.has_credentials


def _naming(service: Service, check: Check) -> Check:
    """Most formats show a finding without its check's id, which alone would say which service it is about."""

    def judge(subject: Declared) -> Iterator[Finding | Evidence]:
        for said in check.judge(subject):
            named = f"service {service.name}: {said.message}"
            yield said._replace(message=named) if isinstance(said, Finding) else said

    return check._replace(judge=judge)


def _about(subject: object, check: Check, dotted_id: str, severity: Severity) -> Check:
    return check._replace(rule=check.rule._replace(id=dotted_id, severity=severity), each=lambda _: [subject])


@rule("DR-100", "service.kind.declared", INFO, each=undeclared_kinds)
def kind_is_declared(kind: str) -> Iterator[Finding]:
    """The manifest declares a service of this kind.

    The doctor never guesses at services, so without one there is nothing to check.

    Remedy: Declare the service in agentarmy.services.json.
    """
    raise Skip(f"no {kind} service to check")


@rule("DR-101", "service.name.path", HARD, each=declared_services)
def folder_exists(subject: Declared) -> Iterator[Finding | Evidence]:
    """The service's folder is in this clone.

    Its commands run there.

    Remedy: Correct `path`, which starts at the top of the repository, or fetch the folder.
    """
    folder = shown(subject.service.folder or ".")
    if _folder(subject):
        yield Evidence(f"{folder} exists")
    else:
        yield Finding(subject.service.node["path"].at, f"{folder} is not a folder inside the repository")


@rule("DR-102", "service.name.openapi", SOFT, each=declared_services)
def contract_is_there(subject: Declared) -> Iterator[Finding | Evidence]:
    """The service's OpenAPI contract is in this clone, and parses.

    Clients and tests are generated from it.

    Remedy: Correct `openapi`, which starts at the service's folder, or generate or repair the file.
    """
    clone, service = subject
    _existing_folder(subject)
    try:
        text = clone.text(service.contract)
    except UnreadableError as error:
        yield Finding(error.at, f"the contract cannot be read: {error.cause}", fault="contract")
        return
    if text is None:
        yield Finding(service.node["openapi"].at, f"{shown(service.contract)} does not exist")
    else:
        faults = list(openapi_faults(text))
        yield from faults
        if not faults:
            yield Evidence(f"{shown(service.contract)} parses")


@rule("DR-103", "service.name.build", HARD, each=declared_services)
def builds(subject: Declared) -> Iterator[Finding | Evidence]:
    """The service's build command succeeds.

    It runs only with --run, in the service's folder and with a time limit.

    Remedy: Run the command in the service's folder to see its output.
    """
    return _command(subject, "build")


@rule("DR-104", "service.name.test", HARD, each=declared_services)
def passes_tests(subject: Declared) -> Iterator[Finding | Evidence]:
    """The service's test command succeeds.

    It runs only with --run, in the service's folder and with a time limit.

    Remedy: Run the command in the service's folder to see its output.
    """
    return _command(subject, "test")


@rule("DR-105", "service.name.health", HARD, each=declared_services)
def is_up(subject: Declared) -> Iterator[Finding | Evidence]:
    """The service is up and ready.

    It is asked only with --live. A required service that is down fails, and an optional one warns.

    Remedy: Start the service, or correct its address.
    """
    clone, service = subject
    at, variable = service.address_at, shown_name(service.text("url_env"))
    if not clone.options.live:
        if not (service.required and clone.options.strict):
            raise Skip("needs --live")
        yield Finding(at, "it is required, and was not contacted", "Add --live, or leave out --strict.")
        return
    try:
        address = address_of(service)
    except ValueError as error:
        yield Finding(at, f"the URL in {variable} {error}", f"Correct {variable}.")
        return
    if address is None:
        yield Finding(at, f"{variable} is not set", f"Export {variable} with the service's URL.")
        return
    answer = readiness(clone, address)
    facts: dict[str, object] = {"address": str(address)}
    facts |= {"http_status": answer.http_status} if answer.http_status else {}
    facts |= {"redactions": ["url-credentials"]} if address.has_credentials else {}
    message = f"{address} {answer.state}"
    yield Evidence(message, facts)
    if answer.http_status // 100 == 3:
        yield Finding(at, message, "Give the URL that it redirects to.", severity=SOFT)
    elif not answer.ready:
        yield Finding(at, message)


def _folder(subject: Declared) -> str | None:
    place = subject.clone.place(subject.service.folder)
    return place if place and os.path.isdir(place) else None


def _existing_folder(subject: Declared) -> str:
    if folder := _folder(subject):
        return folder
    raise Skip("the service's folder is missing")


def _command(subject: Declared, field: str) -> Iterator[Finding | Evidence]:
    """A message leaves out the command, which may hold a password."""
    clone, service = subject
    if not clone.options.run:
        raise Skip("needs --run")
    at, seconds = service.node[field].at, clone.options.command_seconds
    try:
        code = process.exit_code(service.text(field), _existing_folder(subject), seconds)
    except TimeoutError:
        remedy = "Allow it longer with --timeout-ms, or find out why it hangs."
        yield Finding(at, f"the {field} command timed out after {seconds:g} s, and was stopped", remedy)
        return
    ending = f"was ended by signal {-code}" if code < 0 else f"exited with {code}"
    message = f"the {field} command {ending}" + (" (program not found)" if code == 127 else "")
    yield Evidence(message, {"exit_code": code})
    if code:
        yield Finding(at, message)
