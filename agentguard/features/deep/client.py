"""One request to the Messages API. The only module that imports the SDK, which takes over a second."""

import asyncio
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

import anthropic
from anthropic.types import Message, TextBlockParam

from agentguard.base.errors import NotRun
from agentguard.features.deep import prompt
from agentguard.features.deep.batches import Batch
from agentguard.features.deep.replies import shortened

_MAX_TOKENS = 8_000  # leaves room for a model that thinks before it answers
_NO_CREDENTIALS = "no Anthropic credentials: create a key in the Claude Console and set ANTHROPIC_API_KEY"
_STATUSES = {
    401: "the API rejected the credentials; check ANTHROPIC_API_KEY",
    403: "the credentials do not permit this request",
    404: "the API does not know this model or address; check --model and ANTHROPIC_BASE_URL",
    429: "the API's rate limit was reached",
    529: "the API is overloaded",
}
_STOPS = {
    "max_tokens": "the model's reply was cut off",
    "refusal": "the model refused to answer",
    "model_context_window_exceeded": "the files are too long for this model",
}


class ServiceError(Exception):
    """The API gave no reply. `retry_after` is None when trying again would not help."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Reply(NamedTuple):
    text: str
    fault: str  # why the text is no answer
    input_tokens: int  # includes the next
    cached_tokens: int
    output_tokens: int


def connect() -> anthropic.AsyncAnthropic:
    """The SDK finds the credentials and the address, in the environment or the user's profile."""
    try:
        # Its own retries would obey a Retry-After of any length.
        client = anthropic.AsyncAnthropic(max_retries=0)
    except anthropic.AnthropicError as error:
        raise NotRun(_unusable(error)) from None
    if not (client.api_key or client.auth_token or client.credentials):
        raise NotRun(_NO_CREDENTIALS)
    return client


async def send(client: anthropic.AsyncAnthropic, batch: Batch, model: str, seconds: float) -> Reply:
    blocks = [*(_block(text, cached=True) for text in batch.shared[:2]), *map(_block, [*batch.shared[2:], *batch.rest])]
    try:
        async with asyncio.timeout(seconds):  # the SDK's time-out starts again with each byte
            message = await client.messages.create(
                model=model,
                max_tokens=_MAX_TOKENS,
                system=[_block(prompt.SYSTEM, cached=True)],
                messages=[{"role": "user", "content": blocks}],
                output_config={"format": {"type": "json_schema", "schema": prompt.SCHEMA}},
            )
    except (TimeoutError, anthropic.APITimeoutError):
        raise ServiceError("the request timed out") from None
    except anthropic.APIConnectionError:
        raise ServiceError("the API cannot be reached; check the network and ANTHROPIC_BASE_URL", 0) from None
    except anthropic.APIStatusError as error:
        raise _refusal(error) from None
    except anthropic.CredentialsError as error:
        raise ServiceError(_unusable(error)) from None
    except ValueError:  # the body is not the JSON that it claims to be
        raise ServiceError("the API's reply was malformed") from None
    return _reply(message)


def _unusable(error: anthropic.AnthropicError) -> str:
    """The SDK raises, where it would otherwise find nothing, once the environment names a profile or its folder."""
    return f"{_NO_CREDENTIALS} (the SDK says: {shortened(str(error).partition('. ')[0], 300)})"


def _block(text: str, cached: bool = False) -> TextBlockParam:
    block: TextBlockParam = {"type": "text", "text": text}
    if cached:
        block["cache_control"] = {"type": "ephemeral"}
    return block


def _reply(message: object) -> Reply:
    """The SDK checks nothing in a 200 reply, and hands over a page of HTML as a string."""
    if not isinstance(message, Message) or not isinstance(message.content, list):
        raise ServiceError("the reply was not an API message; a proxy or login page may be in the way")
    texts = (getattr(block, "text", None) for block in message.content if getattr(block, "type", "") == "text")
    stop = str(message.stop_reason)
    fault = "" if stop == "end_turn" else _STOPS.get(stop, f"the model stopped early ({shortened(stop, 50)})")
    fresh, written, read, output = (
        count if isinstance(count := getattr(message.usage, f"{name}_tokens", 0), int) and count > 0 else 0
        for name in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    return Reply("".join(text for text in texts if isinstance(text, str)), fault, fresh + written + read, read, output)


def _refusal(error: anthropic.APIStatusError) -> ServiceError:
    status = error.status_code
    detail = f": {shortened(error.api_message, 200)}" if isinstance(error.api_message, str) else ""
    reason = f"{_STATUSES[status]} (HTTP {status})" if status in _STATUSES else f"the API gave HTTP {status}{detail}"
    passing = status in (408, 409, 429) or status >= 500
    return ServiceError(reason, _seconds(error.response.headers.get("retry-after", "")) if passing else None)


def _seconds(retry_after: str) -> float:
    """The header is a number of seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0
