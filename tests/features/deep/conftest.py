import os
import socket

import pytest
import yaml

from tests.features.deep.loopback import Api
from tests.support import PROJECT


@pytest.fixture(autouse=True)
def api(isolated, monkeypatch):
    """Automatic, so that no test here can reach an SDK's default address, a cloud's metadata service or a real key."""
    server = Api()
    for name in [
        name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "GCE_", "CLOUD", "AGENTGUARD_PROV"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    for name in ("GCE_METADATA_HOST", "GCE_METADATA_IP"):
        monkeypatch.setenv(name, server.url.removeprefix("http://"))
    for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    look_up, strangers = socket.getaddrinfo, []

    def loopback_only(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strangers.append(host)
            raise socket.gaierror("only the loopback interface may be reached")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "*")
    yield server
    server.stop()
    assert strangers == []


@pytest.fixture(scope="session")
def examples():
    return yaml.safe_load((PROJECT / "scripts" / "model-examples.yaml").read_text("utf-8"))


@pytest.fixture
def full(agent, examples):
    """A committed agent to which every AI check applies, except the one for long skills."""
    agent.commit(examples["agent"])
    return agent
