import pytest

from tests.support import MANIFEST

SOUND = {
    "name": "scout",
    "description": "Finds sales leads.",
    "resources": "{cpu: 2, memory: 4g}",
    "display_name": "Scout",
    "version": "1.0.0",
    "author": "Sales",
    "use_cases": "[a, b, c]",
    "capabilities": "[search]",
    "metrics": "[{name: leads_found}]",
}


def write(agent, key, value):
    """A sound manifest with one field changed, or left out for None. Gives the place of that field."""
    fields = SOUND | {key: value}
    agent.write({"template.yaml": "".join(f"{name}: {text}\n" for name, text in fields.items() if text is not None)})
    return f"template.yaml:{1 if value is None else list(fields).index(key) + 1}"


FIELDS = [
    ("T-002", "name", [None, "Scout", "-a", "a_b", "12", "a" * 65, '"a\\n"'], ["a" * 64, "7-eleven", '"12"']),
    ("T-003", "description", [None, '" "', "[a]", "5"], ["Найти клиентов"]),
    ("T-004", "resources", [None, "big", "{cpu: 3}", "{cpu: 2.0}", "{cpu: true}"], ['{cpu: "16"}', "{cpu: 1}"]),
    ("T-005", "resources", [None, "[4g]", "{memory: 512m}", "{memory: 4Gi}", "{memory: 4}"], ["{memory: 4G}"]),
    ("LD-102", "resources", ["{memory: 512m}", "{memory: 3g}"], ["{memory: 32g}", "{memory: lots}"]),
    ("T-006", "display_name", [None, "", "{a: b}"], ["Sales Scout"]),
    ("T-007", "version", [None, "1", "v1.0", "1.10"], ["1.0", '"1.10"', "1.0.0-beta.1+7"]),
    ("T-008", "author", [None, '""', "no"], ["{name: Sales}"]),
    ("T-010", "use_cases", [None, "all", "[a, b]", "[a, b, c, d, e, f, g, h]"], ["[a, b, c, d, e, f, g]"]),
    ("T-011", "capabilities", [None, "[]", "search"], ["[a]"]),
    ("D-006", "metrics", ["[{name: a b}]", "[{type: gauge}]", "[a]", "{1st: {}}", "5"], ["{Leads: {}}", "[]", None]),
    ("LD-104", "runtime", ["gpt", "{type: gpt}", "[codex]"], ["Claude-Code", "{model: x}", "opencode", '""']),
    (
        "LD-104",
        "credentials",
        ["KEY", "{env_file: KEY}", "{mcp_servers: [a]}", "{mcp_servers: {a: {env_vars: [{name: KEY}]}}}"],
        ["{}", "{KEY: x}", "[KEY, {name: OTHER}]", "{env_file: [KEY], mcp_servers: {a: null}}"],
    ),
    ("LD-104", "mcp_servers", ["{a: {}}", "[{command: npx}]"], ["[a, {name: b}]", "[]"]),
    ("LD-104", "skills", ["a", "[5]"], ["[a, {name: b}]"]),
    ("LD-104", "git", ["true", "{commit_paths: memory/}"], ["{commit_paths: [memory/]}"]),
]


@pytest.mark.parametrize(("code", "key", "faulty", "sound"), FIELDS, ids=[f"{row[0]} {row[1]}" for row in FIELDS])
def test_fields(folder, code, key, faulty, sound):
    folder.write({"CLAUDE.md": "Hi\n"})
    for value in faulty:
        place = write(folder, key, value)
        assert folder.places(code) == [place], value
    for value in sound:
        write(folder, key, value)
        assert folder.places(code) == [], value


@pytest.mark.parametrize(
    ("resources", "exit_code"),
    [
        ("", 0),
        ("resources:\n", 0),
        ("resources: {cpu: 2, memory: ''}\n", 0),
        ("resources: {cpu: 2, memory: 512m}\n", 1),
        ("resources: {cpu: 0.5}\n", 1),
    ],
)
def test_only_a_size_that_creation_refuses_blocks(agent, resources, exit_code):
    run = agent.stage({"template.yaml": f"name: scout\ndescription: Finds leads.\n{resources}"}).agentguard("hook")
    assert (run.code, "T-00" in run.out, "LD-102" in run.out) == (exit_code, True, False)


def test_a_refused_size_is_accepted_once_for_both_codes(agent):
    agent.write({"template.yaml": MANIFEST.replace("4g", "3g")})
    assert len({finding["fingerprint"] for finding in agent.findings("T-005,LD-102")}) == 1


BROKEN = {
    "syntax": (MANIFEST + "tagline: one: two\n", 6),
    "duplicate": (MANIFEST + "  cpu: 4\n", 6),
    "two documents": (MANIFEST + "---\nname: other\n", 6),
    "empty": ("", 1),
    "list": ("- name\n", 1),
    "latin-1": (MANIFEST.encode() + b"author: Jos\xe9\n", 6),
    "utf-16": (MANIFEST.encode("utf-16"), 1),
    "large": (MANIFEST + "#" * 300_000, 1),
}


@pytest.mark.parametrize(("content", "line"), BROKEN.values(), ids=BROKEN)
def test_a_broken_manifest_fails_once(agent, content, line):
    checks = agent.write({"template.yaml": content}).checks("check")
    by_code = {check["evidence"]["code"]: check for check in checks}
    assert [code for code, check in by_code.items() if check["status"] in ("fail", "error")] == ["T-001"]
    assert agent.places("T-001") == [f"template.yaml:{line}"]
    for code in ("T-002", "T-017", "T-018", "A-002", "X-003", "DP-001", "DP-002"):
        assert (by_code[code]["status"], by_code[code]["message"]) == ("skip", "template.yaml does not load (T-001)")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + MANIFEST.replace("\n", "\r\n").rstrip(),
        f"---\n{MANIFEST}...\n",
        "size: &size {cpu: 2, memory: 4g}\nname: &name scout\ndescription: *name\nresources:\n  <<: *size\n",
    ],
)
def test_other_ways_to_write_a_manifest(agent, content):
    assert agent.write({"template.yaml": content}).places("T-001,T-002,T-003,T-004,T-005") == []


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ("runtime:\n  model: fast\n  type: codex", "skip"),
        ('"runtime": gemini', "skip"),
        ("runtime: OpenCode", "skip"),
        ("runtime: claude-code", "pass"),
        ("notes:\n  runtime: codex", "pass"),
    ],
)
def test_the_runtime_decides_whether_claude_rules_apply(agent, lines, status):
    assert agent.write({"template.yaml": f"{MANIFEST}{lines}\n"}).result("C-001")["status"] == status


def test_declared_skills_are_found_by_folder_name_or_command(agent):
    agent.write(
        {
            "template.yaml": MANIFEST + "skills:\n  - search\n  - name: rank\n  - digest\n  - name: reprot\n",
            ".claude/skills/search/SKILL.md": "Search.\n",
            ".claude/skills/report/SKILL.md": "Report.\n",
            ".claude/skills/scoring/SKILL.md": "---\nname: rank\n---\n",
            ".claude/commands/digest.md": "Digest.\n",
        }
    )
    (finding,) = agent.findings("X-003")
    assert (finding["line"], finding["message"].endswith("did you mean report?")) == (10, True)


def test_a_skill_that_a_plugin_may_supply_does_not_fail_a_strict_run(agent):
    agent.write({"template.yaml": MANIFEST + "skills: [search]\nplugins: [tools]\n"})
    assert agent.result("X-003", "--strict")["status"] == "warn"


def test_a_merge_conflict_is_named_once(agent):
    conflict = f"{'<' * 7} HEAD\nauthor: A\n{'=' * 7}\nauthor: B\n{'>' * 7} other\n"
    text = agent.write({"template.yaml": MANIFEST + conflict}).agentguard("check").out
    assert text.count("template.yaml:") == 1
    assert "template.yaml:6: T-001 does not load: it has an unresolved merge conflict" in text
