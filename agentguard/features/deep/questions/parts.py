"""Single fields of template.yaml as documents, so that a question is sent, and cached by, only those that it reads."""

from collections.abc import Collection, Iterator, Sequence

from agentguard.base.errors import Skip
from agentguard.engine.project import Scope
from agentguard.features.deep.questions.documents import document, part_of
from agentguard.features.deep.questions.values import Document
from agentguard.features.trinity.manifest import manifest
from agentguard.features.trinity.profile import MANIFEST
from agentguard.features.trinity.schedules import Schedule
from agentguard.parse.nodes import Node

_SCHEDULE_FIELDS = ("name", "cron", "timezone", "message", "description", "purpose")


def required_fields(scope: Scope, *keys: str) -> tuple[Document, ...]:
    root = manifest(scope)
    for key in keys:
        if root[key].is_blank:
            raise Skip(f"{MANIFEST} has no {key}")
    return tuple(_part(scope, key, root[key]) for key in keys)


def optional_fields(scope: Scope, *keys: str) -> tuple[Document, ...]:
    """Those that are set. None if the manifest does not load or is excluded."""
    try:
        return required_fields(scope, *(key for key in keys if not manifest(scope)[key].is_blank))
    except Skip:
        return ()


def other_fields(scope: Scope, left_out: Collection[str]) -> tuple[Document, ...]:
    """For a question whose answer may stand under a key of the author's own."""
    try:
        return optional_fields(scope, *(key for key in manifest(scope).fields if key not in left_out))
    except Skip:
        return ()


def schedule_entries(scope: Scope, entries: Sequence[Schedule]) -> Document:
    """When these schedules run, what they send and what they are for."""
    kept = [
        Node(entry.node.at, {key: node for key, node in entry.node.fields.items() if key in _SCHEDULE_FIELDS})
        for entry in entries
    ]
    return _part(scope, "schedules", Node(kept[0].at, kept))._replace(part="schedules of this task")


def _part(scope: Scope, key: str, node: Node) -> Document:
    """Made from the parsed value, so that anchors are resolved, and comments and layout make no difference."""
    return part_of(document(scope, MANIFEST), key, "\n".join(_lines(f"{key}:", node)), node.at.line)


def _lines(label: str, node: Node) -> Iterator[str]:
    """YAML without its quoting, which a model would copy into its quotes."""
    first, *rest = node.text.strip().split("\n")
    yield f"{label} {first}".rstrip()
    yield from (f"  {line}" for line in rest)
    children = [*(("-", item) for item in node.items), *((f"{key}:", child) for key, child in node.fields.items())]
    for child_label, child in children:
        yield from (f"  {line}" for line in _lines(child_label, child))
