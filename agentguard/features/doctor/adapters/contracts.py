"""Schemas and saved reports."""

import os
from collections.abc import Iterator

from agentguard.base import limits, paths
from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import HARD, SOFT, Evidence, Finding
from agentguard.base.wording import counted
from agentguard.engine.declare import rule
from agentguard.features.doctor.adapters.services import declared_services
from agentguard.features.doctor.clone import Clone, clones
from agentguard.features.doctor.service_manifest import read_contract
from agentguard.report import saved_report


@rule("DR-301", "contracts.schemas.parse", HARD, each=clones)
def schemas_parse(clone: Clone) -> Iterator[Finding | Evidence]:
    """Schemas parse.

    This covers each contract that the service manifest declares. Any other file named *.schema.json only warns.

    Remedy: Correct the file's syntax.
    """
    declared = {subject.service.contract for subject in declared_services(clone.scope)} - {""}
    named = {path for path in clone.scope.project.judged if path.endswith(".schema.json")}
    parsed, faults = 0, []
    for path in sorted(declared | named):
        try:
            if text := clone.text(path, limits.FILE_BYTES):
                read_contract(text)
                parsed += 1
        except Skip:
            continue
        except UnreadableError as error:
            severity = HARD if path in declared else SOFT
            message = f"the schema does not parse: {error.cause}"
            faults.append(Finding(error.at, message, fault="contract", severity=severity))
    if not parsed and not faults:
        raise Skip("no schemas to parse")
    yield from faults
    if not faults:
        yield Evidence(f"{counted(parsed, 'schema')} parsed")


@rule("DR-401", "artifacts.reports.valid", SOFT, each=clones)
def saved_reports_are_valid(clone: Clone) -> Iterator[Finding | Evidence]:
    """Saved reports fit the doctor.v1 schema.

    Dashboards and `agentguard report` read the JSON files in the artifacts folder, and refuse one that does not.

    Remedy: Write the report again with --write-artifacts, or delete it.
    """
    folder = clone.scope.project.config.artifacts_folder
    place = clone.place(folder)
    names = (
        sorted(name for name in os.listdir(place) if name.endswith(".json")) if place and os.path.isdir(place) else []
    )
    if not names:
        raise Skip(f"no saved reports in {folder}")
    faults = []
    for path in (paths.join(folder, name) for name in names):
        try:
            saved_report.parse(path, clone.read(path, limits.FILE_BYTES) or b"")
        except UnreadableError as error:
            faults.append(Finding(error.at, f"the saved report is unusable: {error.cause}"))
    yield from faults
    if not faults:
        yield Evidence(f"{counted(len(names), 'valid report')} in {folder}")
