"""Coding agents in GitHub workflows."""

import pytest
import yaml

PATH = ".github/workflows/agent.yml"
TOKEN = "${{ secrets.GITHUB_TOKEN }}"
HEAD = "${{ github.event.pull_request.head.sha }}"
OPEN = {"github_token": TOKEN, "allowed_non_write_users": "*"}
SHELL = {"claude_args": '--max-turns 5 --allowedTools "Read,Bash"'}
READ_ONLY = {"contents": "read", "id-token": "write"}


def claude(**inputs):
    return {"uses": "anthropics/claude-code-action@v1", "with": inputs}


def codex(**inputs):
    return {"uses": "openai/codex-action@v1", "with": {key.replace("_", "-"): value for key, value in inputs.items()}}


def gemini(settings="{}"):
    return {"uses": "google-github-actions/run-gemini-cli@v0", "with": {"settings": settings}}


def checkout(**inputs):
    return {"uses": "actions/checkout@v6", "with": inputs}


def workflow(*steps, on="issues", earlier=None, **job):
    jobs = {**(earlier or {}), "answer": {"steps": list(steps), **job}}
    document = {"ON": on, "permissions": {"contents": "write"}, "jobs": jobs}
    return yaml.safe_dump(document, sort_keys=False).replace("'ON'", "on")


@pytest.mark.parametrize(
    ("text", "on_the_line"),
    [
        (workflow(claude(**OPEN, **SHELL)), "allowed_non_write_users"),
        (workflow(claude(**OPEN, claude_args="--dangerously-skip-permissions"), on=["issue_comment"]), "allowed_non"),
        (workflow(claude(**OPEN, settings='{"permissions": {"allow": ["Bash(*)"]}}')), "allowed_non"),
        (workflow(claude(allowed_bots="*", **SHELL), permissions=READ_ONLY), "allowed_bots"),
        (workflow(claude(**OPEN | {"github_token": "${{ secrets.BOT_PAT }}"}), permissions=READ_ONLY), "allowed_non"),
        (workflow(claude(**OPEN, **SHELL), **{"if": "github.actor != 'dependabot[bot]'"}), "allowed_non"),
        (workflow(codex(allow_users="*")), "allow-users"),
        (workflow(codex(allow_users="*", safety_strategy="unsafe"), permissions=READ_ONLY), "allow-users"),
        (workflow(gemini(), on={"issues": {"types": ["opened", "labeled"]}}), "uses"),
        (workflow({"run": 'npx @anthropic-ai/claude-code@2 -p "$BODY" --allowedTools=Bash'}), "run"),
    ],
)
def test_an_agent_that_strangers_can_drive(folder, text, on_the_line):
    [finding] = folder.write({PATH: text}).findings("RK")
    assert folder.places("RK-011")
    assert on_the_line in text.split("\n")[finding["line"] - 1]


@pytest.mark.parametrize(
    "text",
    [
        workflow(claude(**SHELL)),
        workflow(claude(**OPEN, claude_args='--allowedTools "Bash(gh issue view:*)" --disallowedTools WebFetch')),
        workflow(claude(**OPEN, claude_args="--allowedTools Bash(gh label list),Bash(gh issue view:*),Task")),
        workflow(claude(**OPEN, **SHELL), permissions=READ_ONLY),
        workflow(claude(**OPEN | {"allowed_non_write_users": "ada"}, **SHELL)),
        workflow(claude(allowed_non_write_users="*", **SHELL)),
        workflow(claude(**OPEN, **SHELL), on=["push", "pull_request", "workflow_dispatch"]),
        workflow(claude(**OPEN, **SHELL), on={"issues": {"types": ["labeled"]}}),
        workflow(claude(**OPEN, **SHELL), environment="agents"),
        workflow(gemini(), **{"if": "github.event.issue.author_association == 'MEMBER'"}),
        workflow(gemini(), on=["issues", "schedule"], **{"if": "github.event_name == 'schedule'"}),
        workflow(gemini(), needs="gate", earlier={"gate": {"if": "github.actor == 'ada'"}}),
        workflow(gemini('{"debug": ${{ vars.D }}, "tools": {"core": ["run_shell_command(gh issue view)"]}}')),
        workflow(codex(allow_users="*", sandbox="read-only")),
        workflow({"run": "claude --version; echo 'gemini --yolo'"}),
        workflow(checkout(), checkout(ref=HEAD, path="fork"), claude(), on="pull_request_target"),
        workflow(checkout(ref=HEAD), claude(), on="pull_request"),
        workflow(claude(), checkout(ref=HEAD), on="pull_request_target"),
        workflow(checkout(ref=HEAD), {"run": "make claude"}, on="pull_request_target"),
        workflow(
            checkout(ref=HEAD),
            claude(),
            on="pull_request_target",
            **{"if": "github.event.pull_request.head.repo.full_name == github.repository"},
        ),
    ],
)
def test_a_guarded_agent_is_silent(folder, text):
    assert folder.write({PATH: text}).findings("RK") == []


@pytest.mark.parametrize(
    ("step", "on"),
    [
        (checkout(ref=HEAD), "pull_request_target"),
        (checkout(ref="refs/pull/${{ github.event.number }}/merge", path="."), "pull_request_target"),
        (checkout(ref="${{ github.event.workflow_run.head_sha }}"), "workflow_run"),
        ({"run": "gh pr checkout $NUMBER"}, "pull_request_target"),
        ({"run": "git fetch origin pull/$NUMBER/head:pr\ngit switch pr"}, "pull_request_target"),
    ],
)
def test_an_agent_in_a_forks_checkout(folder, step, on):
    assert folder.write({PATH: workflow(step, codex(), on=on)}).places("RK-012") == [f"{PATH}:7"]
