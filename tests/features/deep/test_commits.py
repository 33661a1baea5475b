"""What a commit asks, and which verdicts it hears of."""

import pytest

SKILL = ".claude/skills/overdue-report/SKILL.md"
RULES = "# Scout\n\nYou find leads.\n\n- Be careful with refunds.\n- Never mail anyone.\n"


def hook(repo, code):
    return repo.places(code, "--deep", command="hook")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("template.yaml", "version: 1.0.0\n", "version: 1.0.1\nupdated: 2026-01-02\n"),
        ("template.yaml", "", "# A comment\n"),
        ("CLAUDE.md", "\n**Version:** 1.0\n", "\n**Version:** 1.1\n"),
        (SKILL, "\n  version: '1.0'\n", "\n  version: '2.0'\n"),
        (SKILL, "4. Say\ndone.\n", "4. Say done.\n\n"),
    ],
)
def test_a_change_that_no_question_reads_asks_nothing_even_without_a_cache(full, api, name, before, after):
    content = full.read(name)
    full.commit({name: content + before})
    assert "--deep" not in full.stage({name: content + after}).agentguard("hook", "--deep").text
    assert api.connections == 0


def test_an_edited_field_asks_only_the_questions_that_read_it(full, api):
    full.stage({"template.yaml": full.read("template.yaml").replace("Gets overdue", "Has overdue")})
    full.agentguard("hook", "--deep")
    assert [(request.codes, list(request.files)) for request in api.requests] == [
        (["T-014"], ["template.yaml#tagline"])
    ]


def test_an_edit_of_the_instructions_sends_them_once(full, api):
    full.stage({"CLAUDE.md": full.read("CLAUDE.md") + "- Never waive a fee.\n"}).agentguard("hook", "--deep")
    assert (len(api.requests), api.everything_sent.count("Never waive a fee")) == (1, 1)


def test_a_renamed_skill_and_a_moved_agent_ask_nothing(repo, api, examples):
    repo.commit(examples["agent"] | {".claude/commands/a.md": "Do it.\n"}, under="old")
    repo.git("mv", "old/.claude/commands/a.md", "old/.claude/commands/b.md")
    repo.agentguard("hook", "--deep", "--select", "P,C")
    repo.git("mv", "old", "new")
    repo.agentguard("hook", "--deep", "--select", "P,C")
    assert api.requests == []


def test_scheduling_a_skill_asks_about_it(full, api):
    api.fail("P-007")
    full.commit({".claude/commands/tidy.md": "Delete old drafts.\n"})
    full.stage({"template.yaml": full.read("template.yaml") + '  - {name: b, cron: "0 1 * * *", message: /tidy}\n'})
    assert hook(full, "P-007") == [".claude/commands/tidy.md"]
    assert len(api.requests) == 1


def test_only_a_verdict_on_new_text_is_printed(agent, api):
    api.fail("C-009", "Be careful with refunds.")
    api.fail("C-009", "Use sense with data.", also=True)
    agent.commit({"CLAUDE.md": RULES})
    agent.stage({"CLAUDE.md": "- Use sense with data.\n" + RULES})
    assert hook(agent, "C-009") == ["CLAUDE.md:1"]
    assert agent.places("C-009") == ["CLAUDE.md:1", "CLAUDE.md:6"]


@pytest.mark.parametrize(
    ("edited", "is_new"),
    [
        (RULES + "- Sign as Scout.\n", False),
        (RULES.replace("find leads", "find sales leads"), False),
        (RULES.replace("- Never mail anyone.\n", ""), True),
    ],
)
def test_an_omission_is_printed_when_the_commit_takes_text_out(agent, api, edited, is_new):
    api.fail("C-006")
    agent.commit({"CLAUDE.md": RULES})
    assert hook(agent.stage({"CLAUDE.md": edited}), "C-006") == ["CLAUDE.md"] * is_new


@pytest.mark.parametrize("failed_before", [True, False])
def test_a_cached_verdict_on_the_parent_settles_an_omission(agent, api, failed_before):
    agent.commit({"CLAUDE.md": RULES})
    if failed_before:
        api.fail("C-006")
    agent.result("C-006", "--deep")
    api.fail("C-006")
    edited = "You find leads.\n" if failed_before else RULES + "Pay each lead.\n"
    assert hook(agent.stage({"CLAUDE.md": edited}), "C-006") == ["CLAUDE.md"] * (not failed_before)


def test_a_conflict_is_printed_for_the_rewrite_that_causes_it(full, api):
    api.fail("X-002", "Finds overdue Stripe invoices")
    assert hook(full.stage({"CLAUDE.md": full.read("CLAUDE.md") + "Sign as Penny.\n"}), "X-002") == []
    assert hook(full.stage({"CLAUDE.md": "You bake.\n"}), "X-002") == ["template.yaml:5"]


def test_accepting_one_verdict_leaves_the_check_on_for_other_lines(agent, api):
    api.fail("C-009", "Be careful with refunds.")
    (finding,) = agent.write({"CLAUDE.md": RULES}).findings("C-009", "--deep")
    assert agent.agentguard("allow", finding["fingerprint"], "--reason", "meant").code == 0
    api.fail("C-009", "careful with refunds", explanation="In other words.")
    api.fail("C-009", "Use sense with data.", also=True)
    agent.write({"CLAUDE.md": f"Welcome.\n{RULES}- Use sense with data.\n"})
    assert agent.places("C-009", "--deep") == ["CLAUDE.md:8"]


def test_an_entry_of_the_release_still_accepts_every_verdict_on_its_file(agent, api):
    api.fail("C-009", "Be careful with refunds.")
    entry = '{"path": "CLAUDE.md", "code": "C-009", "fingerprint": "02ea5899f116fbca", "reason": "old"}'
    agent.write({"CLAUDE.md": RULES, ".agentguard-baseline.json": f'{{"version": 1, "allowed": [{entry}]}}'})
    assert agent.result("C-009", "--deep")["evidence"]["allowed"] == 1
