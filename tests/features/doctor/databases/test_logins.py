import os
import struct

import pytest

from agentguard.base.errors import NotRun
from agentguard.features.doctor.databases.logins import from_variable

PASSWORD = "pw" + os.urandom(6).hex()


def database(**fields):
    return {"name": "main", "kind": "database", **fields}


@pytest.mark.parametrize("rest", ["db/app?host=/run/other", "db/app?port=1", "db/app@other", "db/app#x@other"])
def test_a_url_with_two_readings_gives_no_login(rest):
    with pytest.raises(NotRun, match="was not sent"):
        from_variable(f"postgresql://app:{PASSWORD}@{rest}")


def test_a_login_does_not_print_its_password():
    login = from_variable(f"postgresql://app:{PASSWORD}@db/app?sslpassword={PASSWORD}")
    assert login.password == PASSWORD and PASSWORD not in repr(login)


@pytest.mark.parametrize(
    ("scheme", "reply", "ending"),
    [
        ("arcadedb", b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>", "does not answer as ArcadeDB does"),
        ("arcadedb", b'HTTP/1.1 200 OK\r\nContent-Length: 12\r\n\r\n{"result":1}', "does not answer as ArcadeDB does"),
        ("postgresql", b"R" + struct.pack("!II", 8, 7), "asks for a way to sign in that the driver lacks"),
        ("postgresql", b"R" + struct.pack("!II", 8, 0) + b"?" + struct.pack("!I", 4), "broke off the conversation"),
    ],
)
def test_a_server_of_another_kind_fails_without_a_crash(clone, serve, monkeypatch, scheme, reply, ending):
    monkeypatch.setenv("MAIN_URL", f"{scheme}://app:{PASSWORD}@127.0.0.1:{serve(reply)[0]}/app?sslmode=disable")
    found = clone.declare(database(url_env="MAIN_URL")).verdict("database.main.sign-in", "--live")
    assert found.startswith("fail") and found.endswith(ending)


def test_no_password_is_sent_in_the_clear_when_tls_is_required(clone, serve, monkeypatch):
    port, heard = serve(b"R" + struct.pack("!II", 8, 3))
    monkeypatch.setenv("MAIN_URL", f"postgresql://app:{PASSWORD}@127.0.0.1:{port}/app?sslmode=require")
    assert "offers no TLS" in clone.declare(database(url_env="MAIN_URL")).verdict("database.main.sign-in", "--live")
    assert PASSWORD not in str(heard)


def test_what_another_database_declares_is_said_to_be_unchecked(clone, serve):
    url = f"redis://app@127.0.0.1:{serve(b'+PONG')[0]}"
    assert [name for name in clone.declare(database(url=url)).doctor("--live") if "main" in name] == [
        "database.main.health"
    ]
    clone.declare(database(url=url, read_only=True))
    assert clone.verdict("database.main.read-only", "--live", "--strict").startswith("error: only PostgreSQL and")


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"read_only": "yes"}, "read_only is text, not true or false"),
        ({"tables": "users"}, "tables is not a list of names"),
        ({"tables": ["users", 1]}, "tables is not a list of names"),
        ({"admin_url_env": "a b"}, "admin_url_env must be the name of an environment variable"),
    ],
)
def test_the_catalog_fields_have_a_shape(clone, fields, fault):
    clone.declare(database(url_env="MAIN_URL", **fields))
    assert clone.verdict("contracts.services.shape") == f"fail: service main: {fault}"
