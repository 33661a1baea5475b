"""The services through which Claude can be reached. The flag or the environment chooses one, never a repository."""

import os
from typing import NamedTuple

from agentguard.base.errors import UsageError
from agentguard.features.deep.options import DEFAULT_MODEL, PROVIDER_NAMES

VARIABLE = "AGENTGUARD_PROVIDER"


class Provider(NamedTuple):
    name: str
    title: str
    extra: str  # of agentguard, which installs its client
    default_model: str
    credentials: str  # how to get them
    address_variable: str
    enforces_schema: bool = True

    @property
    def not_installed(self) -> str:
        return (
            f"the client for {self.title} is missing or broken: run `pip install '.[{self.extra}]'` in a clone of "
            "agentguard, or under pre-commit use the hook id agentguard-deep as docs/deep.md shows"
        )


ANTHROPIC = Provider(
    "anthropic",
    "Anthropic",
    "deep",
    DEFAULT_MODEL,
    "create a key in the Claude Console and set ANTHROPIC_API_KEY; a Claude subscription does not include one",
    "ANTHROPIC_BASE_URL",
)
BEDROCK = Provider(
    "bedrock",
    "Amazon Bedrock",
    "bedrock",
    f"global.anthropic.{DEFAULT_MODEL}",
    "set AWS_REGION, and AWS_BEARER_TOKEN_BEDROCK or any credentials that the AWS CLI finds",
    "ANTHROPIC_BEDROCK_BASE_URL",
    enforces_schema=False,  # it refuses `output_config.format` for the newer models
)
VERTEX = Provider(
    "vertex",
    "Vertex AI",
    "vertex",
    DEFAULT_MODEL,
    "set CLOUD_ML_REGION and ANTHROPIC_VERTEX_PROJECT_ID, and run `gcloud auth application-default login`",
    "ANTHROPIC_VERTEX_BASE_URL",
)
_BY_NAME = {provider.name: provider for provider in (ANTHROPIC, BEDROCK, VERTEX)}
_CLAUDE_CODE_SWITCHES = {"CLAUDE_CODE_USE_BEDROCK": BEDROCK, "CLAUDE_CODE_USE_VERTEX": VERTEX}


def chosen(flag: str) -> Provider:
    """Without an Anthropic key, a shell that is set up for Claude Code on a cloud needs nothing more."""
    if name := flag or os.environ.get(VARIABLE, "").strip().lower():
        if name not in _BY_NAME:
            raise UsageError(f"{VARIABLE} must be one of {', '.join(PROVIDER_NAMES)}")
        return _BY_NAME[name]
    if not (os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")):
        for switch, provider in _CLAUDE_CODE_SWITCHES.items():
            if os.environ.get(switch, "").lower() in ("1", "true"):
                return provider
    return ANTHROPIC
