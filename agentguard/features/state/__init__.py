"""STATE.md, the shared record of where a project stands, and its two per-user files."""

from agentguard.engine.feature import Feature, Prefix, Reads
from agentguard.engine.project import Scope

GENIE_STATE, ROOT_STATE = ".genie/STATE.md", "STATE.md"


def _may_keep_state(scope: Scope) -> bool:
    return bool(scope.project.config.state_path or scope.files.mode(GENIE_STATE) or scope.files.mode(ROOT_STATE))


FEATURE = Feature(
    prefixes=(Prefix("ST", "Project state", rank=150),),
    reads={"triad": Reads((ROOT_STATE,), when=_may_keep_state)},
)
