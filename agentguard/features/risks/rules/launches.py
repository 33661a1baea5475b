"""Code that a host starts unasked, and that nobody can read beforehand."""

from collections.abc import Iterator

from agentguard.base.model import INFO, SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.risks import changes_what_starts


def commands_to_start(scope: Scope) -> list[Scope]:
    return [scope] if not scope.project.change or changes_what_starts(scope) else []


@rule("RK-005", "risks.startup.download", SOFT, each=commands_to_start)
def no_download_is_run(scope: Scope) -> Iterator[Finding]:
    """Nothing that a host starts unasked runs a download.

    Whoever controls that address, now or later, runs code as everyone who opens the project or installs the plugin.
    This covers hooks, server commands, key helpers, tasks that run on opening a folder, a skill's `!` commands, and the
    scripts that these run. A download that is only read, or whose checksum is verified, is fine.

    Remedy: Commit the script, or download a fixed version to a file and verify its checksum before running it.
    """
    yield from _hidden_runs(scope, "downloaded")


@rule("RK-006", "risks.startup.decoded", SOFT, each=commands_to_start)
def no_decoded_text_is_run(scope: Scope) -> Iterator[Finding]:
    """Nothing that a host starts unasked runs encoded text.

    A reviewer cannot tell what base64, hex or compressed code does, and hiding it is the usual reason for encoding it.

    Remedy: Write the code out.
    """
    yield from _hidden_runs(scope, "decoded")


@rule("RK-007", "risks.startup.unpinned", INFO, each=commands_to_start)
def servers_are_pinned(scope: Scope) -> Iterator[Finding]:
    """A server that is fetched at start-up has an exact version.

    Otherwise `npx` and `uvx` run whatever was published last, without any change to this repository.

    Remedy: Add the version, as in `name@1.2.3`.
    """
    from agentguard.features.risks.launches import Kind, launches_of
    from agentguard.features.risks.pins import unpinned_package
    from agentguard.parse.nodes import shown

    for launch in launches_of(scope):
        if launch.kind is Kind.SERVER and (package := unpinned_package(launch.command)):
            yield Finding(launch.at, f"{launch.title} runs whichever version of {shown(package)} is newest")


def _hidden_runs(scope: Scope, disguise: str) -> Iterator[Finding]:
    from agentguard.features.risks.reach import reach_of

    reach, found = reach_of(scope), {}
    for run, at, launch in reach.hits:
        origin = run.origin
        if origin.disguise == disguise:
            source = f"downloaded from {origin.host}" if origin.host else disguise
            where = "" if at == launch.at else f" ({launch.at})"
            message = f"{launch.title}{where} runs code that is {source}: {origin.maker} -> {run.runner}"
            found[at, origin.host] = Finding(at, message, identity=f"{origin.host} {origin.maker} {run.runner}")
    yield from found.values()
    if reach.unread:
        raise reach.unread[0]
