"""Whether each coding agent would really run the guard that its settings name."""

import os
import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem

from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import SOFT, Evidence, Finding
from agentguard.base.wording import listed
from agentguard.engine.declare import rule
from agentguard.features.agent_files import configs
from agentguard.features.doctor.clone import Clone, clones
from agentguard.features.guard import entries
from agentguard.features.guard.protocols import GuardedHost, guarded_hosts
from agentguard.install.interpreter import has_agentguard
from agentguard.install.site import on_path
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text

_SEE_CHECK = "Run `agentguard check --select LD`, which says how to correct the file."


@rule("DR-006", "repo.agent-guard", SOFT, each=clones)
def guard_would_run(clone: Clone) -> Iterator[Finding | Evidence]:
    """Each coding agent can start the guard that its settings name.

    The shared entry does nothing on a machine where it finds no agentguard, or in a file that the host drops.

    Remedy: Run `agentguard install --agent NAME` in this clone, or put agentguard on PATH.
    """
    texts = [(host, clone.text(host.protocol.file)) for host in guarded_hosts().values()]
    guarded = [(host, text) for host, text in texts if text and "agentguard guard" in text.content]
    if not guarded:
        raise Skip("not installed; `agentguard install --agent NAME` adds it")
    findings = [finding for host, text in guarded if (finding := _why_off(clone, host, text))]
    yield from findings
    if not findings:
        yield Evidence(f"the usual ways past the hook are refused in {listed([host.title for host, _ in guarded])}")


def _why_off(clone: Clone, host: GuardedHost, text: Text) -> Finding | None:
    lost = f"{host.title} drops this file, and the guard with it"
    try:
        settings = configs.parse(text, host.config.dialect)
    except UnreadableError as error:
        return Finding(error.at, f"{lost}: {error.cause}", _SEE_CHECK)
    for fault in configs.shape_faults(host.config, settings):
        if fault.field.loss.blocks or fault.field.loss == host.config.loss:
            return Finding(fault.field.node.at, f"{lost}, because of this value", _SEE_CHECK)
    reinstall = f"Run `agentguard install --agent {host.name}`."
    handlers = [handler for handler in entries.handlers(host.protocol, settings) if _matches_shell(host, handler)]
    if not handlers:
        return Finding(text.at(), f"{host.title} does not run this guard before a shell command", reinstall)
    if switch := _off_switch(clone, host, settings):
        return Finding(switch.at, f"this setting switches the guard off in {host.title}", "Remove the setting.")
    if not any(_finds_agentguard(clone, handler) for handler in handlers):
        return Finding(text.at(), "the guard does nothing here, because agentguard is not on PATH", reinstall)
    return None


def _matches_shell(host: GuardedHost, handler: entries.Handler) -> bool:
    """Matchers are regular expressions, but only the usual list of names is read."""
    matcher = handler.group["matcher"].text
    return matcher in ("", "*", ".*") or not host.protocol.tools.keys().isdisjoint(re.findall(r"\w+", matcher))


def _off_switch(clone: Clone, host: GuardedHost, shared: Node) -> Node | None:
    personal = clone.text(host.protocol.personal_file) if host.protocol.personal_file else None
    layers = [configs.parse(personal, host.config.dialect), shared] if personal else [shared]
    for key_path, off in host.protocol.off_switches.items():
        values = (reduce(getitem, key_path.split("."), layer) for layer in layers)
        switch = next((value for value in values if value.present), None)
        if switch and switch.value is off:
            return switch
    return None


def _finds_agentguard(clone: Clone, handler: entries.Handler) -> bool:
    if not handler.is_generated:
        program = handler.command.removesuffix(" guard")
        return "$" in program or bool(on_path(os.path.join(clone.top, program) if "/" in program else program))
    repository = clone.scope.files.repository
    python = repository.text("config", entries.INTERPRETER, accept=(0, 1)) if repository else ""
    return bool(on_path("agentguard")) or has_agentguard(python)
