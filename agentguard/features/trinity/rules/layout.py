"""The files that a mature Trinity agent has, and its hooks in .trinity/."""

import re
from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import INFO, Finding, Location
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files import skills
from agentguard.features.trinity.manifest import agents, field
from agentguard.features.trinity.profile import INSTRUCTIONS
from agentguard.features.trinity.schedules import schedules
from agentguard.git.snapshot import EXECUTABLE
from agentguard.parse.text import read_text

_INSTALLS = r"(?i)\b(?:apt(?:-get)? (?:-y )?install|npm (?:install|i) (?:-g|--global)|pip3? install)\b"
_CONTRACT = r"(?i)\boutput (?:format|contract|schema)"
_NO_SKILLS = "no skills"


@rule("F-006", "structure.readme.present", INFO, each=agents)
def readme_exists(agent: Scope) -> Iterator[Finding]:
    """The agent has a README.md.

    The agent runs without one, but a person who finds the template starts there.

    Remedy: Add README.md, saying what the agent does and how to set it up.
    """
    yield from _missing(agent, "README.md")


@rule("F-007", "structure.setup-script.present", INFO, each=agents)
def setup_script_exists(agent: Scope) -> Iterator[Finding]:
    """An agent that installs packages has a .trinity/setup.sh.

    Packages that are installed by hand are lost with the container. Trinity runs this script at each start.

    Remedy: Put the install commands in .trinity/setup.sh.
    """
    if not (at := _first_mention(agent, _INSTALLS)):
        raise Skip("the instructions install no packages")
    if not agent.has(".trinity/setup.sh"):
        yield Finding(at, "this line installs a package, but there is no .trinity/setup.sh to keep it installed")


@rule("F-008", "structure.commands.present", INFO, each=agents, claude_only=True)
def scheduled_agent_has_commands(agent: Scope) -> Iterator[Finding]:
    """An agent with schedules has commands or skills for them to run.

    A task that is written down once runs the same way each time. Trinity has since retired this check.

    Remedy: Write the task as .claude/skills/NAME/SKILL.md, and schedule `/NAME`.
    """
    if not schedules(agent):
        raise Skip("no schedules")
    if not _has_skills(agent):
        yield Finding(agent.at(".claude/skills"), "the agent has schedules but no skill or command", fault=_NO_SKILLS)


@rule("F-009", "structure.skills.present", INFO, each=agents, claude_only=True)
def agent_has_skills(agent: Scope) -> Iterator[Finding]:
    """The agent has at least one skill or command.

    They are what a schedule or another agent can ask for by name.

    Remedy: Write the agent's main procedure as .claude/skills/NAME/SKILL.md.
    """
    if not _has_skills(agent):
        yield Finding(agent.at(".claude/skills"), "the agent has no skill or command", fault=_NO_SKILLS)


@rule("F-011", "structure.architecture.present", INFO, each=agents)
def architecture_is_described(agent: Scope) -> Iterator[Finding]:
    """The agent has an ARCHITECTURE.md or docs/architecture.md.

    It tells a maintainer how data flows through the agent, and what other agents it works with.

    Remedy: Describe the agent's parts, inputs and outputs in ARCHITECTURE.md or docs/architecture.md.
    """
    yield from _missing(agent, "ARCHITECTURE.md", "docs/architecture.md")


@rule("F-012", "structure.requirements.present", INFO, each=agents)
def requirements_are_written(agent: Scope) -> Iterator[Finding]:
    """The agent has a REQUIREMENTS.md or docs/memory/requirements.md.

    Written goals keep later changes from drifting. Trinity has since retired this check.

    Remedy: Write the agent's goals in REQUIREMENTS.md or docs/memory/requirements.md.
    """
    yield from _missing(agent, "REQUIREMENTS.md", "docs/memory/requirements.md")


@rule("F-013", "structure.changelog.present", INFO, each=agents)
def changelog_exists(agent: Scope) -> Iterator[Finding]:
    """The agent has a CHANGELOG.md.

    It tells an operator whether an upgrade is safe. Trinity has since retired this check.

    Remedy: Add CHANGELOG.md, with an entry for each version.
    """
    yield from _missing(agent, "CHANGELOG.md")


@rule("A-004", "autonomy.pre-check.executable", INFO, each=agents)
def pre_check_can_run(agent: Scope) -> Iterator[Finding]:
    """.trinity/pre-check is executable and starts with `#!`.

    Trinity runs it directly before each scheduled task. What counts is the mode that git records.

    Remedy: Start the script with a line such as `#!/bin/sh`, and commit it as executable.
    """
    yield from _cannot_run(agent, ".trinity/pre-check")


@rule("DP-005", "data.pre-snapshot.executable", INFO, each=agents)
def pre_snapshot_can_run(agent: Scope) -> Iterator[Finding]:
    """.trinity/pre-snapshot is executable and starts with `#!`.

    It is meant to make a consistent copy of a database before an export. Trinity has since retired this check,
    because nothing on the platform runs the hook.

    Remedy: Start the script with a line such as `#!/bin/sh`, and commit it as executable.
    """
    yield from _cannot_run(agent, ".trinity/pre-snapshot")


@rule("I-005", "composability.post-check.present", INFO, each=agents)
def output_contract_is_checked(agent: Scope) -> Iterator[Finding]:
    """An agent that promises an output format has a .trinity/post-check.

    The hook is meant to test output against the promise. Trinity has since retired this check, because nothing on
    the platform runs the hook.

    Remedy: Add a .trinity/post-check script that validates the agent's output.
    """
    if not (at := _output_contract(agent)):
        raise Skip("the agent declares no output format")
    if not agent.has(".trinity/post-check"):
        yield Finding(at, "an output format is declared here, but there is no .trinity/post-check to test it")


def _missing(agent: Scope, *names: str) -> Iterator[Finding]:
    if not any(map(agent.has, names)):
        yield Finding(agent.at(names[0]), f"there is no {names[0]}")


def _has_skills(agent: Scope) -> bool:
    """A misplaced file in .claude/skills counts, since LD-003 reports it."""
    return bool(skills.invocable(agent)) or any(path.endswith(".md") for path in agent.under(".claude/skills"))


def _first_mention(agent: Scope, pattern: str) -> Location | None:
    for name in INSTRUCTIONS:
        if (text := read_text(agent.files, agent.path(name))) and (found := re.search(pattern, text.content)):
            return text.at_offset(found.start())
    return None


def _output_contract(agent: Scope) -> Location | None:
    if at := _first_mention(agent, _CONTRACT):
        return at
    if agent.files.is_folder(agent.path("schemas")):
        return agent.at("schemas")
    keys = (field(agent, key) for key in ("output_format", "output_schema"))
    return next((node.at for node in keys if not node.is_blank), None)


def _cannot_run(agent: Scope, name: str) -> Iterator[Finding]:
    if (content := agent.read(name)) is None:
        raise Skip(f"no {name}")
    if not content.startswith(b"#!"):
        remedy = "Make a line such as `#!/bin/sh` the very first bytes, with no byte order mark."
        yield Finding(agent.at(name, 1), "the script does not start with `#!`", remedy)
    elif content.partition(b"\n")[0].endswith(b"\r"):
        remedy = "Save the script with LF line ends."
        yield Finding(agent.at(name, 1), "the `#!` line ends in CRLF, so Linux finds no such interpreter", remedy)
    if agent.files.mode(agent.files.resolve(agent.path(name)) or "") != EXECUTABLE:
        remedy = "Run `chmod +x` on it and stage it, or on Windows `git add --chmod=+x`."
        yield Finding(agent.at(name), "the script is not executable", remedy)
