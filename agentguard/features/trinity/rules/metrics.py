"""The metrics that template.yaml declares, and the dashboard widgets that show them."""

import re
from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import SOFT, Finding
from agentguard.base.wording import listed, suggestion
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.trinity.dashboard import widget_label, widgets
from agentguard.features.trinity.fields import is_text, wrong_type
from agentguard.features.trinity.manifest import agents, field, manifests
from agentguard.features.trinity.metrics import MOST_METRICS, faults
from agentguard.parse.nodes import Node, shown

_NOT_A_LIST = "metrics block"


@rule("D-006", "dashboard.metrics.names", SOFT, each=manifests)
def metric_names_are_plain(manifest: Node) -> Iterator[Finding]:
    """Each metric's name is letters, digits and underscores.

    The agent reports a metric's value under this name. Trinity has since retired this check in favour of D-009, and
    text output shows a fault that both find once.

    Remedy: Give each entry under `metrics:` a name such as `leads_found`.
    """
    metrics = _declared(manifest["metrics"])
    if not (metrics.is_list or metrics.is_mapping):
        yield wrong_type("metrics", metrics, "a list")._replace(fault=_NOT_A_LIST)
    names = list(metrics.fields.items())
    for metric in metrics.items:
        if not metric.is_mapping:
            yield wrong_type("a metric", metric, "a mapping")._replace(fault=_fault_at(metric))
        elif not is_text(metric["name"]):
            yield wrong_type("a metric's name", metric["name"], "text")._replace(fault=_fault_at(metric["name"]))
        else:
            names.append((metric["name"].text, metric["name"]))
    for name, node in names:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            message = f"metric name {shown(name)} is not a letter followed by letters, digits or underscores"
            yield Finding(node.at, message, fault=_fault_at(node))


@rule("D-009", "dashboard.metrics.shape", SOFT, each=manifests)
def metrics_are_well_formed(manifest: Node) -> Iterator[Finding]:
    """Trinity's registry accepts each entry of `metrics`.

    It drops an entry with any fault, even an extra key such as `icon`, and then refuses the values that the agent
    records for it. An entry needs a lowercase `name` of its own and a known `type`. Each entry gets one finding, for
    its first fault.

    Remedy: Write each entry as `- {name: leads_found, type: counter}`.
    """
    block = _declared(manifest["metrics"])
    if not block.is_list:
        yield Finding(
            block.at, f"Trinity registers no metric: `metrics` is {block.kind}, not a list", fault=_NOT_A_LIST
        )
    for metric in block.items[MOST_METRICS : MOST_METRICS + 1]:
        message = f"Trinity keeps {MOST_METRICS} metrics, and drops this one and any after it"
        yield Finding(metric.at, message, "Merge or remove some metrics.")
    registered: set[str] = set()
    for metric in block.items[:MOST_METRICS]:
        name = metric["name"]
        dropped = f"Trinity drops metric {name.shown}" if is_text(name) else "Trinity drops this metric"
        if fault := next(faults(metric), None):
            yield Finding(fault.node.at, f"{dropped}: {fault.cause}", fault.remedy, fault=_fault_at(fault.node))
        elif name.text in registered:
            yield Finding(name.at, f"{dropped}: an earlier one has that name", "Give it a name of its own.")
        else:
            registered.add(name.text)


@rule("X-009", "consistency.dashboard.bindings", SOFT, each=agents)
def bindings_resolve(agent: Scope) -> Iterator[Finding]:
    """Each widget that is bound to a metric names one that template.yaml declares.

    A widget with `metric: NAME` shows that metric's latest value, and `dims` picks one series of it. If the metric or
    a dimension is not declared, the tile shows an error that only a person at the dashboard sees.

    Remedy: Declare the metric under `metrics:` in template.yaml, or correct the name.
    """
    bound = [widget for widget in widgets(agent) if widget["metric"].value is not None or not widget["dims"].is_blank]
    if not bound:
        raise Skip("no widget is bound to a metric")
    block = field(agent, "metrics")
    # A declaration that Trinity drops counts here, since D-009 reports it.
    declared = {**block.fields, **{metric["name"].text: metric for metric in reversed(block.items)}}
    for widget in bound:
        name, label = widget["metric"], widget_label(widget)
        if name.value is None:
            yield Finding(widget["dims"].at, f"{label} has `dims` but no `metric`", "Add `metric`, or remove `dims`.")
        elif not is_text(name):
            yield wrong_type(f"the metric of {label}", name, "a name")
        elif name.text not in declared:
            message = f"{label} is bound to {name.shown}, which template.yaml does not declare"
            yield Finding(name.at, message + suggestion(name.text, declared), identity=message)
        else:
            yield from _selector_faults(label, widget["dims"], declared[name.text])


def _selector_faults(label: str, selector: Node, metric: Node) -> Iterator[Finding]:
    if selector.value is not None and not selector.is_mapping:
        message = f"the `dims` of {label} is {selector.kind}, not a mapping"
        yield Finding(selector.at, message, "Write it as `dims: {DIMENSION: VALUE}`.")
    dimensions = [entry.text for entry in metric["dimensions"].items]
    for key, value in selector.fields.items():
        if key not in dimensions:
            message = f"{label} selects by {shown(key)}, which is not a dimension of its metric"
            others = f", or use {listed(map(shown, dimensions))}" if dimensions else ""
            yield Finding(value.at, message, f"Add it to the metric's `dimensions` in template.yaml{others}.")
        elif not is_text(value):
            finding = wrong_type(f"the {shown(key)} that {label} selects", value, "text")
            yield finding._replace(remedy="Give one value, in quotes.")


def _declared(block: Node) -> Node:
    if block.is_blank:
        raise Skip("no metrics")
    return block


def _fault_at(node: Node) -> str:
    return f"metric {node.at.line} {node.text}"
