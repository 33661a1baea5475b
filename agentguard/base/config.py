"""The optional .agentguard.toml. Nothing in it can start a process, open a socket or name an endpoint."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from agentguard.base import decoding
from agentguard.base.errors import UsageError
from agentguard.base.model import Rule, Severity, names_code
from agentguard.base.wording import listed, suggestion

CONFIG_FILE = ".agentguard.toml"
BASELINE_FILE = ".agentguard-baseline.json"
PROFILES = ("auto", "trinity", "generic")
_SEVERITIES: Mapping[str, Severity | None] = {**{level.name.lower(): level for level in Severity}, "off": None}


class SecretPattern(NamedTuple):
    name: str
    regex: str
    keywords: tuple[str, ...] = ()


class Config(NamedTuple):
    """A key in a table is the field `table_key`."""

    profile: str = "auto"
    exclude: tuple[str, ...] = ()  # lines in .gitignore syntax
    severity: Mapping[str, Severity | None] = {}  # None switches a rule off
    secrets_patterns: tuple[SecretPattern, ...] = ()
    state_path: str = ""
    state_version_file: str = ""
    state_stale_after: int = 5
    contracts_require_spec: bool = False
    deep_token_budget: int = 1_000_000
    artifacts_folder: str = "tests/artifacts/doctor"

    def severity_of(self, rule: Rule) -> Severity | None:
        """The severity in force, or None for a rule that is switched off. The longest name wins."""
        covering = [name for name in self.severity if names_code(name, rule.code)]
        return self.severity[max(covering, key=len)] if covering else rule.severity


def parse(content: bytes | None) -> Config:
    if content is None:
        return Config()
    import tomllib  # most repositories have no config, and this takes 10 ms

    try:
        document = tomllib.loads(decoding.decode(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{CONFIG_FILE}:{line}: not UTF-8; save the file as UTF-8") from None
    except RecursionError:
        raise UsageError(f"{CONFIG_FILE}: nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"{CONFIG_FILE}: not valid TOML: {error}") from None
    fields = {}
    for key, value in _flattened(document).items():
        if key not in _KEYS:
            raise UsageError(f"{CONFIG_FILE}: unknown key {key}{suggestion(key, _KEYS)}")
        try:
            fields[key.replace(".", "_")] = _KEYS[key](value)
        except ValueError as error:
            raise UsageError(f"{CONFIG_FILE}: {key} {error}") from None
    return Config(**fields)


def _flattened(document: dict[str, Any]) -> dict[str, Any]:
    tables = {key.partition(".")[0] for key in _KEYS}
    flat = {}
    for name, value in document.items():
        if isinstance(value, dict) and name not in _KEYS and (value or name in tables):
            flat.update({f"{name}.{key}": inner for key, inner in value.items()})
        else:
            flat[name] = value
    return flat


def _profile(value: object) -> str:
    if value not in PROFILES:
        raise ValueError(f"must be one of {listed(PROFILES)}")
    return str(value)


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
        raise ValueError("must be a list of non-empty strings")
    return tuple(value)


def _severities(value: object) -> dict[str, Severity | None]:
    if not isinstance(value, dict):
        raise ValueError('must be a table with entries such as F-010 = "off"')
    for code, level in value.items():
        if not isinstance(level, str) or level.lower() not in _SEVERITIES:
            raise ValueError(f"of {code} must be one of {listed(_SEVERITIES)}")
    return {code.upper(): _SEVERITIES[level.lower()] for code, level in value.items()}


def _secret_patterns(value: object) -> tuple[SecretPattern, ...]:
    if not isinstance(value, list) or not all(isinstance(table, dict) for table in value):
        raise ValueError("must be written as [[secrets.patterns]] tables")
    for table in value:
        for key in table.keys() - SecretPattern._fields:
            raise ValueError(f"has an unknown key {key}{suggestion(key, SecretPattern._fields)}")
        if not all(isinstance(table.get(key), str) and table[key] for key in ("name", "regex")):
            raise ValueError("needs a name and a regex in each table")
    return tuple(SecretPattern(table["name"], table["regex"], _strings(table.get("keywords", []))) for table in value)


def _inner_path(value: object) -> str:
    names = [name for name in str(value).replace("\\", "/").split("/") if name not in ("", ".")]
    if not isinstance(value, str) or not names or value.startswith(("/", "\\", "~")) or ":" in value:
        raise ValueError("must be a path from the top of the repository")
    if ".." in names or ".git" in map(str.lower, names):
        raise ValueError("must stay inside the repository, and outside .git")
    return "/".join(names)


def _count(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError("must be a whole number above 0")
    return value


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


_KEYS: Mapping[str, Callable[[object], Any]] = {
    "profile": _profile,
    "exclude": _strings,
    "severity": _severities,
    "secrets.patterns": _secret_patterns,
    "state.path": _inner_path,
    "state.version_file": _inner_path,
    "state.stale_after": _count,
    "contracts.require_spec": _switch,
    "deep.token_budget": _count,
    "artifacts.folder": _inner_path,
}
