import http.server
import tempfile
import threading

import pytest

from tests.support import github_token


def test_a_url_is_checked_in_a_folder_that_goes_away(repo, folder, monkeypatch):
    repo.commit({"old.py": github_token(1)})
    repo.git("branch", "earlier")
    repo.commit({"old.py": None, "a.py": github_token()})
    monkeypatch.setattr(tempfile, "tempdir", str(folder.path))
    url = repo.path.as_uri()
    assert folder.places("S-003", url) == ["a.py:1"]
    assert folder.places("S-003", url, "--rev", "earlier") == ["old.py:1"]
    assert sorted(folder.places("S-003", url, "--history")) == ["a.py:1", "old.py:1"]
    assert list(folder.path.iterdir()) == []


def test_a_clones_own_config_is_pointed_out(repo, folder):
    repo.commit({"a.py": github_token(), ".agentguard.toml": 'exclude = ["a.py"]'})
    assert "own .agentguard.toml applies" in folder.agentguard("check", repo.path.as_uri()).out


@pytest.mark.parametrize("form", ["http://me:{0}@{1}/r.git", "http://{0}@{1}/r.git", "http://{1}/r.git?t={0}"])
def test_a_credential_in_a_url_is_not_printed(folder, monkeypatch, form):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(http.server.BaseHTTPRequestHandler, "log_message", lambda *_: None)
    password = "plainword" * 2
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        run = folder.agentguard("check", form.format(password, f"127.0.0.1:{server.server_port}"))
        server.shutdown()
    assert run.code == 2
    assert "cannot clone http://127.0.0.1" in run.err
    assert password not in run.text
