"""Against a real ArcadeDB, from the jars and Java runtime in the package arcadedb-embedded."""

import base64
import http.client
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

PASSWORD = "pw" + os.urandom(6).hex()
ROW = "row" + os.urandom(6).hex()
READ = {"access": ["readRecord"]}
WRITE = {"access": ["createRecord", "readRecord", "updateRecord", "deleteRecord"]}
GROUPS = {
    "*": {
        "admin": {"access": ["updateSecurity", "updateSchema", "updateDatabaseSettings"], "types": {"*": WRITE}},
        "reader": {"access": [], "types": {"*": READ}},
        "notes": {"access": [], "types": {"*": READ, "Note": WRITE}},
        "blind": {"access": [], "types": {"*": READ, "Note": {"access": ["createRecord"]}}},
        "modeller": {"access": ["updateSchema"], "types": {"*": READ}},
        "narrowed": {"access": [], "types": {"*": WRITE}},
        "widened": {"access": [], "types": {"*": READ}},
        "silent": {"access": [], "types": {"Person": READ}},
        "*": {"access": [], "types": {"*": WRITE}},
    },
    "app": {
        "narrowed": {"access": [], "types": {"*": READ}},
        "widened": {"access": [], "types": {"*": WRITE}},
    },
}


class Server:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def post(self, resource, body, user="root"):
        headers = {"Authorization": "Basic " + base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST", f"/api/v1/{resource}", json.dumps(body), headers)
            return connection.getresponse().status

    def sql(self, command, user="root"):
        return self.post("command/app", {"language": "sql", "command": command}, user)

    def account(self, databases):
        name = "user" + os.urandom(4).hex()
        assert self.post("server/users", {"name": name, "password": PASSWORD, "databases": databases}) in (200, 201)
        return name

    def url(self, user, password=PASSWORD, database="app"):
        return f"arcadedb://{user}:{password}@127.0.0.1:{self.port}/{database}"

    def wait(self, process):
        deadline = time.monotonic() + 180
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                if self.post("server", {"command": "create database app"}) == 200:
                    return
            time.sleep(0.2)
        pytest.fail("ArcadeDB did not start")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not (package := find_spec("arcadedb_embedded")):
        expected = os.environ.get("AGENTGUARD_ALL_TESTS") and sys.platform == "linux" and sys.version_info < (3, 15)
        (pytest.fail if expected else pytest.skip)("arcadedb-embedded is not installed")
    home, folder, made = Path(package.origin).parent, tmp_path_factory.mktemp("arcadedb"), Server()
    (folder / "config").mkdir()
    databases = {name: {"groups": groups} for name, groups in GROUPS.items()}
    (folder / "config/server-groups.json").write_text(json.dumps({"databases": databases, "version": 2}))
    settings = {
        "rootPath": ".",
        "rootPassword": PASSWORD,
        "httpIncomingHost": "127.0.0.1",
        "httpIncomingPort": made.port,
    }
    command = [home / "jre/bin/java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-cp", home / "jars/*"]
    command += [f"-Darcadedb.server.{name}={value}" for name, value in settings.items()]
    command += ["-Darcadedb.server.saltIterations=1", "com.arcadedb.server.ArcadeDBServer"]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=folder, **quiet) as process:
        try:
            made.wait(process)
            for statement in (
                "CREATE VERTEX TYPE Person",
                "CREATE DOCUMENT TYPE Note",
                f"INSERT INTO Note SET a='{ROW}'",
            ):
                assert made.sql(statement) == 200
            yield made
        finally:
            process.kill()


@pytest.fixture
def examine(clone, server, monkeypatch):
    def run(url, root=None, **fields):
        monkeypatch.setenv("GRAPH_URL", url)
        monkeypatch.setenv("ROOT_URL", server.url("root") if root is None else root)
        clone.declare({"name": "graph", "kind": "database", "url_env": "GRAPH_URL", **fields})
        checks = clone.doctor("--live", "--component", "database", "--timeout-ms", 60_000)
        assert PASSWORD not in str(checks) and ROW not in str(checks)
        return {name.rpartition(".")[2]: f"{check['status']}: {check['message']}" for name, check in checks.items()}

    return run


def test_it_signs_in_and_lists_the_types(server, examine):
    url = server.url(server.account({"app": ["reader"]}))
    checks = examine(url, tables=["Person"])
    assert checks["health"] == f"pass: arcadedb://127.0.0.1:{server.port} is ready"
    assert checks["sign-in"].startswith("pass")
    assert checks["schema"] == "pass: 2 types: `Note` and `Person`"
    assert examine(url, tables=["Person", "Place"])["schema"] == "fail: 2 types, but not `Place`"


def test_a_wrong_password_or_database_is_noticed(server, examine):
    user = server.account({"app": ["reader"]})
    for _ in range(2):  # at one attempt for each check, the second run would lock the account
        checks = examine(server.url(user, "wrong-one"), read_only=True)
        assert checks["sign-in"].startswith("fail") and checks["sign-in"].endswith("refused the user name or password")
    assert "has no such database" in examine(server.url(user, database="other"))["sign-in"]
    assert examine(server.url(user, database=""))["schema"] == "skip: the URL names no database"


@pytest.mark.parametrize(
    ("databases", "expected"),
    [
        ({"app": ["reader"]}, ""),
        ({"*": ["reader"]}, ""),
        ({"app": ["reader"], "other": ["admin"]}, ""),
        ({"app": ["narrowed"]}, ""),
        ({"app": ["widened"]}, "change `Note` and `Person`"),
        ({"app": ["reader", "notes"]}, "change `Note`"),
        ({"app": ["blind"]}, "change `Note`"),
        ({"app": ["reader"], "*": ["notes"]}, ""),
        ({"app": ["notes"], "*": ["reader"]}, "change `Note`"),
        ({"*": ["notes"]}, "change `Note`"),
        ({"app": ["silent"]}, "change `Note`"),
        ({"app": ["undefined"]}, "change `Note` and `Person`"),
        ({"app": ["modeller"]}, "change the schema"),
    ],
)
def test_the_catalog_verdict_is_what_a_real_write_meets(server, examine, databases, expected):
    user = server.account(databases)
    found = examine(server.url(user), read_only=True, admin_url_env="ROOT_URL")["read-only"]
    attempts = ("INSERT INTO Note SET a = 1", "INSERT INTO Person SET a = 1", f"CREATE PROPERTY Note.{user} STRING")
    allowed = [server.sql(attempt, user) == 200 for attempt in attempts]
    assert allowed == [word in expected for word in ("Note", "Person", "schema")]
    assert found.endswith(f"the account can {expected}") if expected else found == "pass: it cannot write"


def test_permissions_are_never_passed_unread(server, examine, serve):
    url = server.url(server.account({"app": ["reader"]}))
    assert examine(server.url("root"), read_only=True)["read-only"].endswith("do anything, as root")
    assert examine(url, read_only=True)["read-only"].startswith("skip: ArcadeDB shows permissions only to root")
    fields = {"read_only": True, "admin_url_env": "ROOT_URL"}
    assert examine(url, "", **fields)["read-only"] == "skip: ROOT_URL is not set"
    assert "denied this user permission" in examine(url, url, **fields)["read-only"]
    port, heard = serve(b"")
    elsewhere = f"arcadedb://root:{PASSWORD}@127.0.0.1:{port}"
    assert examine(url, elsewhere, **fields)["read-only"].endswith("so its password was not sent")
    assert heard == []
