"""Load a doctor.v1 file, from this tool or another, as data that fits the shipped schema and holds no secret."""

import json
import math
import re
from collections.abc import Callable
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.base.wording import listed
from agentguard.parse.text import Text
from agentguard.secrets.redaction import redact

_TYPES = {"object": "an object", "array": "a list", "string": "a string", "integer": "a whole number"}
_SECRET_KEY = r"""(?xi)
    (?: password | passwd | secret | token | credentials? | authorization
      | (?: api | access | private | secret ) .? key
    ) $
"""
_PRESENCE = ("", "set", "unset", "not set", "present", "absent", "missing")
_URL_PASSWORD = r"(://[^\s/:@]{0,200}:)[^\s/]{1,200}@"


def load(path: str, content: bytes) -> dict[str, Any]:
    text = Text(path, content)
    document = _decoded(text)
    if not isinstance(document, dict) or document.get("schema_version") != "doctor.v1":
        raise UnreadableError(text.at(), "not a doctor.v1 report: it lacks `schema_version` with that value")
    try:
        safe: dict[str, Any] = _redacted(document, cache(_redact), limits.NESTING)
    except RecursionError:
        raise UnreadableError(text.at(), "nested too deeply") from None
    if error := next(_validator().iter_errors(safe), None):
        raise UnreadableError(text.at(), f"not a valid doctor.v1 report: {_described(error)}")
    return safe


def _decoded(text: Text) -> object:
    if text.bad_line:
        raise UnreadableError(text.at(text.bad_line), "not UTF-8; save the file as UTF-8")
    if not text.content.strip():
        raise UnreadableError(text.at(), "empty; the run that was to write it may have stopped early")
    try:
        return json.loads(text.content, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        raise UnreadableError(text.at(error.lineno), f"not valid JSON: {error.msg.removesuffix(' at')}") from None
    except ValueError:
        raise UnreadableError(text.at(), "not valid JSON: a number is NaN, infinite or too long") from None
    except RecursionError:
        raise UnreadableError(text.at(), "nested too deeply") from None


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError
    return number


def _redacted(value: Any, clean: Callable[[str], str], levels_left: int) -> Any:
    """Another tool may have redacted less, so a value also goes when its key names it as a secret."""
    if levels_left < 0:
        raise RecursionError
    if isinstance(value, dict):
        return {
            clean(key): "[redacted]" if _is_secret(key, inner) else _redacted(inner, clean, levels_left - 1)
            for key, inner in value.items()
        }
    if isinstance(value, list):
        return [_redacted(item, clean, levels_left - 1) for item in value]
    return clean(value) if isinstance(value, str) else value


def _is_secret(key: str, value: object) -> bool:
    return isinstance(value, str) and value.lower() not in _PRESENCE and bool(re.search(_SECRET_KEY, key[-20:]))


def _redact(text: str) -> str:
    return redact(re.sub(_URL_PASSWORD, r"\1[redacted]@", text) if "@" in text else text)


@cache
def _validator() -> Draft202012Validator:
    formats = FormatChecker(())
    formats.checks("date-time", ValueError)(_is_time)
    schema = json.loads(files(__package__).joinpath("schemas/doctor.v1.schema.json").read_bytes())
    return Draft202012Validator(schema, format_checker=formats)


def _is_time(value: object) -> bool:
    return not isinstance(value, str) or datetime.fromisoformat(value.upper()).tzinfo is not None


def _described(error: ValidationError) -> str:
    """The library's own message quotes the value, which may be huge."""
    where = error.json_path.removeprefix("$").removeprefix(".")[:200] or "the top level"
    wanted: Any = error.validator_value
    schema: Any = error.schema
    instance: Any = error.instance
    match error.validator:
        case "required":
            return f"{where} lacks {listed(name for name in wanted if name not in instance)}"
        case "additionalProperties":
            extra = (name[:40] for name in instance if name not in schema["properties"])
            return f"{where} has a field that the schema does not allow: {listed(extra)}"
        case "enum":
            subject = f"each key of {where}" if "propertyNames" in error.schema_path else where
            return f"{subject} must be one of {', '.join(wanted)}"
        case "type":
            return f"{where} must be {_TYPES[wanted]}"
        case "format":
            return f"{where} must be a time such as 2026-05-24T12:00:00Z"
    return f"{where} must not be {'negative' if error.validator == 'minimum' else 'empty'}"
