"""From a reply to findings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.features.deep.quotes import line_of
from tests.features.deep.loopback import reply, verdict
from tests.support import github_token

VAGUE = "# Scout\n\nYou find leads.\n\n- Be careful\n  out there.\n"


def test_a_fault_is_placed_at_its_quote(agent, api):
    api.fail("C-009", "Be careful out there.", remedy="Name the limit.", confidence=0.75)
    (finding,) = agent.write({"CLAUDE.md": VAGUE}).findings("C-009", "--deep")
    assert (finding["path"], finding["line"], finding["confidence"]) == ("CLAUDE.md", 5, 0.75)
    assert finding["remedy"] == "Name the limit."
    assert "It is weak." in finding["message"] and "Be careful out there." in finding["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_way_a_file_is_saved_changes_nothing(agent, api, encoding):
    api.fail("C-009", "Be careful out there.")
    agent.write({"CLAUDE.md": VAGUE.rstrip().replace("\n", "\r\n").encode(encoding)})
    assert agent.places("C-009", "--deep") == ["CLAUDE.md:5"]
    assert agent.write({"CLAUDE.md": VAGUE}).places("C-009") == ["CLAUDE.md:5"]


def test_lines_survive_redaction_and_paths_start_at_the_target(repo, api, examples):
    api.fail("C-009", "Be careful")
    repo.write(examples["agent"] | {"CLAUDE.md": f"{github_token()}\n{VAGUE}"}, under="agents/one")
    assert repo.places("C-009", "--deep") == ["agents/one/CLAUDE.md:6"]


@pytest.mark.parametrize("quote", ["Be reckless", ""])
def test_a_fault_without_a_true_quote_is_dropped(agent, api, quote):
    api.fail("C-009", quote)
    result = agent.write({"CLAUDE.md": VAGUE}).result("C-009", "--deep")
    assert (result["status"], result["evidence"]["findings"]) == ("skip", [])
    assert "quote" in result["message"]


@pytest.mark.parametrize(
    ("line", "quote"),
    [
        ("- **Use good sense** with leads.", "Use good sense with leads."),
        ("3. Use `good` _sense_ with [leads](docs/leads.md)", "Use good sense with leads"),
        ("> ## Use <b>good</b>\n> sense \\(always\\)", "use good sense (always)"),
        ("| Use good sense | always |", "Use good sense - always"),
        ("Use good sense with leads.", "**Use good sense** with leads."),
        ("1. Use good\n2. sense", "1. Use good\n2. *sense*"),
    ],
)
def test_a_quote_counts_without_its_markdown_marks(agent, api, line, quote):
    api.fail("C-009", quote)
    assert agent.write({"CLAUDE.md": f"# Scout\n{line}\n"}).places("C-009", "--deep") == ["CLAUDE.md:2"]


def test_a_false_quote_spoils_only_its_own_verdict(agent, api):
    for quote in ("***", "Be careful", "Be reckless", "careful out there"):
        api.fail("C-009", quote, also=quote != "***")
    assert agent.write({"CLAUDE.md": VAGUE}).places("C-009", "--deep") == ["CLAUDE.md:5"]


def test_a_quote_around_a_secret_is_placed(agent, api):
    agent.write({"CLAUDE.md": f"# Scout\nGuard {github_token()} as you see fit.\n"}).result("C-009", "--deep")
    api.fail("C-009", api.requests[0].files["CLAUDE.md"].splitlines()[1])
    assert agent.places("C-009", "--deep", "--refresh") == ["CLAUDE.md:2"]


@pytest.mark.parametrize("quote", ["", "(no section on limits)"])
def test_an_omission_needs_no_quote(agent, api, quote):
    api.fail("C-006", quote)
    assert agent.places("C-006", "--deep") == ["CLAUDE.md"]


def test_a_verdict_never_blocks_even_if_config_says_hard(agent, api):
    api.fail("C-002")
    agent.stage({"CLAUDE.md": "Notes.\n", ".agentguard.toml": '[severity]\nC-002 = "hard"\n'})
    run = agent.agentguard("hook", "--deep", "--select", "C-002")
    assert run.code == 0
    assert "CLAUDE.md: C-002 AI verdict" in run.out and "120 tokens in 1 request" in run.out


def test_a_conflict_is_shown_on_the_one_file_that_is_checked(full, api):
    api.fail("X-002", "Finds overdue Stripe invoices")
    (finding,) = full.findings("X-002", "--deep", "CLAUDE.md")
    assert finding["path"] == "CLAUDE.md"
    assert finding["message"].endswith("in template.yaml:5")


def test_an_accepted_verdict_stays_accepted_when_it_is_reworded(agent, api):
    api.fail("C-006")
    (finding,) = agent.findings("C-006", "--deep")
    assert agent.agentguard("allow", finding["fingerprint"], "--reason", "read-only agent").code == 0
    api.fail("C-006", explanation="In other words.")
    assert agent.findings("C-006", "--deep", "--refresh") == []


def test_what_the_model_says_cannot_leak_or_drive_the_terminal(agent, api):
    api.fail("C-006", explanation=f"\x1b[2J {github_token()} \ud800" + " on" * 5000)
    out = agent.agentguard("check", "--deep", "--select", "C-006").out
    assert "C-006" in out and len(out) < 1500
    assert "\x1b" not in out and github_token() not in out


@pytest.mark.parametrize(
    "items",
    [
        [],
        ["C-003"],
        [verdict("C-003", status="maybe")],
        [verdict("C-003", status=["pass"])],
        [verdict("C-003", confidence=7)],
        [verdict("C-003", confidence=float("nan"))],
        [verdict("C-003", confidence="high")],
        [verdict("C-003", explanation=" ")],
        [verdict("C-003", status="fail", quote=3)],
        [verdict("C-003"), verdict("C-003", status="fail")],
    ],
)
def test_a_bad_or_missing_verdict_spoils_only_itself(agent, api, items):
    api.respond = lambda _: reply([verdict("C-002"), verdict("S-003", status="fail"), *items])
    assert [it["status"] for it in agent.checks("check", "--deep", "--select", "C-002,C-003")] == ["pass", "skip"]
    api.taken()
    agent.agentguard("check", "--deep", "--select", "C-002,C-003")
    assert [request.codes for request in api.requests] == [["C-003"]]


def test_a_quote_is_found_as_a_whole_word_first():
    assert line_of("API_KEY", "STRIPE_API_KEY=\n\nAPI_KEY=") == 3
    assert line_of("caf\u00e9", "\ncafe\u0301") == 2
    assert line_of("don't", "\ndon\u2019t") == 2
    assert line_of("小心", "你好\n请小心行事") == 2


@given(st.lists(st.text(" \tab", max_size=6)), st.lists(st.text(" \tab", max_size=6)))
def test_the_line_of_a_quote_does_not_depend_on_spacing(before, after):
    assert line_of("x y", "\n".join([*before, "  x", "", "y", *after])) == len(before) + 1


def test_a_name_that_a_static_rule_reports_is_shown_once(agent, api):
    api.fail("K-005", "API_KEY=")
    out = agent.write({".env.example": "API_KEY=\n"}).agentguard("check", "--deep", "--select", "S-010,K-005").out
    assert "S-010" in out and "K-005" not in out
    assert agent.places("K-005") == [".env.example:1"]
