"""What a repository excuses is counted in every report, and announced by the change that adds it."""

import json

import pytest

from tests.support import MANIFEST, github_token

CONFIG, BASELINE = ".agentguard.toml", ".agentguard-baseline.json"
TOKEN = github_token()
LEAK = f"key = '{TOKEN}'"
MARKED = f"{LEAK}  # agentguard:allow\n"


def run_data(folder, *arguments):
    return folder.checks(*arguments)[0]["evidence"]["run"]


@pytest.fixture
def excusing(repo):
    """A repository that uses each kind of excuse once."""
    repo.write({"accepted.py": LEAK})
    assert repo.agentguard("allow", "--all", "--select", "S-003").code == 0
    config = 'exclude = ["vendor/"]\n[severity]\nS-003 = "soft"\nF-010 = "off"\n'
    repo.commit({CONFIG: config, "marked.py": MARKED, "vendor/a.py": LEAK, "lowered.py": LEAK})
    return repo


@pytest.mark.parametrize("form", ["text", "markdown", "github", "sarif", "html"])
def test_every_format_counts_each_kind_of_excuse(excusing, form):
    printed = excusing.agentguard("check", "--format", form).out
    for phrase in ("1 finding accepted", "1 finding hidden", "1 file left out", "1 finding lowered", "switched off"):
        assert phrase in printed


def test_json_counts_them_and_a_saved_report_keeps_the_counts(excusing):
    run = run_data(excusing, "check")
    assert run["excused"] == {"baseline": 1, "marker": 1, "exclude": 1, "severity": 1, "rule_off": 1}
    assert [(it["path"], it["line"]) for it in run["excuses"] if it["by"] == "marker"] == [("marked.py", 1)]
    excusing.agentguard("check", "--format", "json", "-o", "../saved.json")
    assert run_data(excusing, "report", "../saved.json") == run


def test_a_report_without_excuses_speaks_of_none(repo):
    printed = repo.write({"a.py": "x = 1\n"}).agentguard("check").out
    assert "Excused" not in printed
    assert "Obeyed" not in printed


def test_a_check_of_a_folder_names_the_config_above_it(repo):
    repo.write({CONFIG: 'exclude = ["*.snap"]\n', "tools/inner/a.py": "x = 1\n"})
    assert f"Obeyed ../../{CONFIG}." in repo.agentguard("check", "tools/inner").out


@pytest.mark.parametrize("form", ["text", "markdown", "scorecard"])
def test_a_scorecard_names_the_config_and_what_it_switched_off(repo, form):
    server = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('a')\n@mcp.tool()\ndef f() -> int:\n    return 1\n"
    repo.write({CONFIG: '[severity]\nMCP-017 = "off"\n', "server.py": server})
    printed = repo.agentguard("mcp", ".", "--format", form).out
    assert CONFIG in printed
    assert "MCP-017" in (json.loads(printed)["excuses"][0]["code"] if form == "scorecard" else printed)


def test_only_the_commit_that_adds_a_marker_hears_of_it(repo):
    run = repo.stage({"a.py": MARKED}).agentguard("hook")
    assert run.code == 0
    assert "A new allow marker excuses S-003 at a.py:1." in run.out
    repo.commit()
    assert repo.stage({"a.py": f"import os\n{MARKED}"}).agentguard("hook").text == ""
    assert repo.stage({"a.py": None, "b.py": MARKED}).agentguard("hook").text == ""


def test_a_new_secret_under_an_old_marker_is_announced(repo):
    repo.commit({"a.py": f"# agentguard:allow\n{LEAK}\n"})
    repo.stage({"a.py": f"# agentguard:allow\nkey = '{github_token(1)}'\n"})
    assert "excuses S-003 at a.py:2" in repo.agentguard("hook").out


def test_a_commit_is_told_what_its_settings_now_excuse(repo):
    repo.commit({CONFIG: 'exclude = ["old/"]\n'})
    repo.write({"a.py": LEAK}).agentguard("allow", "--all", "--select", "S-003")
    printed = repo.stage({CONFIG: 'exclude = ["old/", "new/"]\n[severity]\nSEC = "off"\n'}).agentguard("hook").out
    assert f"{CONFIG} changes: it now excludes `new/`; sets SEC to off." in printed
    assert f"{BASELINE} changes: it now accepts 1 more finding, S-003 in a.py." in printed


def test_an_edit_behind_a_linked_config_is_announced(repo):
    (repo.path / CONFIG).symlink_to("tools/gate.toml")
    repo.commit({"tools/gate.toml": 'profile = "auto"\n'})
    printed = repo.stage({"tools/gate.toml": 'exclude = ["*"]\n', "a.py": LEAK}).agentguard("hook").out
    assert f"{CONFIG} (a link to tools/gate.toml) changes: it now excludes `*`." in printed
    assert "files left out" in printed


def test_a_commit_that_mends_the_config_is_not_stopped_by_the_broken_one(repo):
    repo.commit({CONFIG: "exclude = ["})
    run = repo.stage({CONFIG: "exclude = []\n"}).agentguard("hook")
    assert (run.code, run.out) == (0, f"agentguard: {CONFIG} changes.\n")


def test_an_announcement_holds_no_secret(repo):
    run = repo.stage({CONFIG: f'exclude = ["{TOKEN}", "*.toml"]\n', f"{github_token(1)}.py": MARKED}).agentguard("hook")
    assert "new allow marker" in run.out
    assert "ghp_" not in run.text


@pytest.mark.parametrize(
    "content",
    [
        f"{LEAK}  # gitleaks:allow",
        f"{LEAK}  # pragma: allowlist secret",
        f"# agentguard:allow\n{LEAK}",
        f"  // revoked in May, agentguard:allow\r\n{LEAK}\r\n",
        f"<!-- agentguard:allow it is revoked -->\n{LEAK}",
        f"\ufeff# pragma: allowlist nextline secret\n{LEAK}",
        f"# agentguard:allow\n{LEAK}".encode("utf-16"),
        f"# agentguard:allow\n{LEAK}".encode("utf-16-le"),
    ],
    ids=range(8),
)
def test_markers_that_excuse_a_secret(repo, content):
    check = repo.write({"a.conf": content}).result("S-003")
    assert (check["status"], check["evidence"]["allowed"]) == ("pass", 1)


@pytest.mark.parametrize(
    "above",
    [
        "other = 1  # agentguard:allow",
        "# other = 'commented out'  # agentguard:allow",
        "# agentguard:allow\n",
        "# pragma: no cover",
    ],
)
def test_markers_that_do_not_reach_the_next_line(repo, above):
    assert repo.write({"a.py": f"{above}\n{LEAK}\n"}).result("S-003")["status"] == "fail"


def test_the_nextline_form_does_not_cover_its_own_line(repo):
    assert repo.write({"a.py": f"{LEAK}  # pragma: allowlist nextline secret\n"}).places("S-003") == ["a.py:1"]


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        (".mcp.json.template", '{"mcpServers": {} // agentguard:allow\n}', "LD-001"),
        (".claude/settings.json", '{\n# agentguard:allow\n"env": {}}', "LD-001"),
        ("template.yaml", f'{MANIFEST}version: "1" // agentguard:allow\n', "T-001"),
        ("template.yaml", f'{MANIFEST}version: "1" <!-- agentguard:allow -->\n', "T-001"),
    ],
)
def test_a_marker_cannot_excuse_the_syntax_error_that_it_causes(agent, name, content, code):
    assert agent.write({name: content}).result(code)["status"] == "fail"


@pytest.mark.parametrize(("name", "is_offered"), [("a.jsonc", True), ("a.json", False), ("a.csv", False)])
def test_a_comment_is_offered_only_where_the_file_can_hold_one(repo, name, is_offered):
    printed = repo.stage({name: LEAK}).agentguard("hook").out
    assert "agentguard allow " in printed
    assert ("in a comment" in printed) == is_offered
