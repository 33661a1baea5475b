"""The service manifest, which tells `agentguard doctor` what a repository runs."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from agentguard.base import paths
from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import Finding, Location
from agentguard.engine.project import Scope, once
from agentguard.features.doctor import addresses
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text

MANIFESTS = ("agentarmy.services.json", ".agent/services.json")
VERSION = "agentarmy.services.v1"
KINDS = ("frontend", "backend", "database")
ADDRESS_FIELDS = ("health_url", "url", "host", "url_env")
_TEXT_FIELDS = ("name", "kind", "path", "build", "test", "openapi", *ADDRESS_FIELDS, "admin_url_env")
FIELDS = (*_TEXT_FIELDS, "port", "required", "tables", "read_only")
_LONGEST_PATH = 1000


class Service(NamedTuple):
    """An entry whose shape is sound. `folder` and `contract` are paths from the top."""

    node: Node
    name: str  # as it appears in check ids
    kind: str
    required: bool
    folder: str
    contract: str

    def text(self, field: str) -> str:
        return (self.node[field].string or "").strip()

    @property
    def address_at(self) -> Location:
        return next((self.node[field].at for field in ADDRESS_FIELDS if self.text(field)), self.node.at)


class Manifest(NamedTuple):
    path: str
    entries: list[Node]
    services: list[Service]
    faults: list[Finding]


@once
def service_manifests(scope: Scope) -> list[Manifest]:
    """Those at the top of the repository. The first is the one in force."""
    return [_manifest(scope, path) for path in MANIFESTS if not scope.root and scope.has(path)]


def declared_address(node: Node) -> addresses.Address | None:
    """The address that a sound entry itself holds."""
    if url := node["health_url"].string or node["url"].string:
        return addresses.from_url(url)
    return addresses.from_host(node["host"].text, int(node["port"].text)) if node["host"].string else None


def read_contract(text: Text) -> Node:
    """A JSON or YAML schema. One that is past a limit is skipped, since real contracts can be huge."""
    from agentguard.parse.yaml_file import read_yaml

    try:
        return read_json(text) if text.path.lower().endswith(".json") else read_yaml(text).root
    except UnreadableError as error:
        if "the limit of" in error.cause:
            raise Skip(f"{text.path} was not parsed: {error.cause}") from None
        raise


def openapi_faults(text: Text) -> Iterator[Finding]:
    try:
        document = read_contract(text)
    except UnreadableError as error:
        yield Finding(error.at, f"the contract does not parse: {error.cause}", fault="contract")
        return
    if not document["openapi"].text and not document["swagger"].text:
        yield Finding(text.at(1), "the contract has no `openapi` or `swagger` version", fault="contract")


def _manifest(scope: Scope, path: str) -> Manifest:
    try:
        root = read_json(Text(path, scope.read(path) or b""))
    except UnreadableError as error:
        fault = Finding(error.at, f"the service manifest does not parse: {error.cause}", "Correct the JSON.")
        return Manifest(path, [], [], [fault])
    if not root["services"].is_list:
        remedy = 'Write it as `{"services": [...]}`, with one entry for each service.'
        return Manifest(path, [], [], [Finding(root["services"].at, "the manifest needs a `services` list", remedy)])
    manifest = Manifest(path, list(root["services"].items), [], [])
    if (version := root["schema_version"]).present and version.value != VERSION:
        message = f"schema_version is {version.shown}, not `{VERSION}`"
        manifest.faults.append(Finding(version.at, message, "Correct the version, or leave it out."))
    names: set[str] = set()
    for entry in manifest.entries:
        name = _slug(entry["name"].text)
        faults = list(_type_faults(entry)) or [*_path_faults(entry), *_address_faults(entry), *_catalog_faults(entry)]
        if name and name in names:
            faults.append((entry["name"], "an earlier service has the same name"))
        names.add(name)
        manifest.faults.extend(Finding(node.at, f"service {name or 'entry'}: {what}") for node, what in faults)
        if not faults:
            required = entry["required"].value is not False
            manifest.services.append(Service(entry, name, _kind(entry), required, *_paths(entry)))
    return manifest


def _slug(text: str) -> str:
    """Only ASCII is replaced, since `\\w` would also drop the vowel signs of many scripts."""
    return re.sub(r"(?:(?![\w-])[\0-\x7f])+", "-", normalize("NFC", text)).strip("-")


def _type_faults(entry: Node) -> Iterator[tuple[Node, str]]:
    if not entry.is_mapping:
        yield entry, f"it is {entry.kind}, not a mapping of fields"
        return
    for field in _TEXT_FIELDS:
        node = entry[field]
        if node.value is not None and node.string is None:
            yield node, f"{field} is {node.kind}, not text"
        elif field in ("name", "kind") and not _slug(node.string or ""):
            yield node, f"it has no {field}"
        elif re.search(r"[\0\ud800-\udfff]", node.text):
            yield node, f"{field} holds a character that is not text"
    if not isinstance(entry["required"].value, bool | None):
        yield entry["required"], f"required is {entry['required'].kind}, not true or false"
    port = entry["port"]
    if port.value is not None and not (re.fullmatch(r"[0-9]{1,5}", port.text) and 0 < int(port.text) < 65536):
        yield port, "port is not a whole number from 1 to 65535"


def _paths(entry: Node) -> tuple[str, str]:
    folder, contract = ((entry[field].string or "").strip().replace("\\", "/") for field in ("path", "openapi"))
    top_based = posixpath.normpath(folder), contract and posixpath.normpath(posixpath.join(folder, contract))
    return "" if top_based[0] == "." else top_based[0], top_based[1]


def _path_faults(entry: Node) -> Iterator[tuple[Node, str]]:
    for field, path in zip(("path", "openapi"), _paths(entry), strict=True):
        if paths.within(path, "..") or re.match(r"/|[A-Za-z]:", path):
            yield entry[field], f"{field} must be relative, and stay inside the repository"
            return
        if len(path) > _LONGEST_PATH:
            yield entry[field], f"{field} is longer than the limit of {_LONGEST_PATH:,} characters"
            return


def _kind(entry: Node) -> str:
    return _slug(entry["kind"].text).lower()


def _catalog_faults(entry: Node) -> Iterator[tuple[Node, str]]:
    if _kind(entry) != "database":
        return
    if not isinstance(entry["read_only"].value, bool | None):
        yield entry["read_only"], f"read_only is {entry['read_only'].kind}, not true or false"
    tables = entry["tables"]
    if tables.value is not None and not (tables.is_list and all((item.string or "").strip() for item in tables.items)):
        yield tables, "tables is not a list of names"


def _address_faults(entry: Node) -> Iterator[tuple[Node, str]]:
    is_database = _kind(entry) == "database"
    given = [field for field in ("health_url", "url", "host") if entry[field].string]
    if is_database and not given and not entry["url_env"].string:
        yield entry, "a database needs url, url_env, or host and port"
    for field in ("url_env", "admin_url_env"):
        if entry[field].string and not re.fullmatch(r"[A-Za-z_]\w*", entry[field].text):
            yield entry[field], f"{field} must be the name of an environment variable"
    if given == ["host"] and entry["port"].value is None:
        yield entry["host"], "host needs a port"
        return
    try:
        address = declared_address(entry)
    except ValueError as error:
        has_variable = re.search(r"\$[{A-Z]", entry[given[0]].text)
        cause = "holds a variable, which is not expanded; name one with the URL in url_env" if has_variable else error
        yield entry[given[0]], f"{given[0]} {cause}"
        return
    if address and given[0] == "health_url" and not is_database and address.protocol not in ("http", "https"):
        yield entry["health_url"], "health_url must start with http:// or https://"
