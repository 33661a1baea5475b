"""The hook loads only the rules that a commit can affect. That must never change what it finds."""

import json
import os
import posixpath
import random
import shutil

import pytest

from agentguard.engine import catalog, selection
from agentguard.engine.feature import Reads
from tests.features.contracts import samples as contracts
from tests.features.mcp import servers as mcp_servers
from tests.support import AGENT_FILES, MANIFEST, Repo

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs symlinks and file modes")

ROUNDS = int(os.environ.get("AGENTGUARD_FOOTPRINT_ROUNDS", "6"))
CHANGES_IN_A_ROUND = 12
CONFLICT = "x: [\n<<<<<<< a\n=======\n>>>>>>> b\n"
FULL_MANIFEST = f"""{MANIFEST}skills: [post, alias, note]
mcp_servers: [search]
credentials: {{env_file: [SEARCH_KEY]}}
schedules:
  - {{name: daily, cron: "0 9 * * *", message: /post}}
  - {{name: weekly, cron: "0 9 * * mon", message: /note then /alias}}
"""


def hooks(*commands):
    handlers = [{"type": "command", "command": command} for command in commands]
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}})


def skill(name, body="Draft it."):
    return f"---\nname: {name}\ndescription: Does the work.\n---\n{body}\n"


def servers(variable):
    return json.dumps({"mcpServers": {"search": {"command": "search", "env": {"KEY": f"${{{variable}}}"}}}})


def services(**fields):
    return json.dumps({"services": [{"name": "api", "kind": "backend", "path": "api", **fields}]})


GATE = "Wait for user approval."
SERVER = mcp_servers.python_tool("return name")["server.py"]
# The versions of each file. The first is sound, and the others break it or something that depends on it.
VERSIONS = {
    "template.yaml": [FULL_MANIFEST, FULL_MANIFEST + "runtime: codex\n", "name: scout\n", "name: [\n"],
    ".gitignore": [AGENT_FILES[".gitignore"], AGENT_FILES[".gitignore"] + "scripts/\ndocs/\n*.example\nagents/\n"],
    "CLAUDE.md": ["# Scout\n\n@docs/guide.md\n@notes/facts.txt\n", "", "@docs/gone.md\n@notes/x.py\n"],
    "AGENTS.md": ["# Scout\n", "@docs/gone.md\n"],
    "docs/guide.md": ["Read on.\n", "@more.md\n", "Hidden\u202e text\n"],
    "notes/facts.txt": ["Facts.\n"],
    ".env.example": ["SEARCH_KEY=\n", "OTHER=\n"],
    ".mcp.json.template": [servers("SEARCH_KEY"), servers("UNDECLARED"), "{"],
    "dashboard.yaml": ["title: Scout\nsections: []\n", "title: Scout\nsections:\n  - widgets:\n    - type: metric\n"],
    ".claude/settings.json": [hooks("python3 scripts/gate.py", "./bin/gate"), hooks("./gone.sh"), "{"],
    "scripts/gate.py": ["print()\n"],
    "bin/gate": ["#!/bin/sh\n"],
    ".claude/skills/post/SKILL.md": [skill("alias"), skill("renamed"), skill("alias", GATE), "No frontmatter.\n"],
    ".claude/skills/post/SPEC.md": [contracts.spec(), contracts.spec(guards=None)],
    ".claude/skills/flat.md": ["Notes.\n", skill("flat")],
    ".claude/commands/note.md": ["Take a note.\n", GATE],
    ".claude/agents/helper.md": [skill("helper"), "No frontmatter.\n"],
    "kit/.claude-plugin/plugin.json": ['{"name": "kit"}', "{"],
    "kit/hooks/hooks.json": [hooks("sh ${CLAUDE_PLUGIN_ROOT}/run.zsh"), hooks("sh ${CLAUDE_PLUGIN_ROOT}/gone.sh")],
    "kit/run.zsh": ["true\n"],
    "kit/commands/alias.md": ["Do it.\n", GATE],
    ".trinity/pre-check": ["#!/bin/sh\n", "true\n"],
    "agentarmy.services.json": [services(openapi="contract.txt"), services(path="gone")],
    "api/contract.txt": ['{"openapi": "3.0.0", "info": {"title": "a", "version": "1"}, "paths": {}}', "{}"],
    "mcp/server.py": [SERVER, SERVER.replace("return name", "os.system(name)")],
}


class Generated:
    """A repository in which files and folders are present or not, sound or not, and often behind symlinks."""

    def __init__(self, path, seed):
        self.random = random.Random(seed)
        self.repo = Repo(path).init()
        self.root = self.random.choice(["", "", "agents/scout"])
        for name, versions in VERSIONS.items():
            if self.random.random() < 0.9:
                self.repo.write({name: versions[0]}, self.root)
                self.place(name).chmod(0o755)
        for _ in range(6):
            self.move_behind_a_link(self.random.choice(list(VERSIONS)))
        self.commit()

    def place(self, name):
        return self.repo.path / self.root / name

    def commit(self):
        self.repo.git("add", "-Af")
        self.repo.git("commit", "-q", "--allow-empty", "-m", "change")

    def change(self):
        steps = (self.edit, self.edit, self.edit, self.delete, self.delete, self.flip_mode, self.move_behind_a_link)
        done = []
        for _ in range(self.random.choice([1, 1, 1, 2])):
            step, name = self.random.choice(steps), self.random.choice(list(VERSIONS))
            step(name)
            done.append(f"{step.__name__} {name}")
        self.repo.git("add", "-Af")
        return done

    def edit(self, name):
        real = self.place(name).resolve()
        real.parent.mkdir(parents=True, exist_ok=True)
        real.write_bytes(self.random.choice([*VERSIONS[name] * 2, CONFLICT]).encode())

    def delete(self, name):
        self.random.choice([self.place(name), self.place(name).resolve()]).unlink(missing_ok=True)

    def flip_mode(self, name):
        if self.place(name).exists():
            self.place(name).chmod(self.place(name).stat().st_mode ^ 0o111)

    def move_behind_a_link(self, name):
        """The file, or a folder around it, moves to a name that says nothing of what it is."""
        link = self.place(self.random.choice([name, posixpath.dirname(name) or name]))
        if link.exists() and not link.is_symlink():
            link = link.parent.resolve() / link.name
            store = self.repo.path.resolve() / self.random.choice([self.root, ""]) / "store"
            target = store / f"item{self.random.randrange(10**6)}"
            store.mkdir(exist_ok=True)
            shutil.move(link, target)
            link.symlink_to(os.path.relpath(target, link.parent))


def found(repo):
    checks = repo.checks("hook", "--no-fix")
    failed = [check for check in checks if check["evidence"]["findings"] or check["status"] == "error"]
    return [(check["id"], check["status"], check["evidence"]["findings"]) for check in failed]


def found_with_every_rule(repo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(selection, "footprint", lambda _: None)
        return found(repo)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_the_hook_finds_the_same_with_every_rule_loaded(tmp_path, monkeypatch, seed):
    made = Generated(tmp_path / "repo", seed)
    for _ in range(CHANGES_IN_A_ROUND):
        done = made.change()
        assert found(made.repo) == found_with_every_rule(made.repo, monkeypatch), done
        if made.random.random() < 0.4:
            made.commit()
        else:
            made.repo.git("reset", "-q", "--hard")


def test_the_comparison_notices_a_declaration_that_says_too_little(agent, monkeypatch):
    agent.commit({"dashboard.yaml": VERSIONS["dashboard.yaml"][0]})
    agent.stage({"dashboard.yaml": "title: [\n"})
    assert found(agent) == found_with_every_rule(agent, monkeypatch)
    monkeypatch.setitem(catalog.features()["trinity"].reads, "dashboard", Reads())
    assert found(agent) != found_with_every_rule(agent, monkeypatch)


@pytest.mark.parametrize("root", ["", "agents/scout"])
def test_an_edit_behind_a_linked_manifest_is_judged(repo, root):
    repo.write({**AGENT_FILES, "template.yaml": ""}, root).write({"shared/base.yml": MANIFEST})
    link = repo.path / root / "template.yaml"
    link.unlink()
    link.symlink_to(os.path.relpath(repo.path / "shared/base.yml", link.parent))
    start = repo.commit()
    run = repo.stage({"shared/base.yml": MANIFEST + "name: twice\n"}).agentguard("hook")
    assert (run.code, "T-001" in run.text) == (1, True)
    repo.commit()
    assert "T-001" in repo.agentguard("check", "--range", f"{start}..HEAD").text


def test_an_edit_behind_linked_settings_is_judged(repo):
    repo.write({"config/claude.txt": "{}", ".claude/keep": ""})
    (repo.path / ".claude/settings.json").symlink_to("../config/claude.txt")
    repo.commit()
    assert "LD-001" in repo.stage({"config/claude.txt": "{"}).agentguard("hook").text


def test_an_edit_of_a_note_loads_no_rule_about_the_manifest(agent):
    agent.commit({"notes.txt": "a"})
    codes = {check["evidence"]["code"] for check in agent.stage({"notes.txt": "b"}).checks("hook")}
    assert "S-003" in codes
    assert not {code for code in codes if code.startswith(("T-", "LD-", "MCP-"))}


def test_a_manifest_that_was_already_broken_causes_no_finding_elsewhere(agent):
    agent.commit({"template.yaml": "name: [\n", ".mcp.json.template": servers("SEARCH_KEY"), ".env.example": "A=\n"})
    run = agent.stage({".gitignore": AGENT_FILES[".gitignore"] + "*.log\n"}).agentguard("hook")
    assert (run.code, run.text) == (0, "")
