import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support import AGENT_FILES, Folder, Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No user's git settings, credentials or caches, and no state from a hook that runs the tests."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        inherited = name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT", "PREK_", "ANTHROPIC_", "CLAUDE", "XDG_CACHE"))
        if (inherited and name != "GIT_SSL_CAINFO") or name in ("SKIP", "NO_COLOR", "CI"):
            monkeypatch.delenv(name)
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.invalid")
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA", "ANTHROPIC_CONFIG_DIR"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / ".gitconfig"))
    monkeypatch.setenv("AGENTGUARD_TRACEBACK", "1")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])


@pytest.fixture
def folder(tmp_path):
    """An empty folder that is no repository."""
    return Folder(tmp_path / "folder")


@pytest.fixture
def repo(tmp_path):
    """A repository whose one commit ignores .env."""
    made = Repo(tmp_path / "repo").init()
    made.commit({".gitignore": ".env\n"})
    return made


@pytest.fixture
def agent(tmp_path):
    """A repository whose one commit is the smallest Trinity agent with no HARD finding."""
    made = Repo(tmp_path / "agent").init()
    made.commit(AGENT_FILES)
    return made
