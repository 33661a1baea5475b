import json
import sys
import zipfile

import pytest

from tests.features.mcp.servers import LISTED_TOOL, card, low_level, python, python_tool, script_tool
from tests.support import github_token

SOUND, INJECTED = python_tool("return name"), python_tool("os.system(name)")
UNDESCRIBED = "@mcp.tool()\ndef other(untyped): ...\n"


def test_a_sound_server_gets_its_scorecard(folder):
    run = folder.write(SOUND).agentguard("mcp", ".")
    assert run.code == 0
    assert run.out.startswith(
        "notes (server.py, mcp 1.x FastMCP)\n  tools (1): work\n\n  Tools Implementation         25/25"
    )
    assert "  pass  AF-006 " in run.out and run.out.endswith("COMPLIANT: notes scores 100/100\n")


def test_points_are_lost_in_proportion_and_rescaled(folder):
    scored = card(folder.write(python_tool("return name", helpers=UNDESCRIBED)))
    assert [(it["points"], it["possible"]) for it in scored["categories"]] == [(17, 25), (20, 20), (20, 20)]
    assert (scored["score"], scored["decision"]) == (88, "COMPLIANT")


@pytest.mark.parametrize(
    ("name", "expected"), [('"notes"', (77, "CONDITIONAL", 0)), ("", (57, "NON_COMPLIANT", 1))], ids=["77", "57"]
)
def test_the_score_decides(folder, name, expected):
    careless = "" if name else "@mcp.tool()\ndef other(it):\n    print(open(it).read())\nmcp.run()"
    text = python(careless or UNDESCRIBED)["server.py"].replace('"notes")', f"{name})")
    scored = card(folder.write({"server.py": text}))
    assert (scored["score"], scored["decision"], folder.agentguard("mcp", ".").code) == expected


def test_all_five_categories_add_up_to_100(folder):
    more = '@mcp.resource("notes://all")\ndef all():\n    "Everything."\n@mcp.prompt()\ndef ask():\n    "Asks."'
    categories = card(folder.write(python_tool("return name", helpers=more)))["categories"]
    assert [it["points"] for it in categories] == [it["possible"] for it in categories] == [25, 20, 15, 20, 20]


def test_an_injection_fails_at_any_score_unless_its_rule_is_left_out(folder):
    run = folder.write(INJECTED).agentguard("mcp", ".")
    assert run.code == 1 and "Critical:\nserver.py:11: MCP-017 SEM-INC/C tool work passes name" in run.out
    assert run.out.endswith("NON_COMPLIANT: notes scores 92/100, but tool work passes name to a shell (MCP-017)\n")
    assert folder.agentguard("mcp", ".", "--ignore", "MCP-017").code == 0
    assert folder.write({".agentguard.toml": '[severity]\nMCP-017 = "soft"\n'}).agentguard("mcp", ".").code == 0


def test_the_markdown_report(folder):
    out = folder.write(python_tool("eval(name)")).agentguard("mcp", ".", "--format", "markdown").out
    for part in ("# MCP VALIDATOR REPORT", "## MCP Compliance Score: 92/100", "| Tools Implementation | 25 | 25 |"):
        assert part in out
    assert "`server.py:11`" in out.partition("### Critical (Must Fix)")[2].partition("###")[0]
    assert "- ✓ AF-005" in out and "- ✗ AF-006" in out


def test_the_scorecard_json_leads_with_the_worst_server(folder):
    folder.write(SOUND, "a").write(script_tool("execSync(name);"), "b")
    document = json.loads(folder.agentguard("mcp", ".", "--format", "scorecard").out)
    assert document["result"].pop("reason") == "tool work passes name to a shell (MCP-017)"
    assert document["result"] == {"score": 92, "max_score": 100, "decision": "NON_COMPLIANT", "threshold": 80}
    (issue,) = document["categories"][-1]["findings"][1]["issues"]
    assert (issue["file_path"], issue["line_number"], issue["failure_code"]) == ("b/server.ts", 9, "SEM-INC/C")
    assert document["summary"]["total_issues"] == document["summary"]["by_type"]["security"] == 1
    assert [it["result"]["decision"] for it in document["other_servers"]] == ["COMPLIANT"]


def test_names_from_the_repository_cannot_drive_the_terminal_or_the_report(folder):
    folder.write(python('@mcp.tool(name="a\\x1b[2J|<img src=x>")\ndef work(): ...'))
    assert "\x1b" not in folder.agentguard("mcp", ".").out
    assert "<img" not in folder.agentguard("mcp", ".", "--format", "markdown").out


@pytest.mark.parametrize("form", ["text", "markdown", "scorecard", "json"])
def test_a_path_with_no_server_fails(folder, form):
    run = folder.write({"main.py": "print(1)"}).agentguard("mcp", ".", "--format", form)
    assert run.code == 1 and "NON_COMPLIANT" in run.out


def test_a_file_or_a_fixture_can_be_named(repo):
    repo.write(SOUND, "tests/fixtures").write({"other.py": INJECTED["server.py"]}, "tests/fixtures")
    assert card(repo, "tests/fixtures/server.py")["decision"] == "COMPLIANT"


def test_ignored_built_output_is_read_when_there_is_no_source(repo):
    repo.write({".gitignore": ".env\ndist/\nnode_modules/\n"})
    repo.write(low_level(LISTED_TOOL), "dist").write(low_level(""), "node_modules/other/dist")
    assert card(repo)["path"] == "dist/server.js"


@pytest.mark.parametrize(
    "arguments", [["nowhere"], [".", "--probe"], [".", "--", "node"], [".", "--timeout", "0"], [".", "--select", "S"]]
)
def test_bad_usage_is_one_line(folder, arguments):
    run = folder.agentguard("mcp", *arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)


HELPED = {
    **python_tool("from lib.run import run\nreturn run(name)"),
    "lib/run.py": "import subprocess\ndef run(it):\n    subprocess.run(['ls', it])\n",
}
UNSAFE_HELPER = {"lib/run.py": "import os\ndef run(it):\n    os.system('ls ' + it)\n"}


def test_a_commit_of_an_injection_is_blocked_and_a_sound_one_is_silent(repo):
    assert repo.stage(SOUND).agentguard("hook") == (0, "", "")
    run = repo.stage(INJECTED).agentguard("hook")
    assert run.code == 1 and "server.py:11: MCP-017" in run.text and "MCP-000" not in run.text


@pytest.mark.parametrize("manifest", [{}, {"pyproject.toml": '[project]\ndependencies = ["mcp>=1"]\n'}])
def test_a_helper_that_makes_an_injection_is_blocked(repo, manifest):
    crowd = {f"docs/{number}.md": "" for number in range(500)}
    repo.commit({**HELPED, **manifest, **crowd})
    run = repo.stage(UNSAFE_HELPER).agentguard("hook")
    assert run.code == 1 and "lib/run.py:3: MCP-017" in run.text


@pytest.mark.parametrize("place", ["notes.py", "mcp_notes/server.py"])
def test_a_helper_finds_its_server_with_no_manifest(repo, place):
    repo.commit({place: HELPED["server.py"], "lib/run.py": HELPED["lib/run.py"]}, under="odd [name]")
    assert repo.stage(UNSAFE_HELPER, under="odd [name]").agentguard("hook").code == 1


def test_removing_a_guard_blocks_although_the_call_is_in_an_untouched_file(repo):
    guard = "def need(it):\n    assert it.isalnum()\n"
    repo.commit({**python_tool("from guard import need\nneed(name)\nos.system(name)"), "guard.py": guard})
    assert repo.stage({"guard.py": "def need(it):\n    pass\n"}).agentguard("hook").code == 1


def test_an_old_fault_does_not_block_an_unrelated_change(repo):
    repo.commit({**HELPED, **UNSAFE_HELPER})
    assert repo.stage({"lib/other.py": "x = 1\n"}).agentguard("hook") == (0, "", "")


def test_a_secret_that_was_already_committed_does_not_block(repo):
    repo.commit(python(f'KEY = "{github_token()}"'))
    assert repo.stage(python(f'# edited\nKEY = "{github_token()}"')).agentguard("hook").code == 0


def test_a_commit_with_no_server_loads_no_parser(repo):
    repo.stage({"app.ts": "export const a = 1;\n", "app.py": "a = 1\n"})
    program = "import sys; from agentguard.cli import main; main(['hook']); print(*sys.modules)"
    loaded = repo.run(sys.executable, "-c", program).out.split()
    assert "agentguard.features.mcp.analyser.discovery" in loaded
    assert not {
        "tree_sitter",
        "agentguard.features.mcp.analyser.analysis",
        "agentguard.features.mcp.analyser.model",
    } & set(loaded)


@pytest.mark.parametrize("arguments", [["notes.mcpb"], ["."], ["notes.mcpb", "--format", "markdown"]])
def test_an_archive_is_named_as_unread_and_gets_no_score(folder, arguments):
    with zipfile.ZipFile(folder.path / "notes.mcpb", "w") as archive:
        archive.writestr("server.py", python_tool("return name")["server.py"])
    run = folder.agentguard("mcp", *arguments)
    assert run.code == 1 and "it is an archive" in run.out and "/100" not in run.out
