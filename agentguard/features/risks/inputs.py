"""What `vet` tells the rules."""

from typing import TYPE_CHECKING

from agentguard.engine.inputs import Input

if TYPE_CHECKING:
    from agentguard.features.risks.vet.download import Download

VETTED: Input["Download | None"] = Input(None)
