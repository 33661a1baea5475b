"""dashboard.yaml, and whether Trinity can draw it."""

from collections.abc import Iterator

from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import HARD, INFO, SOFT, Finding
from agentguard.base.wording import listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files.layout import DASHBOARD
from agentguard.features.trinity.dashboard import COLORS, dashboards, parsed_dashboard, widget_label, widgets
from agentguard.features.trinity.fields import wrong_type, wrong_value
from agentguard.features.trinity.manifest import agents
from agentguard.features.trinity.not_loading import not_loading
from agentguard.parse.nodes import Node, shown

_REQUIRED = {
    "metric": ("label", "value"),
    "status": ("label", "value", "color"),
    "progress": ("label", "value"),
    "text": ("content",),
    "markdown": ("content",),
    "table": ("columns", "rows"),
    "list": ("items",),
    "link": ("label", "url"),
    "image": ("src", "alt"),
    "divider": (),
    "spacer": (),
}
_BINDABLE = ("metric", "status", "progress")
_MISTAKEN_FOR = {
    "content": ("text", "value", "label"),
    "items": ("values", "list", "content"),
    "url": ("href", "link"),
    "label": ("title", "name", "text"),
    "color": ("colour",),
    "src": ("url",),
}
_SHORTEST_REFRESH = 5


@rule("F-010", "structure.dashboard.present", SOFT, each=agents)
def dashboard_exists(agent: Scope) -> Iterator[Finding]:
    """The agent has a dashboard.yaml.

    Without one its Dashboard tab in Trinity is empty. An agent that writes the file as it runs can say so by
    listing it in .gitignore.

    Remedy: Add dashboard.yaml with a title and sections, or ignore it if the agent writes it at run time.
    """
    if not agent.has(DASHBOARD):
        if agent.files.ignores.hides(agent.path(DASHBOARD)):
            raise Skip(f"{DASHBOARD} is ignored, so the agent writes it at run time")
        yield Finding(agent.at(DASHBOARD), f"there is no {DASHBOARD}, so the agent's Dashboard tab is empty")


@rule("D-001", "dashboard.yaml.syntax", SOFT, each=agents)
def dashboard_loads(agent: Scope) -> Iterator[Finding]:
    """dashboard.yaml is one YAML mapping.

    Trinity draws nothing from a file with a syntax error, a key that appears twice or an alias.

    Remedy: Correct the YAML at that line.
    """
    try:
        document = parsed_dashboard(agent)
    except UnreadableError as error:
        yield not_loading(agent, error)
        return
    if not document.root.is_mapping:
        refusal = UnreadableError(document.root.at, f"it is {document.root.kind}, not a mapping of keys")
        yield not_loading(agent, refusal, "Start the file with `title:` and `sections:`.")
    for key, at in document.duplicates:
        yield Finding(at, f"does not load: the key {shown(key)} appears twice")
    for at in document.aliases[:1]:
        yield Finding(at, "does not load: Trinity allows no aliases in a dashboard", "Write each value out in full.")


@rule("LD-103", "loading.trinity.dashboard-outline", SOFT, each=dashboards)
def dashboard_has_an_outline(dashboard: Node) -> Iterator[Finding]:
    """dashboard.yaml has a title, and sections that hold its widgets.

    Without either, Trinity draws nothing, and its own checks do not notice. Widgets at the top level are not drawn.

    Remedy: Give the file a `title` and a `sections` list, and each section a `widgets` list.
    """
    title, sections = dashboard["title"], dashboard["sections"]
    if title.is_blank or not title.text:
        yield _nothing_drawn(wrong_type("title", title, "text"))
    if not sections.items:
        yield _nothing_drawn(wrong_type("sections", sections, "a list"))
    elif dashboard["widgets"].items:
        yield Finding(dashboard["widgets"].at, "widgets outside a section are not drawn", "Move them into a section.")
    for number, section in enumerate(sections.items, 1):
        if not section["widgets"].is_list:
            yield Finding(section["widgets"].at, f"section {number} has no list of widgets")


def _nothing_drawn(finding: Finding) -> Finding:
    return finding._replace(message=f"{finding.message}, so Trinity draws no dashboard")


@rule("D-002", "dashboard.widget.type", SOFT, each=widgets)
def widget_type_is_known(widget: Node) -> Iterator[Finding]:
    """Each widget has a type that Trinity draws.

    A widget of any other type, such as `chart`, is dropped without a word.

    Remedy: Use metric, status, progress, text, markdown, table, list, link, image, divider or spacer.
    """
    if not widget.is_mapping:
        yield wrong_type("a widget", widget, "a mapping with a type")
    elif widget["type"].text not in _REQUIRED:
        yield wrong_value("a widget's type", widget["type"], "one that Trinity draws")


@rule("D-003", "dashboard.widget.fields", HARD, each=agents)
def widgets_have_their_fields(agent: Scope) -> Iterator[Finding]:
    """Each widget has the fields that its type needs.

    Trinity drops a widget that lacks one. A metric, status or progress widget that is bound with `metric: NAME` needs
    only a label. A dashboard that does not parse fails this rule, since nothing in it can be vouched for.

    Remedy: Add the field to the widget.
    """
    try:
        parsed_dashboard(agent)
    except UnreadableError as error:
        yield not_loading(agent, error)
        return
    for widget in widgets(agent):
        kind = widget["type"].text
        required = ("label",) if kind in _BINDABLE and not widget["metric"].is_blank else _REQUIRED.get(kind, ())
        if missing := [key for key in required if not widget[key].present]:
            message = f"{widget_label(widget)} has no {listed(f'`{key}`' for key in missing)}"
            yield Finding(widget.at, message, _renaming(widget, missing))


def _renaming(widget: Node, missing: list[str]) -> str:
    """The remedy, if the one missing field is there under another name."""
    others = _MISTAKEN_FOR.get(missing[0], ()) if len(missing) == 1 else ()
    return next((f"Rename `{other}` to `{missing[0]}`." for other in others if widget[other].present), "")


@rule("D-004", "dashboard.progress.range", SOFT, each=widgets)
def progress_is_a_percentage(widget: Node) -> Iterator[Finding]:
    """A progress widget's value is from 0 to 100.

    Trinity cuts the bar off at either end, which hides the mistake behind the number.

    Remedy: Write the value as a percentage.
    """
    value = widget["value"]
    if widget["type"].text == "progress" and isinstance(value.value, int | float) and not 0 <= value.value <= 100:
        yield wrong_value(f"the value of {widget_label(widget)}", value, "from 0 to 100")


@rule("D-005", "dashboard.status.color", SOFT, each=widgets)
def status_color_is_known(widget: Node) -> Iterator[Finding]:
    """A status widget's color is one of Trinity's seven.

    No other name, and no hex code, is drawn.

    Remedy: Use green, red, yellow, gray, blue, orange or purple.
    """
    color = widget["color"]
    if widget["type"].text == "status" and color.present and color.text not in COLORS:
        yield wrong_value(f"the color of {widget_label(widget)}", color, "one that Trinity draws")


@rule("D-008", "dashboard.refresh.interval", INFO, each=dashboards)
def refresh_is_not_too_frequent(dashboard: Node) -> Iterator[Finding]:
    """The dashboard refreshes no more often than every 5 seconds.

    Each refresh is a request to the agent's container. Trinity reads `refresh`, and its own check reads
    `refresh_interval`, so both are judged.

    Remedy: Set `refresh` to 5 or more, or leave it out for every 30 seconds.
    """
    for key in ("refresh", "refresh_interval"):
        seconds = dashboard[key].value
        if not isinstance(seconds, int | float | None):
            yield wrong_type(key, dashboard[key], "a number of seconds")
        elif seconds is not None and seconds < _SHORTEST_REFRESH:
            yield wrong_value(key, dashboard[key], f"at least {_SHORTEST_REFRESH} seconds")
