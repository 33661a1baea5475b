"""What a workflow says of a job: who can start it, which rights it has, and whose code it checks out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.features.risks.workflows.agents import Agent, agents_in
from agentguard.parse.invocations import invocations
from agentguard.parse.nodes import Node

# Anyone with an account can cause these, and the run gets the repository's secrets. A fork's `pull_request` does not.
_PUBLIC_EVENTS = (
    *("issues", "issue_comment", "discussion", "discussion_comment", "pull_request_target"),
    *("pull_request_review", "pull_request_review_comment", "workflow_run"),
)
FORK_EVENTS = ("pull_request_target", "workflow_run")
_MAINTAINERS_ACTIONS = frozenset(("labeled", "unlabeled", "assigned", "unassigned", "milestoned", "pinned"))
_RESTRICTS = re.compile(
    r"""
      author_association (?! \s* (?: != | ==\s*'(?:NONE|FIRST) ) )
    | (?: actor | \.login ) \s* (?: == | \) )                           # one person, or one of a list
    | label\.name \s* == | (?<!!) contains\( [^()]{0,80} labels         # only a maintainer can add a label
    | \.full_name \s* == | == \s* [\w.]{0,80} \.full_name | \.fork \s* == \s* false | ! \s* [\w.]{0,80} \.fork
    | workflow_run\.event \s* == \s* '(?: push | schedule | workflow_dispatch )'
    | outputs\. [\w-]{0,40} (?: permission | authori[sz] | allowed | member | collaborator | trusted | access )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CHECKS_PERMISSION = re.compile(
    r"""getCollaboratorPermissionLevel | collaborators/                           # GitHub's API
      | check-user-permission | repository-permission | teams-membership          # actions that call it
    """,
    re.VERBOSE,
)
_FORKS_HEAD = re.compile(
    r"head\.(?:sha|ref|repo) | head_(?:sha|ref|branch|commit|repository) | merge_commit_sha | \bpull/", re.VERBOSE
)


class AgentStep(NamedTuple):
    agent: Agent
    job: str
    events: list[str]  # those by which a stranger reaches the step
    rights: str  # what the job's token may write, or nothing
    fork_checkout: Node | None  # an earlier step that puts a fork's files where the agent works


def agent_steps(workflow: Node) -> Iterator[AgentStep]:
    events, jobs = _public_events(workflow), workflow["jobs"].fields
    restricted = _restricted_jobs(workflow["jobs"])
    for name, job in jobs.items():
        is_restricted = name in restricted
        checkout = None
        for step in job["steps"].items:
            is_restricted = is_restricted or _checks_permission(step)
            is_public = not is_restricted and not _RESTRICTS.search(step["if"].text)
            if is_public and _checks_out_a_fork(step):
                checkout = step
            for agent in agents_in(step):
                reaching = _allowed_by(step["if"], _allowed_by(job["if"], events)) if is_public else []
                yield AgentStep(agent, name, reaching, _write_rights(workflow, job), checkout)


def _public_events(workflow: Node) -> list[str]:
    triggers = workflow["on"]
    names = list(triggers.fields) or [item.text for item in triggers.items] or [triggers.text]
    return [name for name in names if name in _PUBLIC_EVENTS and not _only_by_maintainers(triggers[name]["types"])]


def _only_by_maintainers(types: Node) -> bool:
    return types.present and _MAINTAINERS_ACTIONS.issuperset([item.text for item in types.items] or [types.text])


def _allowed_by(condition: Node, events: list[str]) -> list[str]:
    """A condition that names events leaves only those, unless it has an alternative that names none."""
    named = [re.findall(r"event_name\s*==\s*'(\w+)'", choice) for choice in condition.text.split("||")]
    return [event for event in events if any(not names or event in names for names in named)]


def _restricted_jobs(jobs: Node) -> set[str]:
    """Those that ask who started them or wait for an approval, and those that need such a job."""
    dependents: dict[str, list[str]] = {}
    pending = []
    for name, job in jobs.fields.items():
        for needed in job["needs"].items or [job["needs"]]:
            dependents.setdefault(needed.text, []).append(name)
        if _RESTRICTS.search(job["if"].text) or job["environment"].present:
            pending.append(name)
    for name, job in jobs.fields.items():
        if any(map(_checks_permission, job["steps"].items)):
            pending += dependents.get(name, ())
    restricted: set[str] = set()
    while pending:
        if (name := pending.pop()) not in restricted:
            restricted.add(name)
            pending += dependents.get(name, ())
    return restricted


def _checks_permission(step: Node) -> bool:
    return bool(_CHECKS_PERMISSION.search(f"{step['uses'].text} {step['run'].text} {step['with']['script'].text}"))


def _write_rights(workflow: Node, job: Node) -> str:
    permissions = job["permissions"] if job["permissions"].present else workflow["permissions"]
    if not permissions.present:
        return "a token that no `permissions` limit"
    if permissions.text == "write-all":
        return "write access to everything"
    scopes = [name for name, level in permissions.fields.items() if level.text == "write" and name != "id-token"]
    return f"write access to {', '.join(scopes)}" if scopes else ""


def _checks_out_a_fork(step: Node) -> bool:
    inputs = step["with"]
    if step["uses"].text.lower().startswith("actions/checkout@"):
        is_at_root = inputs["path"].text.strip("./") in ("", "${{ github.workspace }}")
        return is_at_root and bool(_FORKS_HEAD.search(f"{inputs['ref'].text} {inputs['repository'].text}"))
    if step["working-directory"].present:
        return False
    fetched = False
    for call in invocations(step["run"].text):
        names_the_head = bool(_FORKS_HEAD.search(" ".join(call.arguments)))
        if call.program == "gh" and call.arguments[:2] == ["pr", "checkout"]:
            return True
        if call.program == "git" and call.arguments[:1] == ["fetch"]:
            fetched = fetched or names_the_head
        elif call.program == "git" and call.arguments[:1] in (["checkout"], ["switch"]) and (fetched or names_the_head):
            return True
    return False
