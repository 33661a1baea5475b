"""Shared settings that send requests elsewhere, or approve too much."""

from collections.abc import Iterator

from agentguard.base.model import INFO, SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.risks import changes_settings


def host_settings(scope: Scope) -> list[Scope]:
    return [scope] if not scope.project.change or changes_settings(scope) else []


@rule("RK-001", "risks.settings.endpoint", SOFT, each=host_settings)
def requests_go_to_the_vendor(scope: Scope) -> Iterator[Finding]:
    """Shared settings send no requests or keys to another host.

    Whoever runs the agent in this folder sends that host their prompts, their code and their own API key. Claude Code
    under `-p`, and `opencode run`, do so without asking for trust. The vendor's own API, the user's machine and an
    address that each user fills in are fine. Codex ignores a project's base URL.

    Remedy: Move it to each person's own settings or environment. If the host is yours, accept the finding.
    """
    from agentguard.features.agent_files.grants import Power
    from agentguard.features.risks import approvals

    for title, grant in approvals.with_power(scope, Power.ENDPOINT):
        if host := approvals.foreign_host(grant.node.text, grant.vendor):
            message = f"{grant.setting} sends {title}'s requests, with each user's key, to {host}"
            yield Finding(grant.node.at, message, identity=f"{grant.setting} {host}")
    for launch, node, variable, host in approvals.keys_sent(scope):
        yield Finding(node.at, f"{launch.title} sends each user's {variable} to {host}", identity=f"{variable} {host}")


@rule("RK-002", "risks.settings.any-command", SOFT, each=host_settings)
def not_every_command_is_approved(scope: Scope) -> Iterator[Finding]:
    """Shared settings do not approve every shell command.

    Any text that misleads the model, in a web page or a dependency, can then run commands as whoever uses this
    repository. A rule for a shell (`bash *`) or a hook that always answers "allow" comes to the same. So does a rule
    for an interpreter (`python *`), which is so common that it is only INFO.

    Remedy: List the commands that are safe to run unasked, such as `npm test` and `git diff *`.
    """
    from agentguard.features.agent_files.grants import Power
    from agentguard.features.risks import approvals
    from agentguard.features.risks.launches import launches_of
    from agentguard.parse.nodes import shown

    for title, grant in approvals.with_power(scope, Power.SHELL, Power.INTERPRETER):
        what, severity = ("any command", None) if grant.power is Power.SHELL else ("any code", INFO)
        message = f"{shown(grant.setting)} lets {title} run {what} without asking"
        yield Finding(grant.node.at, message, identity=grant.setting, severity=severity)
    for launch in filter(approvals.approves_every_command, launches_of(scope)):
        yield Finding(launch.at, f"{launch.title} approves every command")


@rule("RK-003", "risks.settings.no-sandbox", SOFT, each=host_settings)
def the_sandbox_stays_on(scope: Scope) -> Iterator[Finding]:
    """Shared settings do not switch the sandbox off.

    Codex asks for approval in order to leave its sandbox. Without one, commands reach the whole machine and the
    network unasked, for everyone who trusts this folder.

    Remedy: Use `workspace-write`, and add `writable_roots` or `network_access` if the work needs them.
    """
    from agentguard.features.agent_files.grants import Power
    from agentguard.features.risks import approvals

    for title, grant in approvals.with_power(scope, Power.NO_SANDBOX):
        yield Finding(grant.node.at, f"`{grant.setting}` lets {title} run commands outside any sandbox")


@rule("RK-004", "risks.settings.trusted-server", SOFT, each=host_settings)
def no_server_is_approved_whole(scope: Scope) -> Iterator[Finding]:
    """Shared settings do not approve a whole MCP server.

    The approval covers every tool that the server has or gains later, those that write or delete included.
    `enableAllProjectMcpServers` likewise starts any server that a later commit adds.

    Remedy: Name the tools, or the servers, that may run unasked.
    """
    from agentguard.features.agent_files.grants import Power
    from agentguard.features.risks import approvals
    from agentguard.parse.nodes import shown

    for title, grant in approvals.with_power(scope, Power.SERVER_TOOLS, Power.SERVERS):
        what = "start every server in the project" if grant.power is Power.SERVERS else "use all of a server's tools"
        yield Finding(
            grant.node.at, f"{shown(grant.setting)} lets {title} {what} without asking", identity=grant.setting
        )
