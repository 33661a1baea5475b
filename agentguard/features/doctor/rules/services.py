"""The service manifest that `agentguard doctor` reads. Nothing in it is run or fetched here."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import Skip
from agentguard.base.model import HARD, SOFT, Finding, Location
from agentguard.base.wording import listed, suggestion
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.doctor.service_manifest import (
    FIELDS,
    KINDS,
    MANIFESTS,
    Manifest,
    Service,
    openapi_faults,
    service_manifests,
)
from agentguard.git.snapshot import SUBMODULE
from agentguard.parse.nodes import shown
from agentguard.parse.text import read_text


def services(scope: Scope) -> list[tuple[Scope, Service]]:
    return [(scope, service) for manifest in service_manifests(scope) for service in manifest.services]


def service_manifest(scope: Scope) -> list[Scope]:
    return [scope] if service_manifests(scope) else []


@rule("SV-001", "contracts.services.shape", HARD, each=service_manifests)
def manifest_is_sound(manifest: Manifest) -> Iterator[Finding]:
    """The service manifest is well formed.

    `agentguard doctor` cannot check a service whose entry in agentarmy.services.json or .agent/services.json has no
    name or kind, repeats a name, holds a value of the wrong type or points outside the repository.

    Remedy: Correct the entry; each service needs a `name` of its own and a `kind`.
    """
    yield from manifest.faults


@rule("SV-002", "contracts.services.fields", SOFT, each=service_manifests)
def fields_are_known(manifest: Manifest) -> Iterator[Finding]:
    """The service manifest has no misspelt field or kind.

    A misspelt field is ignored, so its check never runs. Fields that resemble no known one are left to other tools.

    Remedy: Correct the spelling.
    """
    for entry in manifest.entries:
        for name, node in entry.fields.items():
            if name not in FIELDS and (meant := _misspelt(name)):
                yield Finding(node.at, f"the field {shown(name)} is ignored; did you mean {meant}?")
    for service in manifest.services:
        if service.kind not in KINDS:
            hint = suggestion(service.kind, KINDS) or f"; the kinds are {listed(KINDS)}"
            yield Finding(service.node["kind"].at, f"service {service.name} has an unknown kind{hint}")


@rule("SV-003", "contracts.services.path", HARD, each=services)
def folder_exists(subject: tuple[Scope, Service]) -> Iterator[Finding]:
    """Each declared service's folder exists.

    Its commands run there. An optional service only gets a warning, and a folder that git ignores is not judged.

    Remedy: Correct `path`, which starts at the top of the repository, or add the folder.
    """
    scope, service = subject
    if service.folder and not scope.files.is_folder(service.folder) and not _out_of_sight(scope, service.folder, True):
        message = f"service {service.name}: the folder {shown(service.folder)} does not exist"
        yield Finding(service.node["path"].at, message, severity=HARD if service.required else SOFT)


@rule("SV-004", "contracts.services.openapi", SOFT, each=services)
def contract_parses(subject: tuple[Scope, Service]) -> Iterator[Finding]:
    """Each declared OpenAPI contract exists and parses.

    Clients and tests are generated from it. A contract that git ignores is not judged.

    Remedy: Correct `openapi`, which starts at the service's folder, or repair the file.
    """
    scope, service = subject
    if not service.contract or (service.folder and not scope.files.is_folder(service.folder)):
        raise Skip("no service has both its folder and a contract")
    if text := read_text(scope.files, service.contract):
        for fault in openapi_faults(text):  # reported in the manifest, which is the staged file
            message = f"service {service.name}: {fault.message}"
            yield Finding(service.node["openapi"].at, f"{message} ({fault.at})", identity=message)
    elif not _out_of_sight(scope, service.contract, False):
        message = f"service {service.name}: the contract {shown(service.contract)} does not exist"
        yield Finding(service.node["openapi"].at, message, missing=service.contract)


@rule("SV-005", "contracts.services.single", SOFT, each=service_manifest)
def one_manifest(scope: Scope) -> Iterator[Finding]:
    """There is only one service manifest.

    When both files exist, `agentguard doctor` reads agentarmy.services.json and ignores .agent/services.json.

    Remedy: Move the services into one file, and delete the other.
    """
    for hidden in service_manifests(scope)[1:]:
        yield Finding(Location(hidden.path, 1), f"this manifest is ignored, because {MANIFESTS[0]} exists")


def _misspelt(name: str) -> str:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name.lower(), FIELDS, n=1, cutoff=0.75)), "")


def _out_of_sight(scope: Scope, path: str, is_folder: bool) -> bool:
    """Whether the path may exist on disk although no commit holds it."""
    in_submodule = any(scope.files.mode(folder) == SUBMODULE for folder in paths.enclosing(path))
    return in_submodule or scope.files.ignores.hides(path, is_folder)
