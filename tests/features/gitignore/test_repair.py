import os
import random

import pytest

from tests.support import AGENT_FILES

RULES = "F-003,S-001,S-002,S-004,S-005,S-006,S-007,S-008,G-001,G-002"
MUST_HIDE = {".env", ".mcp.json", ".claude/projects/a/b.jsonl", ".trinity/operator-queue.json", "a.pem"}
MUST_SHOW = {
    ".env.example",
    ".mcp.json.template",
    ".trinity/setup.sh",
    ".trinity/pipelines/a",
    ".claude/skills/a/SKILL.md",
}
LINES = [
    *[".env", ".env.*", ".env*", "!.env", "!.env.sample", ".*", "*.json", "!*.json", "*", "!*/", "*.md", "# note", ""],
    *[".claude", ".claude/", "/.claude/", ".claude/*", ".claude/**", "**/.claude/", ".claude/skills/", "skills"],
    *[".trinity/", ".trinity/**", "!.trinity/mine.sh", "!.trinity/a/b.sh", "!content/keep.md", "!keep.log", "!*.pem"],
    *["!.claude/projects/", "!.claude/**", "!seed.db", "!/public.pem", "!.cache/a/*.txt", "*.template"],
]


def hidden(repo, probes):
    return set(repo.run("git", "check-ignore", "--no-index", "--stdin", stdin="\n".join(probes)).out.split())


def fix(repo):
    return repo.agentguard("fix", "--select", RULES)


@pytest.mark.parametrize("seed", range(40))
def test_one_run_settles_any_file(agent, seed):
    rng = random.Random(seed)
    original = rng.choice(["\n", "\r\n"]).join(rng.choices(LINES, k=rng.randint(0, 7)))
    agent.write({".gitignore": original})
    authors = {".env.sample", ".trinity/mine.sh", ".trinity/a/b.sh", "content/keep.md", "keep.log", "seed.db"}
    let_in = {path for path in authors - hidden(agent, authors) if f"!{path}" in original}
    private = hidden(agent, [".claude/.credentials.json"])
    assert fix(agent).code == 0
    assert agent.places(RULES) == []
    assert hidden(agent, MUST_HIDE | MUST_SHOW | let_in | private) == MUST_HIDE | private
    assert fix(agent).out == "Nothing to fix.\n"


@pytest.mark.parametrize("original", [b"a\r\nb\r\n", b"a\r\nb", b"\xef\xbb\xbfa", b"# caf\xe9\n", b""])
def test_bytes_and_line_ends_are_kept(repo, original):
    fix(repo.write({".gitignore": original}))
    fixed = (repo.path / ".gitignore").read_bytes()
    assert fixed.startswith(original)
    assert fixed.count(b"\n") == fixed.count(b"\r\n") or b"\r" not in original
    assert hidden(repo, [".env"]) == {".env"}


def test_a_blanket_line_is_narrowed_in_place(agent):
    fix(agent.write({".gitignore": "# mine\n.claude/\n"}))
    assert agent.read(".gitignore").startswith("# mine\n.claude/*\n")
    assert hidden(agent, [".claude/settings.local.json", ".claude/commands/a.md"]) == {".claude/settings.local.json"}


def test_a_negation_in_an_enclosing_file_survives(repo):
    repo.write({".gitignore": ".env\n!agents/a/seed.db\n"}).write(AGENT_FILES, "agents/a")
    fix(repo)
    assert hidden(repo, ["agents/a/seed.db", "agents/a/other.db"]) == {"agents/a/other.db"}


def test_shared_settings_stay_visible(agent):
    fix(agent.write({".claude/settings.json": "{}"}))
    assert not hidden(agent, [".claude/settings.json"])


def test_diff_shows_and_does_not_write(repo):
    run = repo.write({".gitignore": "a\n"}).agentguard("fix", "--diff")
    assert "+.env\n" in run.out
    assert repo.read(".gitignore") == "a\n"


def test_a_symlink_is_not_written_through(repo):
    repo.commit({".gitignore": "a\n"})
    repo.write({".gitignore": None, "../elsewhere": "mine\n"})
    (repo.path / ".gitignore").symlink_to("../elsewhere")
    run = repo.agentguard("hook")
    assert run.code == 1
    assert "symlink" in run.out
    fix(repo)
    assert repo.read("../elsewhere") == "mine\n"


def test_a_read_only_file_is_left_alone(repo):
    repo.write({".gitignore": "a\n"})
    (repo.path / ".gitignore").chmod(0o444)
    run = fix(repo)
    assert (run.code, repo.read(".gitignore")) == (2, "a\n")
    assert ".gitignore: it is read-only" in run.err


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_file_whole(repo, monkeypatch, fault):
    def fail(_descriptor):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    assert fix(repo.write({".gitignore": "a\n"})).code in (2, 130)
    assert repo.read(".gitignore") == "a\n"
    assert sorted(os.listdir(repo.path)) == [".git", ".gitignore"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    "sabotage",
    ["os.fsync = lambda _: os.kill(os.getpid(), 9)", "resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"],
    ids=["killed", "out of space"],
)
def test_a_process_that_dies_while_writing_loses_nothing(repo, sabotage):
    repo.write({".gitignore": "a\n"})
    program = f"import os, resource, sys; from agentguard.cli import main; {sabotage}; sys.exit(main(['fix']))"
    assert repo.run("python", "-Bc", program).code in (-9, 2)
    assert repo.read(".gitignore") == "a\n"
