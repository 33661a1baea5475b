import json
import os
import shutil
import socket
import threading

import pytest

from tests.support import Repo


@pytest.fixture(autouse=True)
def programs(isolated, tmp_path, monkeypatch):
    """PATH holds only this folder, so that no test can reach a real Docker client."""
    if os.name == "nt":
        pytest.skip("needs symlinks and a POSIX shell")
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "sh", "bash", "sleep", "agentguard", "pre-commit", "prek", "redis-server"):
        if found := shutil.which(name):
            (folder / name).write_text(f'#!/bin/sh\nexec "{found}" "$@"\n')
            (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return folder


class Clone(Repo):
    def declare(self, *services):
        return self.write({"agentarmy.services.json": json.dumps({"services": services}, indent=2)})

    def doctor(self, *arguments):
        return {check["id"]: check for check in self.checks("doctor", *arguments)}

    def verdict(self, dotted_id, *arguments):
        check = self.doctor(*arguments)[dotted_id]
        return f"{check['status']}: {check['message']}"


@pytest.fixture
def clone(repo):
    return Clone(repo.path)


@pytest.fixture
def closed_port():
    """Bound, so that nothing else can take it, but not listening."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def serve():
    """Start a loopback server that sends `reply`. It gives the port, and the list of what clients sent."""
    over = threading.Event()
    threads = []

    def start(reply, speaks_first=False, pause=0):
        listener, heard = socket.create_server(("127.0.0.1", 0)), []
        listener.settimeout(0.02)

        def answer():
            with listener:
                while not over.is_set():
                    try:
                        with listener.accept()[0] as connection:
                            heard.append(b"" if speaks_first else connection.recv(4096))
                            for piece in [bytes([byte]) for byte in reply] if pause else [reply]:
                                over.wait(pause)
                                connection.sendall(piece)
                    except OSError:
                        continue

        threads.append(threading.Thread(target=answer))
        threads[-1].start()
        return listener.getsockname()[1], heard

    yield start
    over.set()
    for thread in threads:
        thread.join()
