"""The process around the command line: closed streams, crashes and signals."""

import os
import signal
import socket
import subprocess

import pytest

from tests.support import Folder, github_token

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs sh and POSIX signals")


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_does_not_change_the_verdict(repo, closed):
    assert repo.stage({"a.txt": "fine\n"}).run("sh", "-c", f"agentguard hook {closed}") == (0, "", "")
    run = repo.stage({"a.txt": github_token()}).run("sh", "-c", f"agentguard hook {closed}")
    assert run.code == 1
    assert ("commit blocked" in run.text) == (" " not in closed)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize(("command", "lines"), [("explain S-001 >/dev/full", 1), ("check nowhere 2>/dev/full", 0)])
def test_a_full_disk_is_exit_2(folder, command, lines):
    run = folder.run("sh", "-c", f"agentguard {command}")
    assert (run.code, run.err.count("\n")) == (2, lines)


@pytest.mark.parametrize("command", ["hook", "check nowhere"])
def test_a_broken_installation_is_one_line(repo, command):
    script = (
        "import sys; sys.modules['agentguard.secrets.redaction'] = None\n"
        "from agentguard.__main__ import run; sys.exit(run())"
    )
    run = repo.stage({"a.txt": "fine\n"}).run(
        "python", "-c", script, *command.split(), env={"AGENTGUARD_TRACEBACK": ""}
    )
    assert (run.code, run.err.count("\n")) == (2, 1)
    assert "install agentguard again" in run.err


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_no_clone_and_no_git_behind(tmp_path, name):
    temporary, number = Folder(tmp_path / "temporary").path, getattr(signal, name)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        with subprocess.Popen(
            ["agentguard", "check", f"git://127.0.0.1:{server.getsockname()[1]}/r.git"],
            env=os.environ | {"TMPDIR": str(temporary)},
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as process:
            connection = server.accept()[0]
            with connection:
                connection.settimeout(60)
                assert list(temporary.iterdir())
                process.send_signal(number)
                assert process.wait(60) == 128 + number
                while connection.recv(1000):  # ends once git has closed its side
                    pass
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("entry", ["", ".", "lib", "{0}", "{0}/lib"])
def test_no_module_of_the_repository_is_imported(repo, entry):
    module = f"open({str(repo.path / 'ran')!r}, 'w').close()\n"
    repo.stage({f"{folder}{name}.py": module for folder in ("", "lib/") for name in ("select", "signal", "msvcrt")})
    env = {"PYTHONPATH": f"{entry.format(repo.path)}:/nowhere"}
    assert repo.run("agentguard", "hook", env=env) == repo.run("python", "-m", "agentguard", "hook") == (0, "", "")
    assert not (repo.path / "ran").exists()
