import pytest

from tests.support import AGENT_FILES

OUTLINE = "title: Scout\nsections:\n  - widgets:\n      - {type: divider}\n"


def test_a_dashboard_exists_or_is_written_at_run_time(agent):
    assert agent.places("F-010,D") == ["dashboard.yaml"]
    assert agent.write({".gitignore": AGENT_FILES[".gitignore"] + "dashboard.yaml\n"}).places("F-010") == []


@pytest.mark.parametrize(
    ("widget", "code"),
    [
        ("{type: chart}", "D-002"),
        ("{label: A}", "D-002"),
        ("metric", "D-002"),
        ("{type: text, text: Hi}", "D-003"),
        ("{type: list, values: [a]}", "D-003"),
        ("{type: link, label: A, href: b}", "D-003"),
        ("{type: table, columns: []}", "D-003"),
        ("{type: image, src: a.png}", "D-003"),
        ("{type: status, label: A, value: up}", "D-003"),
        ("{type: metric, metric: leads}", "D-003"),
        ("{type: progress, label: A, value: 100.5}", "D-004"),
        ("{type: progress, label: A, value: -1}", "D-004"),
        ("{type: status, label: A, value: up, color: grey}", "D-005"),
        ("{type: status, label: A, metric: health}", None),
        ("{type: metric, label: A, value: 0, color: pink}", None),
        ("{type: progress, label: A, value: 100}", None),
        ('{type: progress, label: A, value: "{{share}}"}', None),
        ("{type: list, items: []}", None),
    ],
)
def test_widgets(agent, widget, code):
    checks = agent.write({"dashboard.yaml": f"{OUTLINE}      - {widget}\n"}).checks("check", "--select", "D,LD-103")
    found = [(check["evidence"]["code"], it["line"]) for check in checks for it in check["evidence"]["findings"]]
    assert found == ([(code, 5)] if code else [])


def test_a_misnamed_field_is_pointed_out(agent):
    agent.write({"dashboard.yaml": OUTLINE + "      - {type: link, label: A, href: b}\n"})
    assert "Rename `href` to `url`." in agent.agentguard("check").out


def test_a_dashboard_that_does_not_parse_blocks_once(agent):
    agent.stage({"dashboard.yaml": OUTLINE + "refresh: a: b\n"})
    assert agent.places("D-001") == agent.places("D-003") == ["dashboard.yaml:5"]
    run = agent.agentguard("hook")
    assert (run.code, run.text.count("\ndashboard.yaml:5")) == (1, 1)


@pytest.mark.parametrize(
    ("content", "line"), [("", 1), ("- a\n", 1), (OUTLINE + "title: B\n", 5), (OUTLINE + "a: &a 1\nb: *a\n", 6)]
)
def test_other_dashboards_that_trinity_refuses(agent, content, line):
    assert agent.write({"dashboard.yaml": content}).places("D,LD-103") == [f"dashboard.yaml:{line}"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("sections: [{widgets: []}]\n", 1),
        ("title: A\nsections: []\n", 2),
        ("title: A\nwidgets: [{type: divider}]\n", 1),
        (OUTLINE + "widgets: [{type: divider}]\n", 5),
        (OUTLINE + "  - title: Empty\n", 5),
    ],
)
def test_the_outline(agent, content, line):
    assert agent.write({"dashboard.yaml": content}).places("LD-103") == [f"dashboard.yaml:{line}"]


@pytest.mark.parametrize(
    ("line", "fires"),
    [("refresh: 4", True), ("refresh_interval: 0", True), ("refresh: 30s", True), ("refresh: 5", False)],
)
def test_refresh(agent, line, fires):
    assert agent.write({"dashboard.yaml": f"{OUTLINE}{line}\n"}).places("D-008") == ["dashboard.yaml:5"] * fires


@pytest.mark.parametrize("name", ["dashboard.yaml", "template.yaml"])
@pytest.mark.parametrize("key", ["title: ", ""], ids=["a syntax error", "one long text to YAML"])
def test_a_conflict_is_shown_once(agent, name, key):
    run = agent.stage({name: f"<<<<<<< HEAD\n{key}A\n=======\n{key}B\n>>>>>>> other\n"}).agentguard("hook")
    assert (run.code, run.text.count(f"\n{name}:"), "merge conflict" in run.text) == (1, 1, True)


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"dashboard.yaml": OUTLINE + "      - {type: text}\n"}, "D-003"),
        ({".mcp.json.template": '{"mcpServers": {"crm": {"timeout": ${SECONDS}}}}'}, "LD-001"),
    ],
)
def test_the_commit_that_makes_an_agent_answers_for_its_files_and_later_ones_do_not(repo, files, code):
    repo.commit(AGENT_FILES | files)
    repo.commit({"template.yaml": None})
    run = repo.stage(AGENT_FILES).agentguard("hook")
    assert (run.code, code in run.text) == (1, True)
    repo.commit()
    run = repo.stage({"template.yaml": AGENT_FILES["template.yaml"] + "author: Sales\n"}).agentguard("hook")
    assert (run.code, code in run.text) == (0, False)
