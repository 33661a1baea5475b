"""What users stored with version 0.1.0 still works. That version wrote the files in stored/, apart from the config and
the contract, which users write. Only the path of Python in the hook scripts was edited."""

import json
from hashlib import md5
from pathlib import Path

import pytest

from tests.support import Repo, github_token

BASELINE = ".agentguard-baseline.json"
LEAK = f"key = '{github_token()}'\n"


def stored(name):
    return (Path(__file__).with_name("stored") / name).read_text("utf-8")


def test_the_baseline_accepts_what_it_did_and_keeps_its_entries(repo):
    repo.commit({"old.py": LEAK})
    repo.commit({"old.py": None})
    repo.commit({"client.py": LEAK, "deploy.sh": 'DB_PASSWORD="Maple!' + '4827x"\n', ".mcp.json": "{\n"})
    assert (len(repo.findings("S-003", "--history")), len(repo.findings("LD-001"))) == (3, 1)
    repo.commit({BASELINE: stored("baseline.json")})
    assert repo.findings("S-003,LD-001") == repo.findings("S-003", "--history") == []
    assert repo.write({"new.py": LEAK}).agentguard("allow", "--all", "--prune", "--select", "S-003,LD-001").code == 0
    kept = [entry for entry in json.loads(repo.read(BASELINE))["allowed"] if entry["path"] != "new.py"]
    assert kept == json.loads(stored("baseline.json"))["allowed"]


def test_every_key_of_the_config_is_still_known(repo):
    own_key = "acme_" + md5(b"a seed").hexdigest()
    repo.write({".agentguard.toml": stored("config.toml"), "vendor/a.py": LEAK, "b.txt": own_key, ".mcp.json": "{"})
    assert repo.places("S-003") == ["b.txt:1"]
    assert repo.result("LD-001")["status"] == "warn"
    assert repo.places("ST-001") == ["docs/STATE.md"]


def test_state_metadata_is_read_and_updated(repo):
    repo.commit({".genie/STATE.md": stored("state.md"), "package.json": '{"version": "1.2.0"}'})
    assert [repo.result(code)["status"] for code in ("ST-001", "ST-002", "ST-003")] == ["pass"] * 3
    assert repo.write({"package.json": '{"version": "1.3.0"}'}).result("ST-002")["status"] == "fail"
    assert repo.agentguard("state", "update").code == 0
    metadata, prose = repo.read(".genie/STATE.md").split("-->")
    assert "last_version: 1.3.0" in metadata
    assert prose == stored("state.md").split("-->")[1]


@pytest.mark.parametrize("form", ["text", "markdown", "json", "sarif"])
def test_a_saved_report_opens(folder, form):
    run = folder.write({"saved.json": stored("report.json")}).agentguard("report", "saved.json", "--format", form)
    assert run.code == 1, run.text
    for kept in ("client.py", "GitHub token", "49ae661c2e745028", "deploy.sh", "LD-001"):
        assert kept in run.out


def test_an_evidence_file_is_judged_against_its_contract(repo):
    path = "disk-report/evidence/RUN-1.md"
    repo.write({"disk-report/SKILL.md": "---\nname: disk-report\ndescription: Measures folders.\n---\n"})
    repo.write({"disk-report/SPEC.md": stored("contract.md"), path: stored("evidence.md")})
    assert repo.agentguard("spec", "evidence", "check", path).out.count("not ticked") == 4
    proved = stored("evidence.md").replace("- [ ]", "- [x]").replace("- Evidence:", "- Evidence: see out.log")
    assert repo.write({path: proved}).agentguard("spec", "evidence", "check", path).code == 0


def test_its_hook_scripts_still_block_and_can_be_removed(repo, tmp_path):
    hooks = [repo.path / ".git/hooks" / name for name in ("pre-commit", "pre-push")]
    for hook in hooks:
        hook.write_text(stored(hook.name), newline="\n")
        hook.chmod(0o755)
    remote = Repo(tmp_path / "remote").init("--bare").path
    assert "S-003" in repo.stage({"a.py": LEAK}).try_commit().text
    repo.commit()
    push = repo.run("git", "push", str(remote), "main")
    assert push.code == 1 and "S-003" in push.text
    assert repo.agentguard("uninstall").code == 0
    assert not any(hook.exists() for hook in hooks)


def test_its_guard_entry_can_be_removed(repo):
    settings = repo.write({".claude/settings.json": stored("settings.json")}).path / ".claude/settings.json"
    assert repo.agentguard("uninstall", "--claude").code == 0
    assert not settings.exists() or "agentguard" not in settings.read_text()
