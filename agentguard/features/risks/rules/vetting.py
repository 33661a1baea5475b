"""The two rules that only `vet` runs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentguard.base.model import INFO, SOFT, Evidence, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.risks.inputs import VETTED

if TYPE_CHECKING:
    from agentguard.features.risks.vet.download import Download


def target_to_vet(scope: Scope) -> list[tuple[Scope, Download]]:
    download = scope.project.given(VETTED)
    return [(scope, download)] if download else []


@rule("RK-000", "risks.vet.inventory", INFO, each=target_to_vet)
def what_it_would_do_is_listed(subject: tuple[Scope, Download]) -> Iterator[Evidence]:
    """What installing would run or grant is listed.

    `agentguard vet` lists hooks, servers, tools, permissions, scripts, hosts and environment variables. Any of them can
    be harmless or not, depending on what you expect of the thing that you are installing.

    Remedy: Read the list, and the scripts that it names.
    """
    from agentguard.features.risks.vet.inventory import inventory

    groups = inventory(subject[0])
    is_empty = not any(groups.values())
    yield Evidence(
        "no skill, plugin or server was found" if is_empty else "what it would run or grant is listed", groups
    )


@rule("RK-014", "risks.vet.unread", SOFT, each=target_to_vet)
def all_that_matters_was_read(subject: tuple[Scope, Download]) -> Iterator[Finding]:
    """All that a host would load or run was read.

    `agentguard vet` does not pass what it could not read: a damaged or encrypted archive, a config that does not parse,
    a compiled program that starts unasked, a server in another language, or a link that leads out. What no host loads,
    such as an archive among a skill's assets, is only INFO.

    Remedy: Read it yourself, or install it only if you trust its author.
    """
    from agentguard.features.risks.vet.unread import unread

    for at, cause, is_important in unread(*subject):
        yield Finding(at, f"not read: {cause}", severity=None if is_important else INFO)
