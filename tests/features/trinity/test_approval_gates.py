import pytest

from agentguard.features.trinity.approval_gates import approval_gates


@pytest.mark.parametrize(
    "text",
    [
        "### [APPROVAL GATE] Review",
        "> **[Approval Gate]** Show the draft.",
        "3. **Wait for user approval** before posting.",
        "Wait for confirmation.",
        "Wait for the user's reply.",
        "Ask the user which topic to use.",
        "Confirm with the user before deleting.",
        "Present options to the user.",
        "Get user input on the plan.",
        "Await human approval.",
        "This is a human decision point.",
        "This step needs a human decision.",
        "4. **Human decision:** pick one.",
        "Ask for user approval before posting.",
        "If there is no topic, ask the user.",
        "Do not publish yet; wait for approval.",
        "Do not post, ask the user first.",
        "Never skip this step. Ask the user.",
        "| No remote | Ask user to add one |",
        "If it does not exist:\n- ask the user",
        "Never:\n- post twice\n\nThen ask the user.",
        "## What not to do\n## Steps\nAsk the user.",
        "## Interactive review\nAsk the user.",
        "```\ncode\n```\nShow the draft and\nwait for approval.",
    ],
)
def test_a_gate_is_found_on_its_line(text):
    lines = text.split("\n")
    assert [line for line, _ in approval_gates(lines)] == [len(lines)]


@pytest.mark.parametrize(
    "text",
    [
        "If an item requires a human decision, log it and go on.",
        "End the report with the items left for human decision:",
        "Human decision: none.",
        "Do not ask for user input.",
        "- [x] **No human decision points**: runs unattended.",
        "Do NOT ask the user anything.",
        "Don\u2019t wait for approval.",
        "This runs unattended, so do not\nwait for user input.",
        "Never pause, ask the user, or wait for approval.",
        "Use the default instead of stopping to ask the user.",
        "There is no need to confirm with the user.",
        "It has no [APPROVAL GATE].",
        "Human decision points: none",
        "The [APPROVAL GATE] step was removed.",
        "You must never:\n\n- ask the user\n- wait for approval",
        "**Do not**\n1. Ask the user",
        "## Anti-patterns\n### Stalling\nAsk the user for a topic.",
        "## Interactive mode\nAsk the user for a topic.",
        "When run manually, ask the user for a topic.",
        "Ask the user through the operator queue, and finish.",
        "Wait for the build to finish. Wait for confirmation from the exchange.",
        "Wait for the user list to load, then ask the user-profile service.",
        "List the pull requests that wait for approval.",
        "Flag it for human decision.",
        'Flag prompts with "ask the user" or `[APPROVAL GATE]`.',
        "> Ask the user what they want.",
        "```\nAsk the user.\n```\n<!-- [APPROVAL GATE] -->",
    ],
)
def test_what_only_looks_like_a_gate(text):
    assert list(approval_gates(text.split("\n"))) == []
