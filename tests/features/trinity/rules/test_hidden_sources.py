SKILL = {".claude/skills/debug/SKILL.md": "---\nname: debug\ndescription: d\n---\n"}


def ignoring(place, line):
    return place.write({".gitignore": f"{place.read('.gitignore')}{line}\n"})


def test_a_line_that_hides_a_committed_skill(repo):
    repo.commit(SKILL)
    run = ignoring(repo, "debug/").stage().agentguard("hook")
    assert (run.code, ".gitignore:2: LD-013" in run.text) == (0, True)


def test_a_private_claude_folder_is_a_choice(repo):
    assert ignoring(repo.write(SKILL), ".claude/").findings("LD-013") == []


def test_hidden_instructions_matter_most_in_an_agent(agent, repo):
    repo.commit({"CLAUDE.md": "Text.\n"})
    found = [finding for place in (agent, repo) for finding in ignoring(place, "CLAUDE.md").findings("LD-013")]
    assert [(it["line"], it["severity"]) for it in found] == [(5, "recommended"), (2, "informational")]


def test_what_g001_reports_is_not_repeated(agent):
    agent.commit(SKILL)
    assert ignoring(agent, ".claude/").places("G-001,LD-013") == [".gitignore:5"]
