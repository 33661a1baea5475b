import pytest
import yaml

from tests.features.deep.loopback import Api
from tests.support import PROJECT


@pytest.fixture(autouse=True)
def api(isolated, monkeypatch):
    """Automatic, so that no test here can reach the SDK's default address."""
    server = Api()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    yield server
    server.stop()


@pytest.fixture(scope="session")
def examples():
    return yaml.safe_load((PROJECT / "scripts" / "model-examples.yaml").read_text("utf-8"))


@pytest.fixture
def full(agent, examples):
    """A committed agent to which every AI check applies, except the one for long skills."""
    agent.commit(examples["agent"])
    return agent
