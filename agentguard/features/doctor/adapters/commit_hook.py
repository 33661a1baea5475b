"""Whether a commit here would really reach agentguard. Hooks are read, and never run."""

import os
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import Skip
from agentguard.base.model import INFO, SOFT, Evidence, Finding, Location, Report
from agentguard.engine.declare import rule
from agentguard.features.doctor.clone import Clone, clones
from agentguard.git.repository import Repository
from agentguard.install import COMMIT, PUSH, status
from agentguard.install.site import Site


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
