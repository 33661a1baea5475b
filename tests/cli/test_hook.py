from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import AGENT_FILES, MANIFEST, Repo, github_token

TOKEN = github_token()
LEAK = f'value = "{TOKEN}"\n'
SILENT = (0, "", "")


@pytest.fixture
def guarded(repo):
    repo.commit({"a.py": "x = 1\n"})
    repo.agentguard("install")
    return repo


def test_a_clean_commit_is_silent(guarded):
    assert guarded.stage({"a.py": "x = 2\n"}).try_commit() == SILENT


def test_a_blocked_commit_is_brief_and_shows_the_way_on(guarded):
    run = guarded.stage({"a.py": "\n" + LEAK}).try_commit()
    lines = run.err.splitlines()
    assert run.code == 1
    assert (len(lines), lines[0]) == (4, "agentguard: commit blocked: GitHub token (S-003 at a.py:2)")
    assert lines[1].startswith("a.py:2: S-003 GitHub")
    assert "agentguard:allow" in lines[3]
    assert TOKEN not in run.text


@pytest.mark.parametrize("arguments", [["-a"], ["a.py"]])
def test_the_index_that_git_hands_over_is_judged(guarded, arguments):
    assert "a.py:1: S-003" in guarded.write({"a.py": LEAK}).try_commit(*arguments).err


def test_commit_path_leaves_other_staged_files_out(guarded):
    assert guarded.stage({"b.py": LEAK}).write({"a.py": "y\n"}).try_commit("a.py") == SILENT


@pytest.mark.parametrize(("arguments", "env"), [(["--no-verify"], {}), ([], {"SKIP": "lint,agentguard"})])
def test_the_emergency_exits(guarded, arguments, env):
    assert guarded.stage({"a.py": LEAK}).try_commit(*arguments, env=env) == SILENT


def test_the_first_commit(tmp_path):
    repo = Repo(tmp_path / "new").init().stage({".gitignore": ".env\n", "a.py": LEAK})
    assert repo.places("S-003", command="hook") == ["a.py:1"]


def test_linked_worktrees_commit_at_once(guarded, tmp_path):
    trees = []
    for name, content in (("clean", "y\n"), ("leaky", LEAK)):
        guarded.git("worktree", "add", "-q", tmp_path / name)
        trees.append(Repo(tmp_path / name).stage({"a.py": content}))
    with ThreadPoolExecutor() as pool:
        assert [run.code for run in pool.map(Repo.try_commit, trees)] == [0, 1]
    assert guarded.git("config", "core.bare") == "false"


@pytest.mark.parametrize("files", [{"a.py": "y\n" + LEAK}, {"a.py": None, "b.py": LEAK}, {"a.py": "", "b.py": LEAK}])
def test_an_old_secret_that_moves_only_warns(repo, files):
    repo.commit({"a.py": LEAK})
    run = repo.stage(files).agentguard("hook")
    assert run.code == 0
    assert "Rotate" in run.out


def test_a_new_secret_beside_an_old_one_blocks(repo):
    repo.commit({"a.py": LEAK})
    assert repo.stage({"a.py": LEAK + LEAK.replace(TOKEN, github_token(1))}).agentguard("hook").code == 1


@pytest.mark.parametrize("conflict", [False, True])
def test_a_merge_adds_only_what_no_parent_has(guarded, conflict):
    guarded.git("checkout", "-qb", "side")
    guarded.commit({"b.py": LEAK, "a.py": "side\n" + LEAK})
    guarded.git("checkout", "-q", "main")
    guarded.commit({"a.py" if conflict else "c.py": "main\n"})
    assert bool(guarded.run("git", "merge", "--no-edit", "side").code) == conflict
    if conflict:
        assert guarded.stage({"a.py": LEAK.replace(TOKEN, github_token(1))}).try_commit().code == 1
        assert guarded.stage({"a.py": "both\n" + LEAK}).try_commit().code == 0


def test_a_credential_file_blocks_even_by_force(repo):
    repo.write({".env": "PORT=80\n"}).git("add", "-f", ".env")
    assert repo.result("SEC-001", command="hook")["status"] == "fail"


def test_missing_entries_are_written_once_and_never_staged(agent):
    agent.commit({".gitignore": "*.bak\n"})
    first = agent.stage({"README.md": "Hi\n"}).agentguard("hook")
    repaired = agent.read(".gitignore")
    second = agent.agentguard("hook")
    assert first.code == second.code == 1
    assert "git add .gitignore" in first.out and "git add .gitignore" in second.out
    assert (agent.read(".gitignore"), agent.git("show", ":.gitignore")) == (repaired, "*.bak")
    assert "content/" not in repaired
    assert agent.stage().agentguard("hook").code == 0


def test_a_gitignore_that_hides_itself_needs_force(repo):
    repo.git("rm", "-q", ".gitignore")
    assert "git add -f .gitignore" in repo.write({".gitignore": ".*\n"}).agentguard("hook").out


def test_no_fix_writes_nothing(repo):
    assert repo.stage({".gitignore": ""}).agentguard("hook", "--no-fix").code == 1
    assert repo.read(".gitignore") == ""


def test_an_agent_with_no_gitignore_gets_the_standard_one(agent):
    assert agent.stage({".gitignore": None}).agentguard("hook").code == 1
    assert agent.stage().agentguard("hook") == SILENT


def test_only_touched_agents_need_their_entries(repo):
    repo.write(AGENT_FILES, "agents/good").commit(AGENT_FILES | {".gitignore": ""}, "agents/bad")
    assert repo.stage({"agents/good/notes.md": "Hi\n"}).agentguard("hook") == SILENT
    assert "git add agents/bad/.gitignore" in repo.stage({"agents/bad/notes.md": "Hi\n"}).agentguard("hook").out


@pytest.mark.parametrize(("name", "code"), [("CLAUDE.md", "F-002"), ("template.yaml", "F-001")])
def test_a_deletion_that_breaks_the_agent_blocks(agent, name, code):
    assert agent.stage({name: None}).result(code, command="hook")["status"] == "fail"


def test_a_new_agent_must_be_whole(repo):
    repo.stage({"template.yaml": MANIFEST}, "agents/a")
    assert repo.places("F-002", command="hook") == ["agents/a/CLAUDE.md"]


def test_removing_a_whole_agent_is_fine(repo):
    repo.commit(AGENT_FILES, "agents/a")
    assert repo.stage(dict.fromkeys(AGENT_FILES), "agents/a").agentguard("hook") == SILENT


def test_old_faults_in_untouched_files_are_left_to_check(agent):
    agent.commit({"CLAUDE.md": None, "a.py": LEAK, "template.yaml": MANIFEST + "x: [\n"})
    assert agent.stage({"README.md": "Hi\n"}).agentguard("hook") == SILENT


def test_a_long_list_is_cut_short(repo):
    run = repo.stage({f"{number}.py": LEAK for number in range(100)}).agentguard("hook")
    assert "and 95 more" in run.out


def test_a_repositorys_own_modules_are_not_imported(guarded):
    trap = "open('ran', 'w')\n"
    assert guarded.stage({"agentguard/__init__.py": trap, "argparse.py": trap}).try_commit() == SILENT
    assert not (guarded.path / "ran").exists()


def test_a_file_that_is_left_behind_in_a_move_blocks(repo):
    repo.commit(AGENT_FILES, "old")
    repo.git("mv", "old", "new")
    assert repo.stage({"new/CLAUDE.md": None}).agentguard("hook").code == 1


def test_a_repair_keeps_the_lines_of_a_file_that_is_only_in_the_index(repo):
    repo.stage({".gitignore": "mine\n"}).write({".gitignore": None}).agentguard("hook")
    assert {"mine", ".env"} <= set(repo.read(".gitignore").split())


def test_the_step_names_the_enclosing_file_that_is_not_staged(repo):
    repo.stage({"template.yaml": MANIFEST, "CLAUDE.md": "# Scout\n"}, "a")
    repo.write({".gitignore": ".env\n.mcp.json\n**/.claude/projects/\n.trinity/\n"})
    assert "git add .gitignore\n" in repo.agentguard("hook").out


def test_the_step_works_from_a_subfolder(guarded):
    guarded.stage({".gitignore": "", "sub/a": ""})
    assert "git add ../.gitignore\n" in Repo(guarded.path / "sub").try_commit().err


def test_a_git_folder_that_is_named_by_a_relative_path(repo, monkeypatch):
    repo.stage({"sub/a.py": LEAK})
    monkeypatch.setenv("GIT_DIR", "../.git")
    monkeypatch.setenv("GIT_WORK_TREE", "..")
    assert "sub/a.py:1: S-003" in Repo(repo.path / "sub").agentguard("hook").out
