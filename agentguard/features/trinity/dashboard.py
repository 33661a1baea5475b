"""A Trinity agent's dashboard.yaml."""

from agentguard.base.errors import DoesNotLoad, Skip, UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files.layout import DASHBOARD
from agentguard.features.trinity.manifest import agents
from agentguard.parse.nodes import Node
from agentguard.parse.text import read_text
from agentguard.parse.yaml_file import Document, read_yaml

COLORS = ("green", "red", "yellow", "gray", "blue", "orange", "purple")


@once
def parsed_dashboard(scope: Scope) -> Document:
    """May raise UnreadableError."""
    agents(scope)
    if (text := read_text(scope.files, scope.path(DASHBOARD))) is None:
        raise Skip(f"no {DASHBOARD}")
    return read_yaml(text)


def dashboards(scope: Scope) -> list[Node]:
    """The top-level mapping, for rules that skip when it is broken."""
    try:
        if (root := parsed_dashboard(scope).root).is_mapping:
            return [root]
    except UnreadableError:
        pass
    raise DoesNotLoad(scope.path(DASHBOARD), f"{DASHBOARD} does not load (D-001)")


def widgets(scope: Scope) -> list[Node]:
    """Those in sections, and those at the top level, which Trinity checks but does not draw."""
    (root,) = dashboards(scope)
    return [widget for holder in (root, *root["sections"].items) for widget in holder["widgets"].items]


def widget_label(widget: Node) -> str:
    name = next((widget[key].shown for key in ("label", "title") if widget[key].text.strip()), "")
    return f"{widget['type'].text} widget {name}" if name else f"this {widget['type'].text} widget"
