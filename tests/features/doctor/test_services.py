import os
import socket
import struct
import subprocess
import time

import pytest

from tests.support import require

PASSWORD = "pw" + os.urandom(6).hex()


def http(status, headers=""):
    return f"HTTP/1.1 {status} Whatever\r\n{headers}Content-Length: 0\r\n\r\n".encode()


def api(**fields):
    return {"name": "api", "kind": "backend", **fields}


def database(**fields):
    return {"name": "main", "kind": "database", **fields}


def postgres_error(code):
    body = b"SFATAL\0C" + code + b"\0Mtext\0\0"
    return b"E" + struct.pack("!I", len(body) + 4) + body


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_nothing_is_run_or_contacted_without_its_flag(clone, serve):
    port, heard = serve(http(200))
    clone.declare(api(build="echo > built", test="echo > tested", health_url=f"http://127.0.0.1:{port}/up?x=1"))
    assert clone.verdict("backend.api.health") == "skip: needs --live"
    assert clone.verdict("backend.api.health", "--strict") == "fail: service api: it is required, and was not contacted"
    assert (heard, list(clone.path.glob("built"))) == ([], [])
    assert clone.verdict("backend.api.test", "--live") == "skip: needs --run"
    assert [request.split(b"\r")[0] for request in heard] == [b"GET /up?x=1 HTTP/1.1"]
    assert clone.verdict("backend.api.test", "--run") == "pass: the test command exited with 0"
    assert len(heard) == 1
    assert (clone.path / "built").exists()


def test_a_command_runs_in_the_service_folder_and_its_output_stays_out(clone):
    clone.write({"apps/web/x": ""}).declare(api(path="apps/web", build=f"test -f x && echo {PASSWORD} && exit 3"))
    run = clone.agentguard("doctor", "--run")
    assert run.code == 1
    assert "agentarmy.services.json:7: DR-103 service api: the build command exited with 3" in run.out
    assert PASSWORD not in run.text


def test_a_command_past_its_limit_is_ended_with_its_children(clone):
    os.mkfifo(clone.path / "held")
    reader = os.open(clone.path / "held", os.O_RDONLY | os.O_NONBLOCK)
    clone.declare(api(test="(trap '' TERM; echo started; sleep 30; echo survived) > held & wait"))
    assert "fail: service api: the test command timed out" in clone.verdict(
        "backend.api.test", "--run", "--timeout-ms", 1000
    )
    os.set_blocking(reader, True)
    with open(reader) as pipe:
        assert pipe.read() == "started\n"  # the pipe ends only when no child holds it


def test_a_cancelled_doctor_ends_the_command(clone):
    os.mkfifo(clone.path / "held")
    clone.declare(api(test="(sleep 30; echo survived) > held"))
    with (
        subprocess.Popen(("agentguard", "doctor", "--run"), cwd=clone.path) as doctor,
        open(clone.path / "held") as pipe,
    ):
        doctor.terminate()
        assert (doctor.wait(), pipe.read()) == (130, "")


def test_a_folder_that_leads_out_of_the_repository_is_not_entered(clone, folder):
    (clone.path / "link").symlink_to(folder.path)
    checks = clone.declare(api(path="link", build="echo > built", required=False)).doctor("--run")
    assert (checks["backend.api.path"]["status"], checks["backend.api.build"]["status"]) == ("fail", "skip")
    assert not list(folder.path.iterdir())


@pytest.mark.parametrize(
    ("contract", "own", "parse"),
    [
        (None, "warn", "skip"),
        ("openapi: 3.1.0\n", "pass", "pass"),
        ("a: 1\n", "warn", "pass"),
        ("a: [", "warn", "fail"),
    ],
)
def test_contracts(clone, contract, own, parse):
    clone.write({"api/x" if contract is None else "api/spec.yaml": contract or ""})
    checks = clone.declare(api(path="api", openapi="spec.yaml")).doctor()
    assert (checks["backend.api.openapi"]["status"], checks["contracts.schemas.parse"]["status"]) == (own, parse)


def test_a_required_service_that_is_down_fails_and_an_optional_one_warns(clone, closed_port):
    url = f"http://127.0.0.1:{closed_port}"
    checks = clone.declare(api(health_url=url), api(name="My web", health_url=url, required=False)).doctor("--live")
    found = [
        (checks[name]["status"], checks[name]["severity"]) for name in ("backend.api.health", "backend.My-web.health")
    ]
    assert found == [("fail", "required"), ("warn", "recommended")]


def test_redirects_and_proxies_are_not_followed(clone, serve, monkeypatch):
    elsewhere, heard = serve(http(200))
    port, _ = serve(http(302, f"Location: http://127.0.0.1:{elsewhere}/\r\n"))
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{elsewhere}")
    monkeypatch.setenv("no_proxy", "")
    verdict = clone.declare(api(health_url=f"http://127.0.0.1:{port}")).verdict("backend.api.health", "--live")
    assert verdict.startswith("warn:")
    assert heard == []


def test_a_reply_that_trickles_in_meets_the_limit(clone, serve):
    port, _ = serve(http(200, "X: y\r\n" * 500), pause=0.05)
    clone.declare(api(health_url=f"http://127.0.0.1:{port}"))
    assert clone.verdict("backend.api.health", "--live", "--timeout-ms", 200).endswith("gave no answer within 200 ms")


@pytest.mark.parametrize(
    ("scheme", "reply", "status", "state"),
    [
        ("http", http(204), "pass", "answered HTTP 204"),
        ("http", http(503), "fail", "answered HTTP 503"),
        ("http", b"+PONG\r\n", "fail", "does not speak HTTP"),
        ("https", http(200), "fail", "failed the TLS handshake"),
        ("postgresql", b"R" + struct.pack("!II", 8, 3), "pass", "is ready"),
        ("postgresql", postgres_error(b"28000"), "pass", "is ready"),
        ("postgresql", postgres_error(b"57P03"), "fail", "is starting up or shutting down"),
        ("postgresql", http(400), "fail", "does not speak the PostgreSQL protocol"),
        ("postgresql", b"", "fail", "closed the connection without an answer"),
        ("redis", b"-LOADING Redis is loading\r\n", "fail", "is still loading its data"),
        ("redis", http(400), "fail", "does not speak the Redis protocol"),
        ("mysql", b"\x4a\0\0\0\x0a8.4.0\0", "pass", "is ready"),
        ("mysql", b"\x17\0\0\0\xff\x10\x04Too many", "fail", "has no free connection"),
        ("mysql", b"SSH-2.0-x\r\n", "fail", "does not speak the MySQL protocol"),
        ("mongodb", b"", "pass", "accepts TCP connections"),
    ],
)
def test_ready_is_told_from_listening_and_no_password_is_shown(clone, serve, monkeypatch, scheme, reply, status, state):
    port, heard = serve(reply, speaks_first=scheme == "mysql")
    monkeypatch.setenv("MAIN_URL", f"{scheme}://app:{PASSWORD}@127.0.0.1:{port}/app?key={PASSWORD}")
    check = clone.declare(database(url_env="MAIN_URL")).doctor("--live")["database.main.health"]
    assert (check["status"], check["message"]) == (status, f"{scheme}://127.0.0.1:{port} {state}")
    assert check["redactions"] == ["url-credentials"]
    assert PASSWORD not in str(check) + ("" if scheme == "http" else str(heard))


def test_a_variable_that_is_unset_or_holds_no_url(clone, monkeypatch, serve):
    clone.declare(database(url_env="MAIN_URL"))
    assert clone.verdict("database.main.health", "--live") == "fail: service main: MAIN_URL is not set"
    clone.declare(database(url_env="MAIN_URL", host="127.0.0.1", port=serve(b"")[0]))
    assert clone.verdict("database.main.health", "--live").startswith("pass: tcp://")
    monkeypatch.setenv("MAIN_URL", PASSWORD)
    run = clone.agentguard("doctor", "--live")
    assert "the URL in MAIN_URL must start with a scheme" in run.out
    assert PASSWORD not in run.text


@pytest.mark.parametrize(("options", "state"), [((), "is ready"), (("--requirepass", PASSWORD), "asks for a password")])
def test_a_real_redis(clone, tmp_path, options, state):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path / "redis.log"
    log.touch()
    settings = ("--bind", "127.0.0.1", "--port", str(port), "--save", "", "--logfile", str(log), *options)
    clone.declare(database(url=f"redis://:{PASSWORD}@127.0.0.1:{port}/0"))
    with subprocess.Popen((require("redis-server"), *settings), cwd=tmp_path) as server:
        try:
            eventually(lambda: "Ready to accept" in log.read_text())
            up = clone.verdict("database.main.health", "--live")
        finally:
            server.kill()
    assert up.startswith("pass: redis://127.0.0.1") and up.endswith(state)
    assert clone.verdict("database.main.health", "--live").startswith("fail:")


def test_a_broken_entry_is_reported_with_any_kind_and_spares_the_others(clone):
    checks = clone.declare(api(path="."), {"kind": "backend"}).doctor("--component", "backend")
    assert {name: check["status"] for name, check in checks.items()} == {
        "backend.api.path": "pass",
        "contracts.services.shape": "fail",
    }


def test_a_manifest_that_does_not_parse_is_not_said_to_lack_services(clone):
    run = clone.write({"agentarmy.services.json": '{"services": ['}).agentguard("doctor", "--component", "backend")
    assert run.code == 1
    assert "Correct the JSON." in run.out and "no backend service" not in run.out


@pytest.mark.parametrize(("name", "code"), [("backend.api.health", "DR-105"), ("repo.hook", "DR-005")])
def test_an_id_in_the_report_can_be_explained(clone, name, code):
    assert name in clone.declare(api(health_url="http://127.0.0.1:1")).doctor()
    assert clone.agentguard("explain", name).out.startswith(f"{code}: ")


def test_artifacts_go_to_the_clone_that_was_examined(clone, folder):
    folder.agentguard("doctor", clone.path, "--write-artifacts")
    assert clone.verdict("artifacts.reports.valid").startswith("pass")
    assert not list(folder.path.iterdir())
