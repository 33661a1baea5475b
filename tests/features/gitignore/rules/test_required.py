import pytest

from tests.support import AGENT_FILES


@pytest.mark.parametrize("content", [".env", "/.env", ".env*", "*.env", "\ufeff.env\r\n", ".env  "])
def test_any_line_that_hides_dotenv_is_enough(repo, content):
    assert repo.write({".gitignore": content}).places("S-001") == []


@pytest.mark.parametrize("content", [".env.*", ".env/", ".env\t", "#.env"])
def test_a_line_that_only_looks_like_it_is_not(repo, content):
    assert repo.write({".gitignore": content}).places("S-001") == [".gitignore"]


def test_a_negation_that_undoes_an_entry_is_named(repo):
    assert repo.write({".gitignore": ".env\n!.env\n"}).places("S-001") == [".gitignore:2"]


def test_private_ignore_rules_do_not_count(repo, tmp_path):
    repo.write({".gitignore": "", ".git/info/exclude": ".env\n", "../global": ".env\n"})
    repo.git("config", "core.excludesFile", tmp_path / "global")
    assert repo.places("S-001") == [".gitignore"]


def test_utf16_ignores_nothing(repo):
    (finding,) = repo.write({".gitignore": ".env\n".encode("utf-16")}).findings("S-001")
    assert "UTF-16" in finding["message"]


@pytest.mark.parametrize(
    ("files", "status"),
    [({"SKILL.md": "Sort.\n"}, "skip"), ({"app/.env": "A=1\n"}, "fail"), ({**AGENT_FILES, ".gitignore": ""}, "fail")],
)
def test_outside_a_repository_only_an_agent_or_a_dotenv_file_needs_the_entry(folder, files, status):
    assert folder.write(files).result("S-001")["status"] == status
