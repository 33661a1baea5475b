"""What the engine needs to know of an agent platform in order to divide a repository among its agents."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from agentguard.engine.extensions import feature_modules
from agentguard.git.snapshot import Snapshot

if TYPE_CHECKING:
    from agentguard.engine.project import Scope

DEFAULT_RUNTIME = "claude"


class Profile(NamedTuple):
    """A feature declares this as PROFILE in its module `profile`."""

    name: str  # as in --profile and in reports
    manifest: str  # the name of the file at an agent's root
    instructions: str  # the name of an agent's usual instruction file
    is_agent: Callable[[Snapshot, str], bool]  # whether a folder holds an agent's manifest
    has_agent_files: Callable[[Snapshot, str], bool]  # whether a folder holds any other part of an agent
    runtime: Callable[["Scope"], str]  # the coding agent that runs an agent


def agent_profile() -> Profile:
    (module,) = feature_modules("profile")
    profile: Profile = module.PROFILE
    return profile
