"""Reports made by hand, so that no test of a format depends on the catalog."""

from hypothesis import strategies as st

from agentguard.base.model import HARD, INFO, SOFT, Finding, IgnoreEdit, Location, Report, Result, Rule, Status

SECRET = Rule(
    "S-003", "security.secrets.hardcoded", HARD, "No secrets", "They leak.\n\nHistory keeps them.", "Rotate it."
)
IGNORED = Rule("S-001", "security.ignore.env", HARD, ".env is ignored", "It holds keys.", "Run `agentguard fix`.")
LISTED = Rule("G-002", "git.ignore.list", SOFT, "The list is covered", "It grows.", "Run `agentguard fix`.")
CRON = Rule("A-002", "autonomy.schedule.cron", SOFT, "Schedules parse", "Or they never run.", "Correct the expression.")
README = Rule("F-009", "structure.readme.present", INFO, "There is a README", "People read it.", "Write one.")
SCORE = Rule("MCP-000", "mcp.server.score", INFO, "Servers are scored")
CARD = {
    "name": "weather",
    "path": "servers/weather",
    "tools": 3,
    "score": 72.5,
    "decision": "review",
    "categories": [
        {"name": "Security", "points": 12, "possible": 20},
        {"name": "Tests", "points": None, "possible": 0},
    ],
    "unknown": ["whether it starts"],
}

_PIECES = [
    *(
        "<img src=x onerror=alert(1)>",
        "</script>",
        "</details>",
        "<!--",
        '"',
        "'",
        "&lt;",
        "[a](http://e.test)",
        "![",
        "]",
    ),
    *("`", "``", "|", "\\", "*", "_", "__", "~~", "$", "# ", "- ", "1. ", "---", "    ", "http://e.test", "www.e.test"),
    *(
        "@team",
        "a@e.test",
        "\n",
        "\r",
        "\n::error::x",
        "::",
        ":",
        "##[",
        "%0A",
        ",",
        "\x1b[2J",
        "\u202e",
        "\udc80",
        "é",
        "a",
    ),
]
hostile_text = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=6).map("".join)


def found(rule, path, line=0, message="is wrong", **more):
    defaults = {
        "remedy": rule.remedy,
        "severity": rule.severity,
        "fingerprint": f"{rule.code}{path}{line}".encode().hex(),
    }
    return Finding(Location(path, line), message, **defaults | more)


def result(rule, root, *findings):
    status = Status.PASS if not findings else Status.FAIL if rule.severity is HARD else Status.WARN
    return Result(rule, root, status, findings[0].message if findings else rule.title, findings)


def report_of(*results, **more):
    return Report(".", {it.root: "generic" for it in results}, results)._replace(**more)


def fleet():
    """Two agents with one of everything. S-001 and G-002 report the same fault."""
    hidden = {"message": ".env is not ignored", "fault": ".env", "fix": IgnoreEdit("scout/.gitignore")}
    token = found(SECRET, "scout/CLAUDE.md", 12, "GitHub token", redaction="github-token", commit="c0ffee" * 6 + "abcd")
    results = (
        result(SECRET, "scout", token),
        result(IGNORED, "scout", found(IGNORED, "scout/.gitignore", **hidden)),
        result(LISTED, "scout", found(LISTED, "scout/.gitignore", **hidden)),
        result(CRON, "scout", found(CRON, "scout/template.yaml", 7, "minute 61 does not exist")),
        result(SECRET, "sage"),
        result(CRON, "sage", found(CRON, "sage/template.yaml", 9, "hour 25 does not exist", facts={"cron": "0 25"})),
        result(README, "sage", found(README, "sage/README.md", message="is missing")),
        Result(LISTED, "sage", Status.SKIP, "no .gitignore"),
        Result(README, "scout", Status.ERROR, "the rule crashed with KeyError"),
        Result(SCORE, "sage", Status.PASS, "72.5 of 100", facts=CARD, duration_ms=4),
    )
    return Report("agents", {"scout": "trinity", "sage": "trinity"}, results, ("Scanned 3 commits.",))


def saying(text):
    """A report with this text in every place that a repository or a saved file can fill."""
    rule = Rule(f"X{text}", f"x{text}", HARD, text, text, text)
    finding = Finding(Location(text, 3), text, text, severity=HARD, commit=text, fingerprint=text)
    card = {"name": text, "path": text, "decision": text, "unknown": [text], "categories": [{"name": text}]}
    results = (
        Result(rule, text, Status.FAIL, text, (finding, finding._replace(at=Location(".")))),
        Result(rule, text, Status.ERROR, text),
        Result(rule, "other", Status.SKIP, text),
        Result(rule, "other", Status.WARN, text, facts={text: text}),
        Result(SCORE, "other", Status.PASS, text, facts=card),
    )
    return Report(text, {text: "trinity"}, results, (text,))


def foreign(**changes):
    """A doctor.v1 report as another tool writes it. `changes` apply to its second check."""
    common = {"component": "repo", "severity": "recommended", "duration_ms": 3, "evidence": {}, "redactions": []}
    checks = [
        common | {"id": "repo.node", "status": "pass", "message": "Node 22"},
        common | {"id": "repo.gh", "status": "warn", "message": "gh is missing"} | changes,
    ]
    return {
        "schema_version": "doctor.v1",
        "run_id": "1",
        "generated_at": "2026-05-24T12:00:00.000Z",
        "scope": "local",
        "status": checks[1]["status"],
        "summary": {"pass": 1, "warn": 1, "fail": 0, "skip": 0, "error": 0},
        "checks": checks,
        "artifacts": [],
    }
