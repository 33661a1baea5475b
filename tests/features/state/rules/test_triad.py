import json
import subprocess
import sys

import pytest

from tests.support import MANIFEST, Repo

STATE = ".genie/STATE.md"
TEMPLATES = {".genie/TODO.template.md": "# Tasks\n", ".genie/USERCONTEXT.template.md": "# Me\n"}


def state(version="1.2.0", prose="# State\n"):
    return (
        "<!--\nTriad Validation Metadata\n"
        'last_updated: !`date -u +"%FT%TZ"`\nlast_commit: !`git rev-parse --short HEAD`\n'
        f"last_version: {version}\nvalidation_commands:\n  has_readme: test -f README.md\n-->\n\n{prose}"
    )


def package(version="1.2.0"):
    return {"package.json": json.dumps({"name": "app", "version": version})}


@pytest.fixture
def guarded(repo):
    repo.commit({STATE: state(), **package()})
    return repo


def advance(repo, commits, name="work"):
    return [repo.commit({f"{name}.txt": f"{number} of {commits}"}) for number in range(commits)]


def statuses(repo, *arguments, command="check"):
    return [check["status"] for check in repo.checks(command, "--select", "ST", *arguments)]


def behind(repo, *arguments, command="check"):
    return repo.result("ST-003", *arguments, command=command)["evidence"]["behind"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {".genie/agents/review.md": "# Review\n", **TEMPLATES},
        {"STATE.md": "# Where we are\n\nlast_version: 1.0\n"},
        {"STATE.md": "---\nlast_updated: 2026-01-01\nstatus: planning\n---\n# State\n"},
        {"STATE.md": f"# How to write one\n\n```\n{state()}```\n"},
        {"docs/STATE.md": state("0.1")},
    ],
)
def test_other_repositories_skip(repo, files):
    repo.stage({**files, **package()})
    assert set(statuses(repo)) == set(statuses(repo, command="hook")) == {"skip"}


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (state("9"), 5),
        ("\ufeff" + state("9").replace("\n", "\r\n"), 5),
        (state("9").encode("utf-16"), 5),
        ("---\nlast_commit: 0123456\nlast_version: '9'  # by hand\n---\n# State", 3),
        ("---\ntitle: State\n---\n# State\n<!-- a note -->\n\n<!-- last_version: 9 -->\n", 7),
        ("<!--\nvalidation_commands:\n  last_version: cat VERSION\nlast_version: 9\n-->\n", 4),
    ],
)
@pytest.mark.parametrize("path", [STATE, "STATE.md"])
def test_each_form_of_metadata_is_read(folder, path, content, line):
    (finding,) = folder.write({path: content, **package()}).findings("ST")
    assert (finding["path"], finding["line"]) == (path, line)
    assert finding["message"] == "last_version is 9, but package.json has 1.2.0"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "is empty"),
        ("\ufeff \r\n", None, "is empty"),
        ("# State\n\nlast_version: 1.2.0\n", 1, "no metadata"),
        ("<!--\nlast_version: 1.2.0\n\n# State\n", 1, "no metadata"),
        ("<!--\nlast_commit: abc1234\n-->\n", 2, "no last_version"),
        (state(""), 5, "no last_version"),
    ],
)
def test_a_file_without_metadata_fails_once(folder, content, line, cause):
    folder.write({STATE: content, **package(), **TEMPLATES})
    (finding,) = folder.findings("ST")
    assert finding["line"] == line and cause in finding["message"]
    assert statuses(folder) == ["fail", "skip", "skip", "skip", "skip"]


def test_config_names_the_file(repo):
    repo.write({".agentguard.toml": '[state]\npath = "docs/NOW.md"\n'})
    assert repo.places("ST-001") == ["docs/NOW.md"]
    assert repo.write({"docs/NOW.md": state()}).result("ST-001")["status"] == "pass"


def test_deleting_the_file_fails_while_its_folder_is_in_use(guarded):
    guarded.commit(TEMPLATES)
    assert guarded.write({STATE: None}).places("ST-001") == [STATE]
    assert guarded.stage().places("ST-001", command="hook") == [STATE]
    guarded.commit()
    assert guarded.places("ST-001", "--rev", "HEAD") == [STATE]
    assert guarded.stage({"next.txt": ""}).result("ST-001", command="hook")["status"] == "skip"


@pytest.mark.parametrize("path", [STATE, "STATE.md"])
def test_deleting_a_file_that_stood_alone_fails(repo, path):
    repo.commit({path: state()})
    assert repo.write({path: None}).places("ST-001") == [path]
    assert repo.stage().places("ST-001", command="hook") == [path]


def test_removing_the_whole_folder_or_moving_the_file_is_fine(guarded):
    guarded.commit(TEMPLATES)
    assert guarded.stage(dict.fromkeys([STATE, *TEMPLATES])).result("ST-001", command="hook")["status"] == "skip"
    assert guarded.stage({"STATE.md": state(), **TEMPLATES}).result("ST-001", command="hook")["status"] == "pass"


@pytest.mark.parametrize("content", ["", "# Rewritten by an agent\n"])
def test_a_root_file_cannot_lose_its_metadata_unnoticed(repo, content):
    repo.commit({"STATE.md": state()})
    assert repo.stage({"STATE.md": content}).result("ST-001", command="hook")["status"] == "fail"


def test_the_rules_speak_once_however_many_agents_there_are(guarded):
    for name in "ab":
        guarded.write({"template.yaml": MANIFEST, "CLAUDE.md": "# A\n"}, under=f"agents/{name}")
    assert guarded.write(package("2.0.0")).places("ST-002") == [f"{STATE}:5"]
    assert set(statuses(guarded, "agents")) == {"skip"}


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '\ufeff{"dependencies": {"version": "9"}, "version": "1.10"}'},
        {"package.json": '{"private": true}', "pyproject.toml": '[project]\nversion = "1.10"\n'},
        {"pyproject.toml": '[tool.other]\nversion = "9"\n[tool.poetry]\nversion = "1.10"\n'},
        {"pyproject.toml": '[project]\ndynamic = ["version"]\n', "Cargo.toml": '[package]\nversion = "1.10"\n'},
        {"Cargo.toml": '[package]\nversion.workspace = true\n[workspace.package]\nversion = "1.10"\n'},
        {"template.yaml": "name: a\nruntime:\n  version: 9\nversion: 1.10 # next\r\n"},
        {"template.yaml": "name: a\nversion:\n  1.10\n"},
        {"template.yaml": "name: a\nversion: &release 1.10\n"},
        {"VERSION": "1.10\n", **package(), ".agentguard.toml": 'state.version_file = "VERSION"'},
        {"a/v.py": '"""A."""\n__version__ = "1.10"\n', ".agentguard.toml": 'state.version_file = "a/v.py"'},
    ],
)
def test_versions_are_compared_as_text(folder, files):
    assert folder.write({STATE: state("1.10"), **files}).result("ST-002")["status"] == "pass"
    (finding,) = folder.write({STATE: state("1.1")}).findings("ST-002")
    assert "is 1.1, but" in finding["message"] and finding["message"].endswith("has 1.10")


def test_a_version_that_cannot_be_read_is_never_a_pass(folder):
    assert folder.write({STATE: state()}).result("ST-002")["status"] == "skip"
    assert folder.write({"Cargo.toml": "[package]\nversion = \n"}).places("ST-002") == ["Cargo.toml:2"]
    assert folder.write({"package.json": '{"version": '}).result("ST-002")["status"] == "error"
    assert folder.write({".agentguard.toml": 'state.version_file = "VERSION"'}).places("ST-002") == ["VERSION"]


def test_the_version_comes_from_the_snapshot_being_judged(guarded):
    guarded.stage(package("2.0.0")).write({STATE: state("2.0.0")})
    assert guarded.places("ST-002") == guarded.places("ST-002", "--rev", "HEAD") == []
    assert guarded.places("ST-002", command="hook") == guarded.places("ST-002", "--staged") == [f"{STATE}:5"]


def test_the_fourth_commit_warns_and_the_fifth_is_blocked(guarded):
    seen = []
    for number in range(5):
        guarded.stage({"work.txt": str(number)})
        seen.append(guarded.result("ST-003", command="hook")["status"])
        assert guarded.result("ST-003", "--staged")["status"] == seen[-1]
        guarded.commit()
        assert guarded.result("ST-003")["status"] == guarded.result("ST-003", "--staged")["status"] == seen[-1]
    assert seen == ["pass", "pass", "pass", "warn", "fail"]
    assert [behind(guarded, "--rev", f"HEAD~{back}") for back in range(6)] == [5, 4, 3, 2, 1, 0]


def test_only_staging_the_file_resets_a_commit(guarded):
    advance(guarded, 5)
    guarded.stage({"more.txt": ""}).write({STATE: state().replace("\n", "\r\n")})
    assert behind(guarded) == 5
    guarded.write({STATE: state(prose="# News\n")})
    assert (behind(guarded), behind(guarded, command="hook")) == (0, 6)
    assert behind(guarded.stage(), command="hook") == 0


def test_an_allowance_lasts_until_the_next_update(guarded):
    advance(guarded, 5)
    assert guarded.agentguard("allow", guarded.findings("ST-003")[0]["fingerprint"], "--reason", "Frozen").code == 0
    advance(guarded, 1)
    assert guarded.findings("ST-003") == []
    guarded.commit({STATE: state(prose="# News\n")})
    advance(guarded, 5)
    assert guarded.result("ST-003")["status"] == "fail"


def test_the_limit_is_configurable(guarded):
    guarded.stage({".agentguard.toml": "state.stale_after = 1"})
    assert guarded.result("ST-003", command="hook")["status"] == "fail"
    assert guarded.stage({STATE: state(prose="new")}).result("ST-003", command="hook")["status"] == "pass"


def test_a_first_commit_is_fresh(tmp_path):
    repo = Repo(tmp_path).init().stage({STATE: state()})
    assert behind(repo) == behind(repo, command="hook") == 0
    repo.commit()
    assert behind(repo, "--rev", "HEAD") == 0


@pytest.mark.parametrize(("updated_on_side", "expected"), [(False, 5), (True, 3)])
def test_a_merge_gets_the_same_count_before_and_after_it_is_made(guarded, updated_on_side, expected):
    guarded.git("switch", "-qc", "side")
    advance(guarded, 2, "side")
    if updated_on_side:
        guarded.commit({STATE: state(prose="# News\n")})
    guarded.git("switch", "-q", "main")
    advance(guarded, 2)
    guarded.git("merge", "--no-commit", "side")
    assert behind(guarded, command="hook") == expected
    guarded.commit()
    assert behind(guarded, "--rev", "HEAD") == behind(guarded) == expected


def test_a_range_is_counted_at_its_end(guarded, monkeypatch):
    commits = advance(guarded, 5)
    for name, value in {"PRE_COMMIT": "1", "PRE_COMMIT_FROM_REF": commits[0], "PRE_COMMIT_TO_REF": commits[2]}.items():
        monkeypatch.setenv(name, value)
    assert behind(guarded, command="hook") == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not show git's command line")
def test_an_amended_commit_is_not_counted_twice(guarded):
    advance(guarded, 4)
    assert guarded.agentguard("install").code == 0
    guarded.stage({"work.txt": "typo"})
    assert "5 commits behind" in guarded.try_commit("-m", "--amend").text
    amended = guarded.try_commit("--amend")
    assert amended.code == 0 and "4 commits behind" in amended.text


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need extra rights")
def test_a_symlink_is_as_fresh_as_its_target(repo):
    repo.write({"docs/now.md": state()})
    (repo.path / "STATE.md").symlink_to("docs/now.md")
    repo.commit()
    repo.commit({"docs/now.md": state(prose="# News\n")})
    assert behind(repo) == 0


@pytest.mark.parametrize(("option", "reason"), [("--depth=1", "shallow clone"), ("--filter=tree:0", "partial clone")])
def test_a_clone_without_history_skips(guarded, tmp_path, monkeypatch, option, reason):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    advance(guarded, 6)
    guarded.git("config", "uploadpack.allowFilter", "true")
    guarded.git("clone", "-q", option, guarded.path.as_uri(), tmp_path / "clone")
    result = Repo(tmp_path / "clone").result("ST-003", "--strict")
    assert result["status"] == "skip" and reason in result["message"]


def test_a_plain_folder_skips_the_count(folder):
    result = folder.write({STATE: state()}).result("ST-003")
    assert result["status"] == "skip" and "not a git repository" in result["message"]


def test_per_user_files_with_a_template_get_ignored(guarded):
    assert guarded.write({".genie/TODO.md": "- shared\n"}).result("ST-004")["status"] == "skip"
    assert guarded.write(TEMPLATES).places("ST-004") == [".gitignore"]
    guarded.agentguard("fix")
    assert guarded.result("ST-004")["status"] == "pass"
    assert guarded.git("check-ignore", ".genie/TODO.md", "TODO.md", *TEMPLATES) == ".genie/TODO.md"
    guarded.stage().git("add", "-f", ".genie/TODO.md")
    assert guarded.places("ST-004", command="hook") == guarded.places("ST-004") == [".genie/TODO.md"]


def test_one_fix_is_enough_for_an_agent_without_a_gitignore(agent):
    agent.write({".gitignore": None, "STATE.md": state(), "TODO.template.md": ""}).agentguard("fix")
    assert agent.git("check-ignore", "TODO.md", "docs/TODO.md") == "TODO.md"


def test_a_missing_per_user_file_gets_its_command(guarded):
    guarded.commit({**TEMPLATES, ".gitignore": ".env\nTODO.md\nUSERCONTEXT.md\n", ".genie/USERCONTEXT.md": "me"})
    (finding,) = guarded.findings("ST-005")
    assert finding["remedy"] == "Run: cp .genie/TODO.template.md .genie/TODO.md"
    assert guarded.result("ST-005", "--rev", "HEAD")["status"] == "skip"


def test_embedded_commands_are_never_run(repo, tmp_path):
    touch = f"touch {tmp_path.as_posix()}/ran"
    metadata = "".join(f"{key}: !`{touch}`\n" for key in ("last_updated", "last_commit", "last_version"))
    content = f"<!--\n{metadata}validation_commands:\n  a: {touch}\n  b: $({touch})\n-->\n\n**Version:** !`{touch}`\n"
    repo.stage({STATE: content, ".genie/TODO.md": content, **TEMPLATES, **package()})
    assert "a command, which is never run" in repo.result("ST-002")["message"]
    commands = (["check"], ["hook"], ["fix"], ["state", "init"], ["state", "update"])
    assert [repo.agentguard(*command).code for command in commands] == [1, 1, 0, 0, 0]
    assert not (tmp_path / "ran").exists()


def test_a_commit_elsewhere_loads_none_of_the_readers(repo):
    repo.stage({"a.txt": "a"})
    program = "import sys; from agentguard.cli import main; main(['hook']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=repo.path, text=True).split()
    ours = {name for name in loaded if name.startswith("agentguard.") and ("state" in name or "stale" in name)}
    assert ours <= {f"agentguard.features.state{name}" for name in ("", ".rules", ".rules.triad", ".discovery")}
