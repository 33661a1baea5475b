from agentguard.engine import runner, selection, targets
from agentguard.features.state.hints import first_time_hints
from agentguard.git.repository import Repository
from tests.support import Repo


def hints(repo):
    project = targets.on_disk(str(repo.path))
    return first_time_hints(runner.judge(project, selection.select(project, ["ST-005"])), Repository(str(repo.path)))


def test_each_hint_is_shown_once_in_a_clone_and_its_worktrees(repo, tmp_path):
    repo.commit({".genie/STATE.md": "<!-- last_version: 1 -->\n", ".genie/TODO.template.md": "# Tasks\n"})
    (hint,) = hints(repo)
    assert hint.endswith("cp .genie/TODO.template.md .genie/TODO.md")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert hints(repo) == hints(Repo(tmp_path / "linked")) == []
    (later,) = hints(repo.write({".genie/USERCONTEXT.template.md": "# Me\n"}))
    assert "USERCONTEXT.md" in later
    repo.git("clone", "-q", ".", tmp_path / "clone")
    assert hints(Repo(tmp_path / "clone")) == [hint]
