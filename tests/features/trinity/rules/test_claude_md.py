import pytest


@pytest.mark.parametrize(
    ("content", "line"), [("", 1), ("\ufeff \n", 1), ("Hi".encode("utf-16"), 1), (b"Hi\ncaf\xe9\n", 2), ("Hi\n\0", 2)]
)
def test_unreadable_instructions(agent, content, line):
    assert agent.write({"CLAUDE.md": content}).places("C-001") == [f"CLAUDE.md:{line}"]


@pytest.mark.parametrize("content", ["\ufeff# Scout\r\n", "@AGENTS.md", "你是销售助理"])
def test_readable_instructions(agent, content):
    assert agent.write({"CLAUDE.md": content}).result("C-001")["status"] == "pass"


def test_a_missing_file_is_left_to_f002(agent):
    assert agent.write({"CLAUDE.md": None}).result("C-001")["message"] == "CLAUDE.md is missing (F-002)"


@pytest.mark.parametrize(("lines", "places"), [(2000, []), (2001, ["CLAUDE.md:2001"])])
def test_length(agent, lines, places):
    assert agent.write({"CLAUDE.md": "Rule.\n" * lines}).places("C-007") == places
