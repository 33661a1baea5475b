import pytest

from tests.support import AGENT_FILES, MANIFEST

DECLARED = {"template.yaml": MANIFEST + "data_paths:\n  - data/**\n"}


@pytest.mark.parametrize(
    ("entry", "fires"),
    [
        *(
            (entry, True)
            for entry in ("/data/x", "~/data", "data/../x", "database/", ".trinity/x", "data/$(x)", "5", "")
        ),
        *((entry, False) for entry in ("data", "./data/*.db", "data/{a,b}/my files/**", "data/a..b")),
    ],
)
def test_entries_stay_under_data(agent, entry, fires):
    agent.write({"template.yaml": f"{MANIFEST}data_paths:\n  - {entry}\n"})
    assert agent.places("DP-001") == ["template.yaml:7"] * fires


@pytest.mark.parametrize(("value", "places"), [("data/**", ["template.yaml:6"]), ("[]", []), ("", [])])
def test_the_block_is_a_list_or_nothing(agent, value, places):
    assert agent.write({"template.yaml": f"{MANIFEST}data_paths: {value}\n"}).places("DP-001") == places


@pytest.mark.parametrize(
    ("entry", "other", "fires"),
    [
        ("data/**", "persistent_state: [data/cache/**]", True),
        ("data/*.db", "git: {commit_paths: [data/]}", True),
        ("data/*.db", "persistent_state: [data/*.json, workspace/**]", False),
        (".claude/x", "persistent_state: [.claude/**]", False),
    ],
)
def test_overlaps(agent, entry, other, fires):
    agent.write({"template.yaml": f"{MANIFEST}data_paths:\n  - {entry}\n{other}\n"})
    assert agent.places("DP-003") == ["template.yaml:7"] * fires


def test_local_data_is_noted_but_never_fails(agent):
    assert agent.places("DP-004") == []
    assert agent.write(DECLARED).places("DP-004") == ["template.yaml:6"]
    assert agent.result("DP-004", "--strict")["status"] == "warn"


@pytest.mark.parametrize(
    ("lines", "fires"), [("", True), ("data/*.db\n", True), ("data/\n", False), ("/data/*\n!/data/seed.csv\n", False)]
)
def test_the_data_root_is_ignored(agent, lines, fires):
    agent.write({".gitignore": AGENT_FILES[".gitignore"] + lines})
    assert agent.places("DP-002") == []
    assert agent.write(DECLARED).places("DP-002") == [".gitignore"] * fires


def test_it_warns_once_and_fix_repairs_it(agent):
    before = AGENT_FILES[".gitignore"] + "!data/seed.csv\n"
    run = agent.stage(DECLARED | {".gitignore": before}).agentguard("hook", "--select", "DP-002")
    assert (run.code, "DP-002" in run.text, agent.read(".gitignore")) == (0, True, before)
    agent.commit()
    assert agent.stage({"notes.md": "Hi\n"}).agentguard("hook").text == ""
    agent.agentguard("fix", "--select", "DP-002")
    assert agent.read(".gitignore").startswith(before)
    asked = ("data/leads.db", "data/seed.csv", ".claude/skills/a/data/words.txt")
    assert agent.git("check-ignore", *asked) == "data/leads.db"
    assert agent.stage().agentguard("hook").code == 0


def test_lists_that_are_too_long_to_compare_do_not_pass(agent):
    agent.write({"template.yaml": f"{MANIFEST}data_paths: [data/{'a/' * 2000}]\npersistent_state: [data/b]\n"})
    assert agent.result("DP-003", "--strict")["status"] == "error"
