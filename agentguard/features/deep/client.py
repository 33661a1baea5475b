"""Requests to the Messages API. The only module that imports the SDK, which takes over a second."""

import asyncio
import time
import warnings
from contextlib import suppress
from datetime import datetime
from email.utils import mktime_tz, parsedate_tz
from importlib import import_module
from json import JSONDecodeError
from typing import NamedTuple

import anthropic
from anthropic.resources.messages import DEPRECATED_MODELS
from anthropic.types import Message, OutputConfigParam, TextBlockParam

from agentguard.base.errors import NotRun
from agentguard.features.deep import prompt
from agentguard.features.deep.batches import Batch
from agentguard.features.deep.options import DEFAULT_MODEL
from agentguard.features.deep.providers import ANTHROPIC, BEDROCK, VERTEX, Provider
from agentguard.features.deep.replies import shortened

Sdk = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex

_MAX_TOKENS = 16_000  # leaves room for a model that thinks before it answers
_LOOK_UP_SECONDS = 5
_CLOUD_LIBRARIES = ("botocore", "google")
_STATUSES = {
    401: "the API rejected the credentials; {credentials}",
    403: "the credentials do not permit this request",
    404: "the API does not know this model or address; check --model and {address}",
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


class Client:
    """One model at one provider. The SDK finds the credentials and the address. Raises NotRun without them."""

    def __init__(self, provider: Provider, model: str) -> None:
        self._provider = provider
        self._model = model
        self._sdk = _connect(provider)
        self._is_retired = False
        self.notice = ""  # that the model is deprecated

    async def aclose(self) -> None:
        await self._sdk.close()

    async def look_up_model(self) -> None:
        """Learn whether the model is on its way out. The SDK knows of some, and Anthropic's own API of all."""
        if date := DEPRECATED_MODELS.get(self._model.replace("@", "-")):
            self._note_deprecation(date)
            warnings.filterwarnings("ignore", "The model .* is deprecated", DeprecationWarning)
        if not isinstance(self._sdk, anthropic.AsyncAnthropic):
            return
        with suppress(anthropic.AnthropicError, ValueError, TimeoutError):
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                info = await self._sdk.models.retrieve(self._model)
            lifecycle, retires_at = getattr(info, "lifecycle", ""), getattr(info, "retires_at", None)
            self._is_retired = lifecycle == "retired"
            if lifecycle == "deprecated":
                self._note_deprecation(f"{retires_at:%Y-%m-%d}" if isinstance(retires_at, datetime) else "")

    async def send(self, batch: Batch, seconds: float) -> Reply:
        if self._is_retired:
            raise NotRun(f"the model {self._model} is retired; choose another with --model")
        try:
            async with asyncio.timeout(seconds):  # the SDK's time-out starts again with each byte
                return _reply(await self._create(batch))
        except (TimeoutError, anthropic.APITimeoutError):
            raise ServiceError("the request timed out") from None
        except anthropic.APIConnectionError:
            advice = f"check the network and {self._provider.address_variable}"
            raise ServiceError(f"the API cannot be reached; {advice}", 0) from None
        except anthropic.APIStatusError as error:
            raise _refusal(error, self._provider) from None
        except JSONDecodeError:
            raise ServiceError("the API's reply was malformed") from None
        except Exception as error:
            if _is_about_credentials(error):
                raise ServiceError(_no_credentials(self._provider, error)) from None
            raise

    async def _create(self, batch: Batch) -> object:
        system, output = prompt.SYSTEM, OutputConfigParam()
        if self._provider.enforces_schema:
            output["format"] = {"type": "json_schema", "schema": prompt.SCHEMA}
        else:
            system += f"\n\n{prompt.FORMAT}"
        if DEFAULT_MODEL in self._model:  # it thinks by default, and a commit is waiting; older models refuse the field
            output["effort"] = "low"
        return await self._sdk.messages.create(
            model=self._model,
            max_tokens=_MAX_TOKENS,
            system=[_block(system, cached=True)],  # all that requests share, and above the minimum of 512 tokens
            messages=[{"role": "user", "content": [_block(text) for text in batch.blocks]}],
            output_config=output or anthropic.omit,
        )

    def _note_deprecation(self, date: str) -> None:
        ending = f", and will be retired on {date}" if date else ""
        self.notice = f"The model {self._model} is deprecated{ending}; choose another with --model."


def _connect(provider: Provider) -> Sdk:
    """The SDK's own retries are off, since they would obey a Retry-After of any length."""
    try:
        if provider is BEDROCK:
            bedrock = anthropic.AsyncAnthropicBedrock(max_retries=0)
            if not bedrock.api_key:  # a bearer token needs no signature
                _require(provider, "boto3")
            return bedrock
        if provider is VERTEX:
            _require(provider, "google.auth")
            return anthropic.AsyncAnthropicVertex(max_retries=0)
        own = anthropic.AsyncAnthropic(max_retries=0)
    except NotRun:
        raise
    except Exception as error:  # each cloud's library has errors of its own for a missing region or profile
        raise NotRun(_no_credentials(provider, error)) from None
    if not (own.api_key or own.auth_token or own.credentials):
        raise NotRun(f"no {ANTHROPIC.title} credentials: {ANTHROPIC.credentials}")
    return own


def _require(provider: Provider, module: str) -> None:
    try:
        import_module(module)
    except ImportError:
        raise NotRun(provider.not_installed) from None


def _is_about_credentials(error: Exception) -> bool:
    """The clouds' clients look for theirs only when they sign a request."""
    is_from_a_cloud = type(error).__module__.startswith(_CLOUD_LIBRARIES)
    is_unresolved = isinstance(error, RuntimeError | ValueError) and "resolve" in str(error)
    return is_from_a_cloud or is_unresolved or isinstance(error, anthropic.CredentialsError)


def _no_credentials(provider: Provider, error: Exception) -> str:
    cause = shortened(str(error).partition(". ")[0], 300)
    return f"no usable {provider.title} credentials: {provider.credentials} (the SDK says: {cause})"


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


def _refusal(error: anthropic.APIStatusError, provider: Provider) -> ServiceError:
    status = error.status_code
    said = error.api_message or (error.body.get("message") if isinstance(error.body, dict) else None)  # Bedrock's form
    detail = f": {shortened(said, 200)}" if isinstance(said, str) else ""
    if status not in _STATUSES:
        reason = f"the API gave HTTP {status}{detail}"
    else:
        meaning = _STATUSES[status].format(credentials=provider.credentials, address=provider.address_variable)
        # A cloud's own words tell a model that is retired from one that the account has not enabled.
        reason = f"{meaning} (HTTP {status}{detail if status in (403, 404) else ''})"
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
