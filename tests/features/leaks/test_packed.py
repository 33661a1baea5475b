"""Secrets inside archives, office documents and databases."""

import gzip
import sqlite3
from contextlib import closing
from random import Random

import pytest

from agentguard.base import limits
from tests.archives import database, tarred, zipped
from tests.support import BASE62, github_token

TOKEN = github_token()
PASSWORD = "".join(Random(1).choices(BASE62, k=18))
SCRIPT = f"# List open issues.\n\nvalue = {TOKEN!r}\n"
PDF = b"%PDF-1.4\n%%EOF\n"
QUIET = (0, "", "")


def messages(folder, code):
    return [finding["message"] for finding in folder.findings(code)]


@pytest.mark.parametrize(
    ("path", "pack", "where"),
    [
        ("a.skill", lambda text: zipped({"a/SKILL.md": "# A\n", "a/run.py": text}), "in a/run.py:3"),
        ("a.pyz", lambda text: b"#!/usr/bin/env python\n" + zipped({"run.py": text}), "in run.py:3"),
        ("a.zip", lambda text: zipped({"run.ps1": text.encode("utf-16")}), "in run.ps1:3"),
        ("a.tar", lambda text: tarred({"./run.py": text}), "in run.py:3"),
        ("a.tgz", lambda text: tarred({"run.py": text}, "gz"), "in run.py:3"),
        ("a.tar.xz", lambda text: tarred({"run.py": text}, "xz"), "in run.py:3"),
        ("a.log.gz", lambda text: gzip.compress(text.encode()), "on line 3 of its content"),
        ("a.mcpb", lambda text: zipped({"b.tgz": tarred({"run.py": text}, "gz")}), "in b.tgz!run.py:3"),
        (
            "a.db",
            lambda text: database("create table t (a, b)", t=[(1, "x"), (2, text)]),
            "in table t, row 2, column b",
        ),
        (
            "a.db",
            lambda text: database("create table t (a)", t=[(gzip.compress(text.encode()),)]),
            "in table t, row 1, column a:3",
        ),
    ],
)
def test_a_packed_secret_blocks_once_and_a_clean_package_is_silent(repo, path, pack, where):
    assert repo.stage({path: pack("value = 1\n")}).agentguard("hook") == QUIET
    run = repo.stage({path: pack(SCRIPT)}).agentguard("hook")
    assert run.code == 1
    assert f"{path}: S-003 GitHub token {where} [" in run.text
    assert TOKEN not in run.text
    assert repo.places("S-003") == [path]


def test_a_member_is_judged_by_its_own_name(folder):
    files = {"app.py": f"password = a{PASSWORD}.value\n", "tests/login.yaml": f"password: {PASSWORD[:14]}\n"}
    folder.write({"a.tar": tarred(files)})
    assert messages(folder, "S-003") == []
    assert [finding["member"] for finding in folder.findings("SEC-002")] == ["tests/login.yaml"]


def test_a_word_document_cuts_a_token_into_runs(folder):
    runs = f"<w:r><w:t>Use {TOKEN[:9]}</w:t></w:r><w:proofErr/><w:r><w:t>{TOKEN[9:]}</w:t></w:r>"
    body = f"<w:body><w:p><w:r><w:t>Notes</w:t></w:r></w:p><w:p>{runs}</w:p><w:p><w:t>Next</w:t></w:p></w:body>"
    folder.write({"a.docx": zipped({"word/document.xml": body})})
    assert messages(folder, "S-003") == ["GitHub token in word/document.xml:2"]


def test_a_link_in_an_open_document(folder):
    link = f'<text:p><text:a xlink:href="https://{TOKEN}@github.com/a">here</text:a></text:p>'
    folder.write({"a.odt": zipped({"content.xml": f"<office:document-content>{link}"})})
    assert messages(folder, "S-003") == ["GitHub token in content.xml:1"]


@pytest.mark.parametrize(("heading", "found"), [("Password", ["password in xl/worksheets/sheet1.xml:2"]), ("Code", [])])
def test_a_spreadsheet_column_is_named_by_its_heading(folder, heading, found):
    def row(**cells):
        return "<row>" + "".join(f'<c r="{at}" t="s"><v>{index}</v></c>' for at, index in cells.items()) + "</row>"

    strings = "".join(f"<si><t>{text}</t></si>" for text in ("User", "Note", heading, "ops", PASSWORD))
    sheet = row(A1=0, B1=1, C1=2) + row(A2=3, C2=4)
    folder.write({"a.xlsx": zipped({"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": strings})})
    assert messages(folder, "S-003") == found


def test_cells_are_read_apart_and_under_their_columns(folder):
    schema = 'create table "my facts" (subject, fact, saved); create table users (name, password)'
    rows = {'"my facts"': [("github", TOKEN, "2026-11-02")], "users": [("ops", PASSWORD)]}
    folder.write({"memory.db": database(schema, **rows)})
    assert messages(folder, "S-003") == [
        "GitHub token in table my facts, row 1, column fact",
        "password in table users, row 1, column password",
    ]


def test_a_database_in_write_ahead_mode_with_a_deleted_row(folder):
    with closing(sqlite3.connect(folder.path / "a.db", isolation_level=None)) as connection:
        connection.executescript("pragma journal_mode = wal; pragma secure_delete = off; create table t (a)")
        connection.executemany("insert into t values (?)", [[TOKEN], [f"it was {github_token(1)} before"], ["x"]])
        connection.execute("delete from t where rowid = 2")
    assert messages(folder, "S-003") == ["GitHub token in table t, row 1, column a", "GitHub token in its stored bytes"]
    assert messages(folder, "SEC-003") == []


def test_the_sql_in_a_database_is_not_run(folder):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"
    schema = f"create view v as {endless}; create table t (a, b as (zeroblob(900000000)))"
    folder.write({"a.db": database(schema + "; insert into t select 'x' where 0")})
    assert messages(folder, "SEC-003") == []


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"run.py": SCRIPT})


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped({"run.py": SCRIPT})[:60], "it is damaged"),
        (lambda: database("create table t (a)")[:100] + b"\xff" * 5000, "it is damaged"),
        (lambda: gzip.compress(bytes(limits.UNPACKED_BYTES + 1), 1), "past 64 MB"),
        (lambda: zipped(dict.fromkeys(map(str, range(limits.ARCHIVE_MEMBERS + 1)), "")), "more than 10,000 members"),
        (lambda: nested(limits.ARCHIVE_DEPTH + 1), "more than 4 archives deep"),
        (lambda: zipped({"b.7z": b"7z\xbc\xaf\x27\x1c"}), "b.7z not scanned for secrets: it is a 7z archive"),
    ],
)
def test_what_cannot_be_read_is_named_until_it_is_only_moved(repo, make, reason):
    content = make()
    run = repo.stage({"a.bin": content}).agentguard("hook")
    assert (run.code, run.text.count("a.bin: SEC-003")) == (0, 1)
    assert reason in run.text
    repo.commit()
    assert repo.stage({"a.bin": None, "b.bin": content}).agentguard("hook") == QUIET


def test_the_deepest_archive_that_is_opened(folder):
    assert folder.write({"a.zip": nested(limits.ARCHIVE_DEPTH)}).places("S-003") == ["a.zip"]


def test_a_pdf_is_listed_by_check_and_not_by_the_hook(repo):
    assert repo.stage({"a.pdf": PDF, "b.zip": zipped({"c.pdf": PDF})}).agentguard("hook") == QUIET
    repo.commit()
    assert repo.places("SEC-003") == repo.places("SEC-003", "--history") == ["a.pdf", "b.zip"]


def test_repacking_a_committed_secret_warns_and_accepting_it_lasts(repo):
    repo.commit({"a.zip": zipped({"run.py": SCRIPT})})
    run = repo.stage({"a.zip": zipped({"main.py": SCRIPT})}).agentguard("hook")
    assert (run.code, "main.py:3, committed earlier" in run.text) == (0, True)
    repo.agentguard("allow", repo.findings("S-003")[0]["fingerprint"], "--reason", "revoked")
    assert repo.write({"a.zip": zipped({"other.py": SCRIPT})}).places("S-003") == []


def test_a_packed_key_store_blocks_and_a_packed_env_file_warns_once(repo):
    run = repo.stage({"a.zip": zipped({"release.jks": b"\xfe\xed\xfe\xed" + bytes(50)})}).agentguard("hook")
    assert (run.code, "credential file (key store) in release.jks" in run.text) == (1, True)
    run = repo.stage({"a.zip": zipped({".env": "PORT=80\n"})}).agentguard("hook")
    assert (run.code, "credential file (environment file) in .env" in run.text) == (0, True)
    repo.commit()
    assert repo.stage({"a.zip": zipped({".env": "PORT=81\n"})}).agentguard("hook") == QUIET


def test_no_damage_crashes_the_scan(folder):
    random = Random(0)
    files = {"run.py": SCRIPT, "word/document.xml": "<w:p>a</w:p>"}
    for number, whole in enumerate([zipped(files), tarred(files, "gz"), database("create table t (a)", t=[(SCRIPT,)])]):
        for attempt in range(40):
            content = bytearray(whole)
            for _ in range(4):
                content[random.randrange(16, min(len(content), 200))] = random.randrange(256)
            folder.write({f"{number}-{attempt}.bin": bytes(content)})
    named = {finding["path"] for finding in folder.findings("S-003,SEC")}
    assert len(named) > 110
