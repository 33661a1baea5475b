import json
import os
import sys

import pytest

from tests.support import github_token

FAKE = """#!{python}
import sys
open({log!r}, "a").write(" ".join(sys.argv[1:]) + "\\n")
printed = {replies!r}.get("details" if "{{{{json .}}}}" in sys.argv else sys.argv[1])
print(printed or "", file=sys.stderr if sys.argv[1] == "logs" else sys.stdout)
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


def failing(clone, docker, log, environment=(), **replies):
    details = {
        "Config": {"Env": list(environment)},
        "HostConfig": {"PortBindings": {"80/tcp": [{"HostIp": "", "HostPort": "8080"}]}},
        "NetworkSettings": {"Ports": {"9000/tcp": None}},
    }
    crashed = json.dumps({**WEB, "State": "exited", "ExitCode": 1})
    docker(**{"compose": crashed, "details": json.dumps(details), "logs": log, **replies})
    return clone.agentguard("doctor", "--live", "--component", "containers", "--timeout-ms", 60_000).out


def test_a_failing_container_shows_its_ports_and_the_end_of_its_log(clone, docker):
    shown = failing(clone, docker, "first\nsecond\n\n\x1b[31mthird\x1b[0m\r\nport 80 is taken\n")
    assert "exited with 1; ports 8080->80/tcp and 9000/tcp; its log ends: second | third | port 80 is taken\n" in shown
    assert "(7 times); ports 8080" in failing(clone, docker, "", compose=json.dumps(WEB), inspect="7")


def test_no_log_is_read_of_a_sound_container_or_one_that_cannot_be_inspected(clone, docker, tmp_path):
    failing(clone, docker, "text", compose=json.dumps(WEB))
    assert "exited with 1\n" in failing(clone, docker, "text", details=None)
    assert "logs" not in (tmp_path / "log").read_text()


@pytest.mark.parametrize(
    ("line", "variable"),
    [
        ("cannot sign in with {}", "DB_PASSWORD={}"),
        ("cannot sign in with {}", "DB_URL=postgresql://app:{}@db/app"),
        ("cannot reach amqp://app:{}@queue", ""),
        ('config: {{"password": "{}"}}', ""),
        ("settings: password={} retries=3", ""),
        ("GET /?user=a&token={}", ""),
        ("Authorization: Bearer {}", ""),
    ],
)
def test_a_weak_password_is_taken_out_of_the_log(clone, docker, line, variable):
    word = "changeme" + os.urandom(1).hex()
    shown = failing(clone, docker, line.format(word), [variable.format(word)])
    assert "[redacted" in shown and word not in shown


def test_a_token_is_taken_out_before_its_line_is_cut(clone, docker):
    shown = failing(clone, docker, "word " * 35 + github_token() + " word" * 50)
    assert github_token()[4:14] not in shown and "...\n" in shown


def test_a_stopped_engine_fails_strict_only_with_a_compose_file(clone, docker):
    docker(info=None)
    assert statuses(clone, "--live", "--strict") == "pass fail skip skip"
    assert statuses(clone.write({"compose.yaml": None}), "--live", "--strict") == "pass warn skip skip"
