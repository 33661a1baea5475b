import pytest

from tests.support import MANIFEST


def with_git(agent, *lines):
    return agent.write({"template.yaml": MANIFEST + "git:\n" + "".join(f"  {line}\n" for line in lines)})


@pytest.mark.parametrize(
    ("entry", "blocks", "warns"),
    [
        *((entry, True, True) for entry in (".env", "./.mcp.json", "/.env", ".env*", "**/.env")),
        *((entry, False, True) for entry in ("content", "content/video/", "*", ".", "*.json", "*" * 5000 + "v")),
        *(
            (entry, False, False)
            for entry in (".env.example", ".mcp.json.template", "contents.md", "*.md", "[", "!.env")
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_commit_paths(agent, entry, blocks, warns):
    with_git(agent, "commit_paths:", "  - memory/", f'  - "{entry}"')
    assert agent.places("T-017") == ["template.yaml:9"] * blocks
    assert agent.places("G-003") == ["template.yaml:9"] * warns


def test_ignore_paths_excuse_a_wide_pattern_but_not_a_named_file(agent):
    with_git(agent, "ignore_paths: [.env, .mcp.json, content]", "commit_paths:", '  - "**"', "  - .env")
    assert agent.places("G-003") == ["template.yaml:10"]
    assert agent.agentguard("check").out.count("would commit .env") == 1


@pytest.mark.parametrize(
    ("listed", "fires"), [("[.env]", True), ("[]", True), ("[.env, .mcp.json]", False), ('[".env*", "*.json"]', False)]
)
def test_ignore_paths(agent, listed, fires):
    assert with_git(agent, f"ignore_paths: {listed}").places("G-004") == ["template.yaml:7"] * fires


@pytest.mark.parametrize(
    ("line", "places"),
    [("commit_paths: []", ["template.yaml:6"]), ('push_enabled: "no"', ["template.yaml:7"]), ("push_enabled: no", [])],
)
def test_push_enabled(agent, line, places):
    assert with_git(agent, line).places("G-005") == places


def test_the_block_is_optional(agent):
    assert agent.places("T-017,G-003,G-004,G-005") == []
