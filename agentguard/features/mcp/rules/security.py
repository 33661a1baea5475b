"""What a caller's arguments can do to the machine that an MCP server runs on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentguard.base import paths
from agentguard.base.model import HARD, SOFT, Finding
from agentguard.base.wording import listed
from agentguard.features.leaks.findings import secret_finding
from agentguard.features.leaks.scan import is_committed, secrets_in
from agentguard.features.mcp.analyser import CODE, PATH, PROGRAM, SHELL, TOOLS
from agentguard.features.mcp.rubric import Remark, Subject, Unknown, criterion

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.model import Flow, Server, Tool

_SECURITY = "Security & Best Practices"
_TARGETS = {SHELL: "a shell", CODE: "an evaluator", PATH: "the file system", PROGRAM: "the name of a program"}
_FIXED_PROGRAM = "Name the program in the source, or look it up in a table of those that are allowed."
_NO_EVAL = "Parse the value instead, as with `ast.literal_eval` or `JSON.parse`, or look it up in a table."


@criterion("MCP-016", "mcp.security.validation", SOFT, "SEM-INC/H", _SECURITY, 5, TOOLS)
def arguments_are_validated(tool: Tool, subject: Subject) -> Iterator[Remark]:
    """Tool arguments are checked before use.

    Most SDKs check them against the schema. The low-level TypeScript server and that of mcp 2.x do not, and a
    TypeScript cast checks nothing at run time.

    Remedy: Parse the arguments with a schema, or test their types, before using them.
    """
    if subject.server.sdk.checks_arguments or (tool.schema and not tool.schema.has_parameters):
        return
    if not tool.behaviour or tool.behaviour.validates is None:
        yield Unknown(f"whether tool {tool.name} checks its arguments")
    elif not tool.behaviour.validates:
        yield Finding(tool.at, f"tool {tool.name} uses its arguments without checking them")


@criterion("MCP-017", "mcp.security.command-injection", HARD, "SEM-INC/C", _SECURITY, 5)
def no_argument_reaches_a_shell(server: Server, _: Subject) -> Iterator[Remark]:
    """No tool argument reaches a shell or an evaluator, or names the program to run.

    Whoever can influence the model, by a web page or an issue that it reads, can then run any command. Argument
    arrays, numbers, enums, allow lists, strict patterns and shell quoting pass. An argument with a weak guard, or whose
    schema could not be read, gets a warning and does not block.

    Remedy: Pass a list of arguments to `execFile` or `subprocess.run`, with no shell.
    """
    yield from _findings(server, SHELL)
    yield from (finding._replace(remedy=_NO_EVAL) for finding in _findings(server, CODE))
    yield from (finding._replace(remedy=_FIXED_PROGRAM) for finding in _findings(server, PROGRAM))
    yield from _untraced(server)


@criterion("AF-006", "mcp.auto-fail.eval", HARD, "SEM-INC/C")
def no_argument_is_evaluated(server: Server, _: Subject) -> Iterator[Remark]:
    """No tool argument reaches eval, exec, Function or vm.

    The caller can run any code, as with `python -c ARGUMENT` or `node -e ARGUMENT`.
    Emptying `__builtins__` or using a `vm` context does not prevent that.

    Remedy: Parse the value instead, as with `ast.literal_eval` or `JSON.parse`, or look it up in a table.
    """
    yield from (finding for finding in _findings(server, CODE) if finding.severity is None)


@criterion("MCP-018", "mcp.security.path-traversal", SOFT, "SEM-INC/C", _SECURITY, 5)
def paths_are_confined(server: Server, _: Subject) -> Iterator[Remark]:
    """A path that comes from an argument is confined to a folder.

    Otherwise the caller can name ~/.ssh/id_rsa. Resolving the path is not enough, and neither is a prefix test with no
    separator, which lets /data-private pass for /data. Many local servers are unconfined by design, so this warns and
    caps the decision at CONDITIONAL; `agentguard allow` records why, and gives the points back.

    Remedy: Resolve the path, then test it with `is_relative_to(base)` or `startsWith(base + path.sep)`.
    """
    yield from _findings(server, PATH)
    yield from _untraced(server)


def _untraced(server: Server) -> Iterator[Unknown]:
    return (Unknown(f"the handler of tool {tool.name}") for tool in server.tools if not tool.behaviour)


def _findings(server: Server, hazard: str) -> Iterator[Finding]:
    """One finding for each handler and call. A path is named once for each handler, at its first call."""
    for noun, items in (("tool", server.tools), ("resource", server.resources)):
        for item in items:
            groups: dict[object, list[Flow]] = {}
            for flow in item.behaviour.flows if item.behaviour else ():
                if flow.hazard == hazard:
                    groups.setdefault(hazard == PATH or flow.at, []).append(flow)
            yield from (_finding(f"{noun} {item.name}", flows) for flows in groups.values())


def _finding(owner: str, flows: list[Flow]) -> Finding:
    flow = flows[0]
    steps = [*((step.name, step.at) for step in flow.trail), (flow.sink, flow.at)]
    way = " -> ".join(f"{name} ({paths.name_of(at.path)}:{at.line})" for name, at in steps)
    arguments = list(dict.fromkeys(flow.argument or "its arguments" for flow in flows))
    caveat = f", though {flow.doubt}" if flow.doubt else ""
    if flow.weakness:
        caveat = f", and {flow.weakness}"
    name = owner.partition(" at ")[0]  # a handler without a name is called by its line
    hazards = (SHELL, PROGRAM) if flow.hazard == SHELL else (flow.hazard,)  # a shell also runs any program
    facts: dict[str, object] = {"trail": [{"name": name, "path": at.path, "line": at.line} for name, at in steps]}
    return Finding(
        flow.at,
        f"{owner} passes {listed(arguments, 3)} to {_TARGETS[flow.hazard]}{caveat}: {way}",
        identity=f"{name} {flow.sink} {flow.argument}",
        fault=f"{flow.hazard} {flow.at.line}",
        traits=frozenset(f"{name} {hazard} {argument}" for argument in arguments for hazard in hazards),
        severity=None if flow.is_sure else SOFT,
        facts=facts | ({"failure_code": "SEM-INC/H"} if caveat or flow.hazard == PATH else {}),
    )


@criterion("MCP-019", "mcp.security.secrets", SOFT, "SEM-INC/H", _SECURITY, 5)
def secrets_come_from_the_environment(server: Server, subject: Subject) -> Iterator[Remark]:
    """The server takes its secrets from the environment.

    A server is shared and published as source, and a key in it goes along.

    Remedy: Read the value from an environment variable, and rotate it if it was ever pushed.
    """
    yield from _secrets(server, subject)


@criterion("AF-004", "mcp.auto-fail.secrets", HARD, "SEM-INC/C")
def no_secret_is_in_the_server(server: Server, subject: Subject) -> Iterator[Remark]:
    """No secret is in the server's source.

    Only what the secret scanner is sure of counts. In a commit, one that was already committed gets a warning.

    Remedy: Read the value from an environment variable, and rotate it if it was ever pushed.
    """
    yield from _secrets(server, subject)


def _secrets(server: Server, subject: Subject) -> Iterator[Finding]:
    project = subject.scope.project
    for path in server.files:
        if project.change and path not in project.change.paths:
            continue
        for secret in (secret for secret in secrets_in(project, path) if secret.confident):
            finding = secret_finding(path, secret, f"{secret.title} in the server's source")
            yield finding._replace(severity=SOFT) if is_committed(project, secret) else finding
