"""The doctor: this clone's set-up, and the services that the repository declares."""

from agentguard.engine.feature import Feature, Prefix, Reads

FEATURE = Feature(
    prefixes=(Prefix("SV", "Declared services", rank=190),),
    reads={"services": Reads(anything_beside=("agentarmy.services.json", ".agent/services.json"))},
)
