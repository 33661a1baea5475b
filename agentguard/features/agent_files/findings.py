"""From a fault in a host's file to a finding that names the host and what it loses."""

from collections.abc import Iterator

from agentguard.base.model import HARD, INFO, SOFT, Finding, Former, Severity, SpanEdit
from agentguard.features.agent_files.configs import ConfigFile
from agentguard.features.agent_files.declaration import Host
from agentguard.features.agent_files.shapes import Fault, Topic
from agentguard.parse.nodes import Node, Span, shown

RUN_FIX = "`agentguard fix` does that."


def config_findings(file: ConfigFile, topic: Topic) -> Iterator[Finding]:
    for fault in file.faults:
        if fault.field.loss.topic is topic:
            node = fault.field.node
            fix = key_edit(file, node, fault.new_key) if fault.new_key else _edit(file, node.span, fault.new_value)
            finding = described(file.host, fault, "the file", file.is_sample)
            remedy = f"{finding.remedy} {RUN_FIX}" if fix else finding.remedy
            yield finding._replace(remedy=remedy, fix=fix, formerly=_formerly(fault))


def described(host: Host, fault: Fault, whole: str, is_sample: bool) -> Finding:
    """`whole` is the word for what has no key."""
    field = fault.field
    subject = shown(field.name) if field.name else whole
    if field.keys and isinstance(field.keys[-1], int):
        subject = f"an item of {subject}"
    return Finding(
        field.node.at,
        f"{host.title} {field.loss.words}: {subject} {fault.cause}",
        fault.remedy,
        identity=f"{host.name} {field.name} {fault.cause}",
        severity=_severity(fault, is_sample),
    )


def key_edit(file: ConfigFile, node: Node, new_key: str) -> SpanEdit | None:
    # In TOML, several tables may start with the key, and only the first is known.
    if not node.key_span or (file.config.dialect.language == "TOML" and _is_written_again(file, node.key_span)):
        return None
    is_quoted = file.text.content[node.key_span.start] in "\"'"
    return _edit(file, node.key_span, f'"{new_key}"' if is_quoted else new_key)


def _is_written_again(file: ConfigFile, key: Span) -> bool:
    content = file.text.content
    return content.find(content[key.start : key.end], key.end) >= 0


def _edit(file: ConfigFile, span: Span | None, new: str) -> SpanEdit | None:
    """None for a link, whose target another host may need as it is."""
    if not new or not span or file.scope.files.resolve(file.path) != file.path:
        return None
    line, column = file.text.position(span.start)
    old = file.text.content[span.start : span.end]
    return None if "\n" in old else SpanEdit(file.path, line, column, old, new)


def _severity(fault: Fault, is_sample: bool) -> Severity:
    loss = fault.field.loss
    if loss.is_minor:
        return INFO
    return HARD if loss.blocks and fault.is_certain and not is_sample else SOFT


def _formerly(fault: Fault) -> tuple[Former, ...]:
    """What version 0.1 called the faults that it knew."""
    node = fault.field.node
    match fault.field.keys:
        case ("hooks",):
            return (Former("these hooks never run: `hooks` is a list, not an object of events", "LD-008"),)
        case ("hooks", str(event)) | ("hooks", str(event), int()) | ("hooks", str(event), int(), "hooks"):
            return (Former(f"this {event} hook never runs: it is not in the `hooks` list of a group", "LD-008"),)
        case ("hooks", str(event), int(), "matcher"):
            return (Former(f"this {event} matcher never fires: it is {node.kind}, not a string", "LD-009"),)
        case ("mcpServers", str(name)):
            return (Former(f"the server {shown(name)} is never loaded: it has a url but no type", "LD-011"),)
    return ()
