"""A commit hears only of the findings that no parent had."""

import json

import pytest

from tests.features.mcp.servers import python_tool
from tests.support import AGENT_FILES, MANIFEST, github_token

SILENT = (0, "", "")
ONE_OLD_FAULT = (0, "agentguard: The changed files still have 1 older fault; `agentguard check` lists it.\n", "")
BAD_NAME = MANIFEST.replace("scout", "Night Clerk")
LEAK = f'value = "{github_token()}"\n'
SKILL = ".claude/skills/post/SKILL.md"
NO_DESCRIPTION = "---\nname: post\n---\nDraft the post.\nCheck its links.\nPublish it.\n"


def new_places(repo, codes):
    return repo.places(codes, command="hook")


def dashboard(*widgets):
    listed = "".join(f"      - {widget}\n" for widget in widgets)
    return {"dashboard.yaml": f"title: Scout\nsections:\n  - widgets:\n{listed}"}


def test_an_old_fault_in_an_edited_file_is_only_counted(agent):
    start = agent.commit({"template.yaml": BAD_NAME})
    assert agent.stage({"template.yaml": f"# Moved down a line.\n{BAD_NAME}"}).agentguard("hook") == ONE_OLD_FAULT
    check = agent.result("T-002", "--staged")
    assert (check["status"], check["message"], check["evidence"]["earlier"]) == ("pass", "no new finding", 1)
    agent.commit()
    ranged = agent.agentguard("check", "--range", f"{start}..HEAD")
    assert (ranged.code, "1 older fault" in ranged.out) == (0, True)
    assert agent.places("T-002") == ["template.yaml:2"]


def test_a_runners_pass_over_all_files_shows_old_faults(agent, monkeypatch):
    agent.commit({"template.yaml": BAD_NAME})
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert new_places(agent, "T-002") == ["template.yaml:1"]


@pytest.mark.parametrize(
    ("manifest", "place"),
    [(BAD_NAME.replace("4g", "lots"), "template.yaml:5"), (BAD_NAME.replace("Night", "Day"), "template.yaml:1")],
)
def test_a_new_fault_beside_or_in_place_of_an_old_one_blocks(agent, manifest, place):
    agent.commit({"template.yaml": BAD_NAME})
    assert new_places(agent.stage({"template.yaml": manifest}), "T-002,T-005") == [place]


def test_of_two_findings_that_read_alike_the_added_one_is_new(repo):
    repo.commit({"CLAUDE.md": "See @gone.md\n"})
    assert new_places(repo.stage({"CLAUDE.md": "First read @gone.md\nSee @gone.md\n"}), "LD-006") == ["CLAUDE.md:1"]


def test_an_old_warning_is_not_printed_when_its_line_is_reworded(repo):
    repo.commit({"CLAUDE.md": "See @gone.md\n"})
    assert repo.stage({"CLAUDE.md": "# Notes\n\nRead @gone.md first.\n"}).agentguard("hook") == SILENT


def test_a_warning_follows_its_file_through_a_rename_and_an_edit(agent):
    agent.commit({SKILL: NO_DESCRIPTION})
    moved = {SKILL: None, SKILL.replace("skills/post", "skills/send"): NO_DESCRIPTION + "Tell the team.\n"}
    assert new_places(agent.stage(moved), "P-002") == []


@pytest.mark.parametrize("old_one", [NO_DESCRIPTION, None])
def test_the_same_fault_in_another_file_is_new(agent, old_one):
    agent.commit({SKILL: NO_DESCRIPTION})
    other = ".claude/skills/sum/SKILL.md"
    agent.stage({SKILL: old_one, other: "---\nname: sum\n---\nAdd up every column of a table, and round the totals.\n"})
    assert new_places(agent, "P-002") == [f"{other}:1"]


def test_a_line_that_moves_to_another_file_takes_its_finding_along(repo):
    hidden = "Be\u202e brief.\n"
    repo.commit({"CLAUDE.md": f"# Notes\n{hidden}", "AGENTS.md": "# Agents\n"})
    assert new_places(repo.stage({"AGENTS.md": f"# Agents\n{hidden}"}), "LD-014") == ["AGENTS.md:2"]
    assert new_places(repo.stage({"CLAUDE.md": "# Notes\n"}), "LD-014") == []


def test_a_fault_stays_old_when_its_position_or_extent_changes(agent):
    agent.commit(dashboard("type: status"))
    assert agent.places("D-003")
    assert agent.stage(dashboard("{type: text, content: Hi}", "type: status")).agentguard("hook").code == 0
    assert agent.stage(dashboard("type: status\n        color: red")).agentguard("hook").code == 0
    assert agent.stage(dashboard("type: status", "type: status")).agentguard("hook").code == 1


def test_a_fault_that_grows_is_new(agent):
    agent.commit(dashboard("type: status\n        color: red"))
    assert agent.stage(dashboard("type: status")).agentguard("hook").code == 1


def test_mending_the_syntax_is_not_blocked_by_the_faults_that_it_uncovers(agent):
    agent.commit({"template.yaml": BAD_NAME + "usage: /report [format: brief]: x\n"})
    assert agent.stage({"template.yaml": BAD_NAME}).agentguard("hook") == ONE_OLD_FAULT
    assert new_places(agent.stage({"template.yaml": BAD_NAME.replace("4g", "lots")}), "T-002,T-005") == [
        "template.yaml:5"
    ]


def test_mending_the_first_of_two_syntax_errors_is_not_blocked_by_the_second(agent):
    agent.commit({"template.yaml": MANIFEST + "a: b: c\nd: @e\n"})
    assert agent.stage({"template.yaml": MANIFEST + "a: b\nd: @e\n"}).agentguard("hook") == ONE_OLD_FAULT


def test_a_folder_that_becomes_an_agent_has_no_old_faults(repo):
    repo.commit({"template.yaml": "steps: []\n", ".gitignore": AGENT_FILES[".gitignore"]})
    assert new_places(repo.stage({"template.yaml": MANIFEST}), "F-002") == ["CLAUDE.md"]


@pytest.fixture
def moved(repo):
    """An agent with a bad name and no instructions, whose folder is being renamed."""
    repo.commit({"template.yaml": BAD_NAME, ".gitignore": AGENT_FILES[".gitignore"]}, "old")
    repo.git("mv", "old", "new")
    return repo


def test_old_faults_move_with_their_agent(moved):
    assert moved.stage({"template.yaml": BAD_NAME + "# Moved.\n"}, "new").agentguard("hook") == ONE_OLD_FAULT


@pytest.mark.parametrize("edit", [{"template.yaml": BAD_NAME + "y: [\n"}, {"a.py": LEAK}])
def test_a_move_excuses_nothing_new(moved, edit):
    assert moved.stage(edit, "new").agentguard("hook").code == 1


def test_a_copy_of_a_faulty_agent_is_new(moved):
    moved.git("checkout", "HEAD", "--", "old")
    assert new_places(moved, "T-002") == ["new/template.yaml:1"]


def test_in_a_merge_a_fault_of_either_parent_is_old(agent):
    agent.git("checkout", "-qb", "side")
    agent.commit({"template.yaml": BAD_NAME})
    agent.git("checkout", "-q", "main")
    agent.commit({"template.yaml": MANIFEST.replace("4g", "lots")})
    agent.git("merge", "-q", "--no-commit", "side")
    run = agent.agentguard("hook")
    assert (run.code, "2 older faults" in run.out) == (0, True)


def test_an_accepted_finding_does_not_cover_a_new_one_that_reads_alike(repo):
    repo.commit({"CLAUDE.md": "See @gone.md <!-- agentguard:allow -->\n"})
    repo.stage({"CLAUDE.md": "See @gone.md <!-- agentguard:allow -->\n\nRead @gone.md\n"})
    assert new_places(repo, "LD-006") == ["CLAUDE.md:3"]


def test_secrets_and_credential_files_keep_their_own_rules(repo):
    repo.write({"a.py": LEAK, ".env": "PORT=80\n"}).git("add", "-f", ".")
    repo.commit()
    repo.stage({"a.py": f"{LEAK}x = 1\n", ".env": "PORT=81\n"})
    assert new_places(repo, "S-003,SEC-001") == ["a.py:1", ".env"]


def test_an_old_fault_in_a_settings_file_is_counted_once(repo):
    repo.commit({".claude/settings.json": json.dumps({"model": "a"})[:-1]})
    assert repo.stage({".claude/settings.json": json.dumps({"model": "b"})[:-1]}).agentguard("hook") == ONE_OLD_FAULT


def test_an_edit_of_a_tool_repeats_no_warning_about_its_server(repo):
    repo.commit(python_tool("return open(name).read()"))
    assert repo.places("MCP-018")
    assert repo.stage(python_tool("return open(name).read().strip()")).agentguard("hook") == SILENT


def test_with_nothing_staged_the_whole_index_is_checked_except_in_a_commit(agent, monkeypatch):
    agent.commit({"template.yaml": BAD_NAME})
    run = agent.agentguard("check", "--staged")
    assert (run.code, "No change is staged" in run.out) == (1, True)
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert agent.agentguard("check", "--staged").code == 0


def test_a_possible_secret_is_mentioned_only_by_the_commit_that_adds_it(repo):
    weak = "password: " + "sunflower" + "77\n"
    assert new_places(repo.stage({"a.yaml": weak}), "SEC-002") == ["a.yaml:1"]
    repo.commit()
    assert repo.stage({"a.yaml": f"user: bot\n{weak}"}).agentguard("hook") == SILENT


def server(body, arguments="name: str", tools=1):
    head = 'import os\nfrom fastmcp import FastMCP\nfrom helper import run\n\nmcp = FastMCP("notes")\n'
    tool = '\n@mcp.tool()\ndef show_{}({}) -> str:\n    """Show one note."""\n    {}\n    return ""\n'
    source = head + "".join(tool.format(number, arguments, body) for number in range(tools)) + "mcp.run()\n"
    return {"server.py": source, "helper.py": "import os\n\ndef run(line):\n    os.popen(line)\n"}


def test_an_injection_stays_old_when_its_way_to_the_shell_changes(repo):
    repo.commit(server("os.system(name)"))
    assert repo.stage(server("run('cat ' + name)")).agentguard("hook").code == 0
    assert repo.places("MCP-017") == ["helper.py:4"]


@pytest.mark.parametrize(
    "worse",
    [
        server("run(name + page)", "name: str, page: str"),
        server("run(name); os.system(name)"),
        server("run(name)", tools=2),
    ],
)
def test_another_argument_call_or_tool_is_a_new_injection(repo, worse):
    repo.commit(server("run(name)"))
    assert len(new_places(repo.stage(worse), "MCP-017")) == 1


@pytest.mark.parametrize("body", ["run(name)", "os.system('cat ' + name)"])
@pytest.mark.parametrize("names", [{"show_0": "read"}, {"name": "title"}, {"show_0": "read", "name": "title"}])
def test_an_injection_stays_old_when_its_tool_or_argument_is_renamed(repo, body, names):
    files = server(body)
    repo.commit(files)
    for old, new in names.items():
        files["server.py"] = files["server.py"].replace(old, new)
    assert repo.stage(files).agentguard("hook").code == 0
    assert len(repo.places("MCP-017")) == 1


@pytest.mark.parametrize(("step", "code"), [(1, 0), (-1, 1)], ids=["without the shell", "with it"])
def test_taking_the_shell_away_is_a_partial_repair(repo, step, code):
    before, after = ["os.system(name)", "import subprocess; subprocess.run([name])"][::step]
    repo.commit(server(before))
    assert repo.stage(server(after)).agentguard("hook").code == code


def test_a_new_tool_does_not_inherit_the_injection_of_one_that_is_mended(repo):
    repo.commit(server("run(name)"))
    files = server("run(name)", tools=2)
    files["server.py"] = files["server.py"].replace("run(name)", "run('ls')", 1)
    assert new_places(repo.stage(files), "MCP-017") == ["helper.py:4"]


def test_many_tools_that_reach_one_call_are_one_line(repo):
    printed = repo.stage(server("run(name)", tools=12)).agentguard("hook").out
    assert (printed.count(": MCP-017 "), "(and 11 more on this line)" in printed) == (1, True)


def test_a_print_stays_old_when_it_moves_and_a_later_tool_reaches_it_too(repo):
    def printing(tools, padding):
        files = server("run(name)", tools=tools)
        return files | {"helper.py": f"{padding}def run(line):\n    print('running')\n"}

    repo.commit(printing(1, ""))
    assert repo.places("MCP-014") == ["helper.py:2"]
    assert new_places(repo.stage(printing(2, "\n")), "MCP-014") == []
