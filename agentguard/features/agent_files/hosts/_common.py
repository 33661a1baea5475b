"""What several hosts have in common."""

from agentguard.features.agent_files.shapes import (
    ANYTHING,
    TEXT,
    VARIABLES,
    WORDS,
    AnyOf,
    Loss,
    Part,
    Record,
    Shape,
    Topic,
)

SKIPS_SERVER = Loss("skips this server", Topic.SERVER)
SKIPS_HOOK = Loss("never runs this hook", Topic.HOOK)
LOSES_SERVERS = Loss("loads none of these servers")
LOSES_HOOKS = Loss("runs none of these hooks")
SKIPS_SKILL = Loss("skips this skill")
SKIPS_SUBAGENT = Loss("skips this subagent")

OTHER_TRANSPORTS = {"local": "stdio", "remote": "http"}
SHARED_SKILLS = ".agents/skills"


def servers_under(key: str, server: Shape) -> Record:
    """A file of MCP servers. A rule of its own reports servers that are not in a mapping under this key."""
    return Record({key: AnyOf(Record(others=Part(server, loss=SKIPS_SERVER)), ANYTHING)})


# The form that most editors document. They differ on the rest, or do not say.
PLAIN_SERVER = Record({"command": TEXT, "args": WORDS, "url": TEXT, "headers": VARIABLES, "env": Record()})
