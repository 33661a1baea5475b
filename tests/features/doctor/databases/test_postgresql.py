"""Against a real PostgreSQL, which the tests start on loopback."""

import glob
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
from pg8000 import native

from tests.support import require

PASSWORD = "pw" + os.urandom(6).hex()
ROW = "row" + os.urandom(6).hex()
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX user")


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.programs = Path(require(max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="initdb"))).parent
        self.owner = {}
        if os.geteuid() == 0:  # the server refuses to run as root
            import pwd

            nobody = pwd.getpwnam("nobody")
            self.owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def run(self, *command):
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.owner)

    def start(self):
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        access = ("--username=admin", "--pwfile=password", "--auth=scram-sha-256")
        self.run(self.programs / "initdb", "--no-sync", "--no-locale", "--encoding=UTF8", *access, "data")
        certificate = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test"
        files = "-addext subjectAltName=IP:127.0.0.1 -keyout data/server.key -out data/server.crt"
        self.run(require("openssl"), *certificate.split(), *files.split())
        rules = self.folder / "data/pg_hba.conf"
        special = "host all trusted 127.0.0.1/32 trust\nhostnossl all tls_only 127.0.0.1/32 reject\n"
        rules.write_text(special + rules.read_text())
        settings = f"-h 127.0.0.1 -p {self.port} -k '' -F -c ssl=on -c log_statement=all"
        self.run(self.programs / "pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", settings)

    def sql(self, statements, user="admin", database="app"):
        settings = {"host": "127.0.0.1", "port": self.port, "password": PASSWORD, "database": database}
        with closing(native.Connection(user, **settings)) as connection:
            return connection.run(statements)

    def url(self, user="agent", password=PASSWORD, rest="app"):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{rest}"

    @property
    def log(self):
        return (self.folder / "log").read_text()


@pytest.fixture(scope="module")
def cluster():
    folder = Path(tempfile.mkdtemp())  # only its owner can enter pytest's own folder
    try:
        made = Cluster(folder)
        made.start()
        try:
            made.sql("CREATE DATABASE app", database="postgres")
            yield made
        finally:
            made.run(made.programs / "pg_ctl", "stop", "--mode=immediate", "-D", "data")
    finally:
        shutil.rmtree(folder)


@pytest.fixture
def server(cluster, monkeypatch):
    """Two tables and a view, and the account `agent`, which can read them."""
    for (role,) in cluster.sql("SELECT rolname FROM pg_roles WHERE rolname !~ '^pg_|^admin$'"):
        cluster.sql(f"REASSIGN OWNED BY {role} TO admin; DROP OWNED BY {role}; DROP ROLE {role}")
    cluster.sql(f"""
        DROP SCHEMA IF EXISTS public, sales CASCADE; CREATE SCHEMA public; CREATE SCHEMA sales;
        CREATE TABLE users (id serial, name text); INSERT INTO users (name) VALUES ('{ROW}');
        CREATE TABLE sales."Orders" (id int); CREATE VIEW totals AS SELECT count(*) FROM users;
        CREATE ROLE agent LOGIN PASSWORD '{PASSWORD}'; CREATE ROLE team;
        GRANT USAGE ON SCHEMA public TO PUBLIC; GRANT SELECT ON ALL TABLES IN SCHEMA public TO agent""")
    for name in ("PGSSLMODE", "PGSSLROOTCERT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MAIN_URL", cluster.url())
    return cluster


def examine(clone, *arguments, **fields):
    clone.declare({"name": "main", "kind": "database", "url_env": "MAIN_URL", **fields})
    checks = clone.doctor("--live", "--component", "database", "--timeout-ms", 60_000, *arguments)
    assert PASSWORD not in str(checks) and ROW not in str(checks)
    return {name.rpartition(".")[2]: check for name, check in checks.items()}


def verdict(check):
    return f"{check['status']}: {check['message']}"


def test_it_signs_in_lists_the_tables_and_only_reads(clone, server):
    before = len(server.log)
    checks = examine(clone, read_only=True, tables=["users", "Orders", "sales.Orders", "USERS", "totals"])
    assert {check["status"] for check in checks.values()} == {"pass"}
    assert checks["schema"]["message"] == "3 tables: `public.totals`, `public.users` and `sales.Orders`"
    assert checks["schema"]["evidence"]["count"] == 3
    statements = [
        line.partition("statement: ")[2] for line in server.log[before:].splitlines() if "statement: " in line
    ]
    assert sum(statement.startswith("START TRANSACTION READ ONLY") for statement in statements) == 3
    assert "users" not in server.log[before:] and "COMMIT" not in server.log[before:]


def test_nothing_is_contacted_without_live(clone, server):
    before = server.log
    clone.declare({"name": "main", "kind": "database", "url_env": "MAIN_URL", "read_only": True})
    assert clone.verdict("database.main.read-only", "--strict") == "skip: needs --live"
    assert server.log == before


def test_an_expected_table_that_is_absent_is_reported_at_its_line(clone, server):
    assert examine(clone, tables=["users", "sales.users"])["schema"]["status"] == "fail"
    run = clone.agentguard("doctor", "--live", "--select", "DR-107")
    assert "agentarmy.services.json:9: DR-107 service main: the database has no table `sales.users`" in run.out
    assert examine(clone, tables=["orders"], required=False)["schema"]["status"] == "warn"


@pytest.mark.parametrize(
    ("parts", "state"),
    [
        ({"password": "wrong"}, "refused the user name or password"),
        ({"user": "stranger"}, "refused the user name or password"),
        ({"rest": "other"}, "has no such database"),
    ],
)
def test_a_refusal_fails_once_and_the_rest_says_why_it_did_not_run(clone, server, monkeypatch, parts, state):
    monkeypatch.setenv("MAIN_URL", server.url(**parts))
    before = len(server.log)
    checks = examine(clone, read_only=True)
    assert checks["health"]["status"] == "pass"
    assert verdict(checks["sign-in"]) == f"fail: postgresql://127.0.0.1:{server.port} {state}"
    assert verdict(checks["schema"]) == verdict(checks["read-only"]) == f"skip: not signed in: the server {state}"
    assert server.log[before:].count("FATAL") == 1


def test_a_password_may_be_escaped_unescaped_or_an_option(clone, server, monkeypatch):
    odd = f"é/{PASSWORD}#:@x"
    server.sql(f"ALTER ROLE agent PASSWORD '{odd}'")
    jdbc = f"jdbc:postgresql://127.0.0.1:{server.port}/app?user=agent&password={quote(odd)}"
    for url in (server.url(password=odd), server.url(password=quote(odd, "")), jdbc):
        monkeypatch.setenv("MAIN_URL", url)
        assert examine(clone)["sign-in"]["status"] == "pass"


def test_no_password_is_taken_from_the_manifest_or_from_elsewhere(clone, server, monkeypatch):
    monkeypatch.delenv("MAIN_URL")
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    Path.home().joinpath(".pgpass").write_text(f"*:*:*:*:{PASSWORD}\n")
    Path.home().joinpath(".pgpass").chmod(0o600)
    assert verdict(examine(clone, url=server.url())["sign-in"]).startswith("skip: the server asks for a password")
    assert examine(clone, "--strict", url=server.url())["sign-in"]["status"] == "error"
    server.sql("CREATE ROLE trusted LOGIN")
    assert examine(clone, url=server.url("trusted"))["schema"]["status"] == "pass"


def test_the_manifest_cannot_redirect_the_password(clone, server, serve):
    port, heard = serve(b"")
    assert examine(clone, url=f"postgresql://agent@127.0.0.1:{port}/app")["sign-in"]["status"] == "pass"
    assert heard == []


@pytest.mark.parametrize(
    ("host", "options", "ending"),
    [
        ("127.0.0.1", "", "accepts the account"),
        ("127.0.0.1", "sslmode=require", "accepts the account"),
        ("127.0.0.1", "sslmode=disable", "does not let this user in from here"),
        ("127.0.0.1", "sslmode=verify-full", "has a certificate that is not trusted"),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=CA", "accepts the account"),
        ("localhost", "sslmode=verify-full&sslrootcert=CA", "has a certificate that is not trusted"),
        ("localhost", "sslmode=verify-ca&sslrootcert=CA", "accepts the account"),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=none", "does not load"),
    ],
)
def test_sslmode(clone, server, monkeypatch, host, options, ending):
    server.sql(f"CREATE ROLE tls_only LOGIN PASSWORD '{PASSWORD}'")
    options = options.replace("CA", str(server.folder / "data/server.crt"))
    monkeypatch.setenv("MAIN_URL", server.url("tls_only", rest=f"app?{options}".rstrip("?")).replace("127.0.0.1", host))
    assert examine(clone)["sign-in"]["message"].endswith(ending)


INSERT = "INSERT INTO users VALUES (1, 'a')"
DEFINER = f"CREATE FUNCTION add() RETURNS void SECURITY DEFINER LANGUAGE sql AS $$ {INSERT} $$"


@pytest.mark.parametrize(
    ("grant", "attempt", "expected"),
    [
        ("SELECT 1", INSERT, "pass"),
        ("GRANT INSERT ON users TO agent", INSERT, "change `public.users`"),
        ("GRANT TRUNCATE ON users TO PUBLIC", "TRUNCATE users", "change `public.users`"),
        ("GRANT UPDATE (name) ON users TO agent", "UPDATE users SET name = ''", "change `public.users`"),
        ("GRANT USAGE ON users_id_seq TO agent", "SELECT nextval('users_id_seq')", "change `public.users_id_seq`"),
        ("GRANT ALL ON users TO team", INSERT, "pass"),
        (
            "GRANT INSERT ON users TO team; ALTER ROLE agent NOINHERIT; GRANT team TO agent",
            f"SET ROLE team; {INSERT}",
            "change `public.users`",
        ),
        (
            "GRANT INSERT ON users TO agent; ALTER ROLE agent SET default_transaction_read_only = on",
            f"BEGIN READ WRITE; {INSERT}",
            "change `public.users`",
        ),
        ("ALTER TABLE users OWNER TO agent; REVOKE ALL ON users FROM agent", "DROP TABLE users CASCADE", "change"),
        ('GRANT INSERT ON sales."Orders" TO agent', 'INSERT INTO sales."Orders" VALUES (1)', "pass"),
        ("GRANT INSERT ON totals TO agent", "INSERT INTO totals VALUES (1)", "pass"),
        (
            "CREATE VIEW names AS SELECT name FROM users; GRANT DELETE ON names TO agent",
            "DELETE FROM names",
            "change `public.names`",
        ),
        ("GRANT CREATE ON SCHEMA public TO PUBLIC", "CREATE TABLE t ()", "create tables in `public`"),
        ("GRANT CREATE ON DATABASE app TO agent", "CREATE SCHEMA s", "create schemas"),
        ("GRANT pg_write_all_data TO agent", INSERT, "change `public.users`"),
        ("ALTER ROLE agent CREATEROLE", "CREATE ROLE another", "create and grant roles"),
        ("ALTER ROLE agent SUPERUSER", INSERT, "do anything"),
        (DEFINER, "SELECT add()", "warn: service main: the account can run `public.add`"),
        (f"{DEFINER}; REVOKE EXECUTE ON FUNCTION add FROM PUBLIC", "SELECT add()", "pass"),
    ],
)
def test_the_catalog_verdict_is_what_a_real_write_meets(clone, server, grant, attempt, expected):
    server.sql(grant)
    found = verdict(examine(clone, read_only=True)["read-only"])
    if expected == "pass":
        assert found == "pass: it cannot write"
        with pytest.raises(native.DatabaseError, match=r"permission denied|cannot insert"):
            server.sql(attempt, "agent")
    else:
        assert expected in found and found.startswith(("fail", "warn: service main: the account can run"))
        server.sql(attempt, "agent")


def test_an_account_that_may_write_is_not_judged_unless_declared_read_only(clone, server):
    assert "read-only" not in examine(clone, read_only=False)


def test_without_the_driver_it_says_how_to_get_it(clone, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "pg8000", None)
    monkeypatch.delitem(sys.modules, "agentguard.features.doctor.databases.postgresql", raising=False)
    checks = examine(clone)
    assert checks["health"]["status"] == "pass"
    assert verdict(checks["sign-in"]).startswith("skip:") and ".[postgres]" in checks["sign-in"]["message"]
