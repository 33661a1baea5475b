"""Whether a commit here would really reach agentguard. Hooks are read, and never run."""

import os
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import Skip
from agentguard.base.model import INFO, SOFT, Evidence, Finding, Location, Report
from agentguard.engine.declare import rule
from agentguard.features.doctor.clone import Clone, clones
from agentguard.features.guard import entry as claude
from agentguard.git.repository import Repository
from agentguard.install import COMMIT, PUSH, status
from agentguard.install.interpreter import has_agentguard
from agentguard.install.site import Site, on_path
from agentguard.parse.json_file import read_json


@rule("DR-005", "repo.hook", SOFT, each=clones)
def hook_would_run(clone: Clone) -> Iterator[Finding | Evidence]:
    """A commit here runs agentguard.

    Hooks are not cloned, and git silently passes over one that is not executable or not under core.hooksPath.

    Remedy: Run `agentguard install`.
    """
    site = _site(clone)
    route = status.verdict(site)
    if route.fault:
        facts = {"configured": bool(status.naming_agentguard(site))}
        yield Finding(_location(site, COMMIT), route.fault, route.remedy, facts=facts)
    else:
        yield Evidence(f"a commit runs agentguard through {route.through}", {"through": route.through})


@rule("DR-009", "repo.push-hook", INFO, each=clones)
def push_hook_would_run(clone: Clone) -> Iterator[Finding | Evidence]:
    """A push from here is scanned for secrets.

    A rebase, a cherry-pick and `--no-verify` make commits that no commit hook has seen.

    Remedy: Run `agentguard install`.
    """
    site = _site(clone)
    route = status.verdict(site, PUSH)
    if not route.fault:
        yield Evidence(f"a push runs agentguard through {route.through}", {"through": route.through})
    elif status.verdict(site).fault:
        raise Skip("the commit hook is off too")
    else:
        yield Finding(_location(site, PUSH), route.fault, route.remedy)


@rule("DR-006", "repo.agent-guard", SOFT, each=clones)
def guard_would_run(clone: Clone) -> Iterator[Finding | Evidence]:
    """Claude Code can start the guard that its settings name.

    The shared entry does nothing on a machine where it finds no agentguard.

    Remedy: Run `agentguard install --claude` in this clone, or put agentguard on PATH.
    """
    text = clone.text(claude.SETTINGS)
    if text is None or not claude.our_handlers(settings := read_json(text)):
        raise Skip("not installed; `agentguard install --claude` adds it")
    personal = clone.text(".claude/settings.local.json")
    switches = [*([read_json(personal)["disableAllHooks"]] if personal else []), settings["disableAllHooks"]]
    if (switch := next((node for node in switches if node.present), None)) and switch.value is True:
        yield Finding(switch.at, "disableAllHooks switches the guard off", "Remove that setting.")
    elif on_path("agentguard") or has_agentguard(_setting(_repository(clone), claude.INTERPRETER)):
        yield Evidence("Claude Code is refused the usual ways past the hook")
    else:
        yield Finding(text.at(), "the guard does nothing here, because agentguard is not on PATH")


def headline(report: Report) -> str:
    """What goes above the list of checks where the team has asked for agentguard, and this clone does not run it."""
    findings = (finding for result in report.results if result.rule.code == "DR-005" for finding in result.findings)
    off = next((finding for finding in findings if finding.facts.get("configured")), None)
    return status.unguarded(off.message, off.remedy) if off else ""


def _site(clone: Clone) -> Site:
    return Site(_repository(clone), env=os.environ)


def _location(site: Site, hook: str) -> Location:
    folder = site.path_of(site.folder)
    return Location("." if folder is None else paths.join(folder, hook))


def _repository(clone: Clone) -> Repository:
    if not clone.scope.files.repository:
        raise Skip("not a git repository")
    return clone.scope.files.repository


def _setting(repository: Repository, name: str) -> str:
    return repository.text("config", name, accept=(0, 1))
