"""Coding agents in GitHub workflows."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import layout
from agentguard.features.risks.workflows.jobs import FORK_EVENTS, AgentStep, agent_steps
from agentguard.parse.text import read_text
from agentguard.parse.yaml_file import read_yaml

_AGENT_WORDS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor-agent")


class Workflow:
    def __init__(self, scope: Scope, path: str) -> None:
        self.memo: dict[object, object] = {}
        self.scope = scope
        self.path = path


@once
def workflows(scope: Scope) -> list[Workflow]:
    return [
        Workflow(scope, path)
        for path in scope.judged
        if path.endswith((".yml", ".yaml"))
        and layout.is_at(paths.folder_of(path), ".github/workflows")
        and not layout.is_sample(scope, path)
    ]


@once
def _steps(workflow: Workflow) -> list[AgentStep]:
    text = read_text(workflow.scope.files, workflow.path)
    if not text or not any(word in text.content for word in _AGENT_WORDS):
        return []
    return [step for step in agent_steps(read_yaml(text).root) if step.events]


@rule("RK-011", "risks.workflow.open", SOFT, each=workflows)
def strangers_cannot_drive_an_agent(workflow: Workflow) -> Iterator[Finding]:
    """No workflow lets strangers drive an agent that has a shell and write access.

    The text of an issue or comment becomes the agent's input, so anyone with an account can try to make it push code or
    print a secret. A job that checks who started it, waits for a label or an environment's approval, has only narrow
    tools or has a read-only token is fine, unless the agent can read a personal token or its own API key.

    Remedy: Limit who can start it, or give it only the commands and the `permissions` that the task needs.
    """
    for step in _steps(workflow):
        agent = step.agent
        rights = agent.own_token or step.rights
        if agent.is_open and agent.has_shell and rights:
            danger = f"has a shell and {rights}"
        elif agent.is_open and agent.exposed_secret:
            danger = f"can read {agent.exposed_secret}"
        else:
            continue
        message = f"anyone can start {agent.name} in job {step.job} (on {step.events[0]}), and it {danger}"
        yield Finding(agent.at, message, identity=f"{step.job} {agent.name}")


@rule("RK-012", "risks.workflow.fork-checkout", SOFT, each=workflows)
def no_agent_runs_in_a_forks_checkout(workflow: Workflow) -> Iterator[Finding]:
    """No agent runs with the repository's secrets in a fork's checkout.

    Under `pull_request_target` and `workflow_run` a job has the secrets. With the fork's files at the top of the
    workspace, its author chooses the agent's instructions and the scripts that it runs.

    Remedy: Check out the base branch at the top, and the fork's head into a subfolder with `path`.
    """
    for step in _steps(workflow):
        events = [event for event in step.events if event in FORK_EVENTS or step.agent.is_open]
        if events and step.fork_checkout:
            message = f"job {step.job} checks out a fork's code (on {events[0]}), then runs {step.agent.name} in it"
            yield Finding(step.fork_checkout.at, f"{message} with secrets", identity=f"{step.job} {step.agent.name}")
