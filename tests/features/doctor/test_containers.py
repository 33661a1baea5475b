import json
import sys

import pytest

FAKE = """#!{python}
import sys
open({log!r}, "a").write(" ".join(sys.argv[1:]) + "\\n")
printed = {replies!r}[sys.argv[1]]
print(printed or "")
sys.exit(printed is None)
"""
WEB = {"ID": "a1", "Name": "web", "State": "running", "Health": "", "ExitCode": 0}


@pytest.fixture
def docker(programs, clone, tmp_path):
    """Put a fake client on PATH. A reply of None makes that subcommand fail."""
    clone.write({"compose.yaml": "services: {}\n"})

    def install(**replies):
        replies = {"info": "27.1.1", "compose": json.dumps(WEB), "inspect": "0", **replies}
        (programs / "docker").write_text(FAKE.format(python=sys.executable, log=str(tmp_path / "log"), replies=replies))
        (programs / "docker").chmod(0o755)
        return tmp_path / "log"

    return install


def statuses(clone, *arguments):
    return " ".join(check["status"] for check in clone.doctor("--component", "containers", *arguments).values())


def test_without_docker_all_skips_and_strict_minds_only_with_a_compose_file(clone):
    assert statuses(clone, "--live", "--strict") == "skip skip skip skip"
    assert statuses(clone.write({"compose.yaml": ""}), "--strict") == "fail skip skip skip"


def test_the_client_is_not_started_without_live(clone, docker):
    log = docker()
    assert statuses(clone, "--run") == "pass skip skip skip"
    assert not log.exists()


def test_a_client_in_the_repository_is_never_used(clone, docker, programs, monkeypatch):
    docker()
    (programs / "docker").rename(clone.path / "docker")
    monkeypatch.setenv("PATH", f"{programs}:.")
    assert statuses(clone, "--live") == "skip skip skip skip"


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ({}, "pass pass pass pass"),
        ({"info": None}, "pass warn skip skip"),
        ({"compose": None}, "pass pass warn skip"),
        ({"compose": "not json"}, "pass pass warn skip"),
        ({"compose": ""}, "pass pass warn skip"),
        ({"compose": json.dumps([WEB, {**WEB, "State": "exited"}]), "inspect": "0\n2"}, "pass pass pass pass"),
        ({"compose": json.dumps({**WEB, "State": "exited", "ExitCode": 1})}, "pass pass warn pass"),
        ({"compose": json.dumps({**WEB, "Health": "unhealthy"})}, "pass pass warn pass"),
        ({"compose": json.dumps({**WEB, "State": "restarting"}), "inspect": None}, "pass pass warn warn"),
        ({"inspect": "7"}, "pass pass pass warn"),
        ({"inspect": None}, "pass pass pass skip"),
    ],
)
def test_engine_compose_and_restarts(clone, docker, replies, expected):
    docker(**replies)
    assert statuses(clone, "--live", "--timeout-ms", 60_000) == expected


def test_a_stopped_engine_fails_strict_only_with_a_compose_file(clone, docker):
    docker(info=None)
    assert statuses(clone, "--live", "--strict") == "pass fail skip skip"
    assert statuses(clone.write({"compose.yaml": None}), "--live", "--strict") == "pass warn skip skip"
