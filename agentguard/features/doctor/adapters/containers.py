"""Docker and Compose. The client talks to a socket, so it is started only with --live."""

import json
from collections.abc import Iterator
from typing import Any

from agentguard.base.errors import NotRun, Skip
from agentguard.base.model import INFO, SOFT, Evidence, Finding, Location
from agentguard.base.wording import counted, listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.doctor import container_details, process
from agentguard.features.doctor.clone import Clone, clones
from agentguard.install.site import on_path

_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_LOOP_RESTARTS = 3

Record = dict[str, Any]


@rule("DR-201", "containers.docker-cli", SOFT, each=clones)
def client_is_installed(clone: Clone) -> Iterator[Finding | Evidence]:
    """The Docker client is on PATH.

    Without it the container checks skip. Under --strict that fails, if the repository has a Compose file.

    Remedy: Install Docker.
    """
    if on_path("docker"):
        yield Evidence("docker is on PATH")
    elif clone.options.strict and (compose_file := _compose_file(clone)):
        yield Finding(Location(compose_file), "Docker is not installed")
    else:
        raise Skip("Docker is not installed")


@rule("DR-202", "containers.docker-engine", SOFT, each=clones)
def engine_answers(clone: Clone) -> Iterator[Finding | Evidence]:
    """The Docker engine answers.

    It is asked only with --live. Without a Compose file, a stopped engine never fails the run.

    Remedy: Start Docker; `docker info` says what is wrong.
    """
    if version := _engine_version(clone.scope):
        yield Evidence(f"Docker engine {version}", {"version": version})
    else:
        compose_file = _compose_file(clone)
        severity = SOFT if compose_file else INFO
        yield Finding(Location(compose_file or "."), "the Docker engine does not answer", severity=severity)


@rule("DR-203", "containers.compose", SOFT, each=clones)
def containers_run(clone: Clone) -> Iterator[Finding | Evidence]:
    """The Compose project's containers are running and healthy.

    A container that ended with exit 0, such as a migration, is fine.

    Remedy: Run `docker compose up -d`, and read `docker compose logs`.
    """
    at, containers = Location(_compose_file(clone)), _containers(clone.scope)
    if containers is None:
        yield Finding(at, "`docker compose ps` failed", "Run `docker compose config` to see why.")
        return
    if not containers:
        yield Finding(at, "no container of the project has been started")
        return
    troubled = [(container, trouble) for container in containers if (trouble := _trouble(container))]
    for container, trouble in troubled:
        name = _name(container)
        finding = Finding(at, f"the container {name} {trouble}", fault=f"container {name} {container.get('State')}")
        yield _with_details(finding, clone, container)
    facts = {"containers": [{"name": _name(entry), "state": str(entry.get("State"))} for entry in containers]}
    yield Evidence("" if troubled else f"{counted(len(containers), 'container')} running or finished", facts)


@rule("DR-204", "containers.restart-loops", SOFT, each=clones)
def no_restart_loop(clone: Clone) -> Iterator[Finding | Evidence]:
    """No container keeps restarting.

    Between two crashes a container looks as if it runs, so three restarts or more also count as a loop.

    Remedy: Read `docker compose logs` to see why it stops.
    """
    if not (containers := _containers(clone.scope)):
        raise Skip("no containers")
    identifiers = map(_identifier, containers)
    counts = (_docker(clone, "inspect", "--format", "{{.RestartCount}}", "--", *identifiers) or "").split()
    counted_all = len(counts) == len(containers) and all(map(str.isdecimal, counts))
    for index, container in enumerate(containers):
        restarts, name = int(counts[index]) if counted_all else 0, _name(container)
        if container.get("State") == "restarting" or restarts >= _LOOP_RESTARTS:
            message = f"the container {name} keeps restarting" + (f" ({restarts} times)" if restarts > 1 else "")
            at = Location(_compose_file(clone))
            finding = Finding(at, message, identity=name, fault=f"container {name} restarting")
            yield _with_details(finding, clone, container)
    if not counted_all:
        raise NotRun("`docker inspect` gave no restart counts")


def _with_details(finding: Finding, clone: Clone, container: Record) -> Finding:
    """Add the ports and the end of the log. The log is left out unless its container's secrets are known."""
    identifier = _identifier(container)
    try:
        inspected = json.loads(_docker(clone, "inspect", "--format", "{{json .}}", "--", identifier) or "")
    except ValueError:
        return finding
    if not isinstance(inspected, dict):
        return finding
    log = _docker(clone, "logs", "--tail", str(container_details.LINES_READ), "--", identifier, with_errors=True)
    ports = container_details.ports(inspected)
    lines = container_details.log_snippet(log or "", inspected, clone.scope.project.config.secrets_patterns)
    message = finding.message + (f"; ports {listed(ports)}" if ports else "")
    message += f"; its log ends: {' | '.join(lines)}" if lines else ""
    facts = {"ports": ports, "log": lines}
    return finding._replace(message=message, identity=finding.identity or finding.message, facts=facts)


def _identifier(container: Record) -> str:
    return str(container.get("ID") or container.get("Name"))


def _compose_file(clone: Clone) -> str:
    return next((name for name in _COMPOSE_FILES if clone.scope.has(name)), "")


def _docker(clone: Clone, *arguments: str, with_errors: bool = False) -> str | None:
    if not (program := on_path("docker")):
        raise Skip("Docker is not installed")
    if not clone.options.live:
        raise Skip("needs --live")
    try:
        return process.output((program, *arguments), clone.top, clone.options.probe_seconds, with_errors)
    except OSError:  # the time limit too
        return None


@once
def _engine_version(scope: Scope) -> str:
    return (_docker(clones(scope)[0], "info", "--format", "{{.ServerVersion}}") or "").strip()


@once
def _containers(scope: Scope) -> list[Record] | None:
    """None if Compose failed. Up to 2.20 it printed one array, and since then an object on each line."""
    (clone,) = clones(scope)
    if not _compose_file(clone):
        raise Skip("no Compose file")
    if not _engine_version(scope):
        raise Skip("the Docker engine does not answer")
    printed = _docker(clone, "compose", "ps", "--all", "--format", "json")
    if printed is None:
        return None
    try:
        is_array = printed.lstrip().startswith("[")
        records = (
            json.loads(printed) if is_array else [json.loads(line) for line in printed.split("\n") if line.strip()]
        )
    except ValueError:
        return None
    return [record for record in records if isinstance(record, dict)]


def _name(container: Record) -> str:
    return str(container.get("Name") or container.get("Service"))


def _trouble(container: Record) -> str:
    state, health = container.get("State"), container.get("Health")
    if state == "running":
        return {"unhealthy": "is unhealthy", "starting": "is still starting"}.get(str(health), "")
    if state == "exited":
        return f"exited with {code}" if (code := container.get("ExitCode")) else ""
    return f"is {state}"
