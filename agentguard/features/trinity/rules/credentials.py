"""The credentials that an agent needs, and the two places that must say so."""

from collections.abc import Iterable, Iterator
from itertools import islice

from agentguard.base.errors import Skip
from agentguard.base.model import HARD, SOFT, Edit, Finding
from agentguard.base.wording import listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files.layout import ENV_EXAMPLE
from agentguard.features.leaks.findings import secret_finding
from agentguard.features.leaks.scan import secrets_in
from agentguard.features.trinity.env_example import example_variables
from agentguard.features.trinity.manifest import agents, manifest, names_in
from agentguard.features.trinity.mcp_template import Reference, references
from agentguard.parse.nodes import Node
from agentguard.secrets.typed_keys import is_key, shown_name

# What Trinity injects, and what every shell has.
_PROVIDED = frozenset(
    {"ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GITHUB_PAT", "GITHUB_REPO"} | {"HOME", "PATH", "SHELL", "USER"}
)
_PROVIDED_PREFIXES = ("TRINITY_", "GIT_", "OTEL_", "CLAUDE_CODE_")
_SECTIONS = frozenset({"mcp_servers", "env_file", "config_files"})
_GENERIC = frozenset({"API_KEY", "APIKEY", "SECRET", "TOKEN", "PASSWORD", "KEY", "KEY1", "KEY2"})
_MOST_FIXES = 100  # for one run of `fix`, since each edit reads its file again
_NO_EXAMPLE = "no .env.example"
_NAME_THE_VARIABLE = "Write a variable's name between the braces, and its value in .env. Rotate a key that was pushed."


def example_files(scope: Scope) -> list[Scope]:
    agents(scope)
    if not scope.has(ENV_EXAMPLE):
        raise Skip(_NO_EXAMPLE)
    return [scope]


@rule("F-004", "structure.env-example.present", SOFT, each=agents)
def example_exists(agent: Scope) -> Iterator[Finding]:
    """The agent has a .env.example.

    It is how the next person learns what to supply, or that there is nothing to supply. Trinity has since narrowed
    this check to agents that declare credentials or MCP servers.

    Remedy: Add .env.example, with a comment and a `NAME=` line for each variable, if any.
    """
    if not agent.has(ENV_EXAMPLE):
        yield _missing_example(agent, "to say which credentials the agent needs")


@rule("K-001", "credentials.example.complete", HARD, each=agents)
def variables_are_in_the_example(agent: Scope) -> Iterator[Finding]:
    """Each ${VAR} in .mcp.json.template is in .env.example.

    Trinity leaves out a server whose variable has no value, and nobody sets a variable that they were not told of.
    Variables that Trinity provides, and those with a default (`${VAR:-default}`), need no entry.

    Remedy: Run `agentguard fix`, or add a `NAME=` line to .env.example, not commented out.
    """
    required = _required(agent)
    if required and not agent.has(ENV_EXAMPLE):
        finding = _missing_example(agent, f"to list {listed(map(shown_name, required))}, which MCP servers need")
        if not (fix := _listing(agent, required.values())):
            yield finding
        elif agent.files.ignores.hides(agent.path(ENV_EXAMPLE)):
            yield finding._replace(fix=fix)
        else:
            yield finding._replace(fix=fix, remedy=f"Run `agentguard fix`, which writes it, then stage {ENV_EXAMPLE}.")
        return
    documented = {variable.name for variable in example_variables(agent)}
    missing = [use for name, use in required.items() if name not in documented]
    for number, use in enumerate(missing):
        fault = f"is not in {ENV_EXAMPLE}"
        fix = _listing(agent, [use]) if number < _MOST_FIXES else None
        yield Finding(use.at, f"{shown_name(use.name)} {fault}", _remedy_for(use.name), f"{use.name} {fault}", fix=fix)


@rule("K-002", "credentials.manifest.complete", HARD, each=agents)
def variables_are_declared(agent: Scope) -> Iterator[Finding]:
    """Each ${VAR} in .mcp.json.template is declared in template.yaml.

    Trinity asks the operator only for what is under `credentials`. A name counts in any server's `env_vars`, in
    `env_file`, or in the older flat mapping or list. Variables that Trinity provides, and those with a default, need
    no entry. Trinity has since retired this code and merged it into T-015.

    Remedy: Run `agentguard fix`, or list it in template.yaml under credentials.mcp_servers.SERVER.env_vars.
    """
    yield from _undeclared(agent)


@rule("T-015", "template.credentials.complete", SOFT, each=agents)
def credentials_block_is_complete(agent: Scope) -> Iterator[Finding]:
    """The credentials block lists every variable of .mcp.json.template.

    This is K-002 under a second code. Text output shows the fault once.

    Remedy: Run `agentguard fix`, or list it in template.yaml under credentials.mcp_servers.SERVER.env_vars.
    """
    yield from _undeclared(agent)


@rule("K-003", "credentials.example.comments", SOFT, each=example_files)
def variables_are_explained(agent: Scope) -> Iterator[Finding]:
    """.env.example says what its variables are for.

    A name alone does not tell anyone where to get the value. One comment covers the variables below it, up to the
    next blank line.

    Remedy: Put a comment above each variable or group, saying what it is and where to get it.
    """
    if bare := [variable for variable in example_variables(agent) if not variable.explained]:
        names = [variable.name for variable in bare]
        message = f"no comment explains {listed(map(shown_name, names))}"
        yield Finding(bare[0].at, message, identity=f"no comment explains {listed(names)}")


@rule("K-004", "credentials.example.placeholders", SOFT, each=example_files)
def values_are_placeholders(agent: Scope) -> Iterator[Finding]:
    """.env.example holds no real values.

    The file is committed, and is often made by copying .env. An empty value is fine.

    Remedy: Leave the value empty or write a placeholder. Rotate the credential if it was ever pushed.
    """
    path = agent.files.resolve(agent.path(ENV_EXAMPLE)) or agent.path(ENV_EXAMPLE)
    for secret in secrets_in(agent.project, path):
        yield secret_finding(path, secret, f"{secret.title} in place of a placeholder")


@rule("S-010", "security.credentials.names", SOFT, each=agents)
def names_are_specific(agent: Scope) -> Iterator[Finding]:
    """Credential variables are named after their service.

    All of an agent's tools share one environment, so one service's API_KEY is handed to any other that reads that
    name. The key on the left of a server's `env` entry is the server's own business, and is not judged.

    Remedy: Put the service in front, as in STRIPE_API_KEY.
    """
    uses = [(variable.name, variable.at) for variable in example_variables(agent)]
    try:
        uses += [(reference.name, reference.at) for reference in references(agent)]
    except Skip:
        if not uses:
            raise
    for name in sorted(_GENERIC):
        if at := next((at for used, at in uses if used == name), None):
            yield Finding(at, f"{name} does not say which service it is for", fault=f"generic name {name}")


def _missing_example(agent: Scope, purpose: str) -> Finding:
    """Its identity leaves the names out, so that a commit which drops one of them does not seem to cause it."""
    finding = Finding(
        agent.at(ENV_EXAMPLE), f"there is no {ENV_EXAMPLE} {purpose}", identity=_NO_EXAMPLE, fault=_NO_EXAMPLE
    )
    if line := agent.files.ignores.hidden_by(agent.path(ENV_EXAMPLE)):
        remedy = f"Add `!{ENV_EXAMPLE}` below {line.at}, which hides it from git, then create and stage the file."
        return finding._replace(remedy=remedy)
    return finding._replace(remedy=f"Add {ENV_EXAMPLE}, with a comment and a `NAME=` line for each variable, if any.")


def _required(agent: Scope) -> dict[str, Reference]:
    """The variables that someone has to supply, each with its first use."""
    required: dict[str, Reference] = {}
    for use in references(agent):
        if not (use.has_default or use.name in _PROVIDED or use.name.startswith(_PROVIDED_PREFIXES)):
            required.setdefault(use.name, use)
    return required


def _undeclared(agent: Scope) -> Iterator[Finding]:
    if not (required := _required(agent)):
        return
    block = manifest(agent)["credentials"]
    declared, unread = _declared_names(block), names_in(block["required"])
    for number, name in enumerate(name for name in required if name not in declared):
        message = f"{shown_name(name)} is not declared under credentials in template.yaml"
        aside = ": Trinity does not read `credentials.required`" if name in unread else ""
        fault = f"undeclared {shown_name(name)}"
        fix = _declaration(agent, required[name]) if number < _MOST_FIXES else None
        yield Finding(required[name].at, message + aside, _remedy_for(name), identity=name, fault=fault, fix=fix)


def _listing(agent: Scope, uses: Iterable[Reference]) -> Edit | None:
    from agentguard.features.trinity.fixes import list_variables

    servers = {use.name: use.server for use in islice(uses, _MOST_FIXES) if not is_key(use.name)}
    return list_variables(agent, servers) if servers else None


def _declaration(agent: Scope, use: Reference) -> Edit | None:
    from agentguard.features.trinity.fixes import declare_variable

    return None if is_key(use.name) else declare_variable(agent, use.name, use.server)


def _remedy_for(name: str) -> str:
    """Declaring a key, as the rule's own remedy says, would copy it into more files."""
    return _NAME_THE_VARIABLE if is_key(name) else ""


def _declared_names(block: Node) -> set[str]:
    lists = [block["env_file"], *(server["env_vars"] for server in block["mcp_servers"].fields.values())]
    structured = {item.text.strip() for names in lists for item in names.items}
    return structured | (block.fields.keys() - _SECTIONS) | names_in(block).keys()
