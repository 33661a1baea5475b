import os

import pytest

from agentguard.git.change import staged_change
from agentguard.git.links import may_list_a_link
from agentguard.git.repository import Repository

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs symlinks")


@pytest.mark.parametrize(
    "set_up",
    [
        "update-index --index-version 2",
        "update-index --index-version 4",
        "update-index --split-index",
        "sparse-checkout set --sparse-index shared",
    ],
)
def test_a_link_to_a_changed_file_is_found_in_every_form_of_the_index(repo, set_up):
    repo.write({"shared/base.md": "one\n", "agent/README.md": "notes\n"})
    (repo.path / "agent/CLAUDE.md").symlink_to("../shared/base.md")
    repo.commit()
    repo.git(*set_up.split())
    repo.stage({"shared/base.md": "two\n"})
    change = staged_change(Repository(str(repo.path)))
    change.snapshot.close()
    assert change.aliases.links == {"agent/CLAUDE.md"}


def test_the_index_that_git_hands_to_a_hook_is_the_one_looked_at(repo, monkeypatch):
    repo.commit({"notes.md": "one\n"})
    assert not may_list_a_link(Repository(str(repo.path)).index_file)
    (repo.path / "CLAUDE.md").symlink_to("notes.md")
    repo.run("git", "add", "-A", env={"GIT_INDEX_FILE": ".git/next"})
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next")
    assert may_list_a_link(Repository(str(repo.path), inherit=True).index_file)
