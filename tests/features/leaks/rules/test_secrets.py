import os
from hashlib import blake2b, scrypt
from random import Random

import pytest

from agentguard.base import limits
from agentguard.report.formats import FORMATS
from tests.secrets import corpus
from tests.support import github_token

TOKEN = github_token()
PRIVATE_KEY = corpus.pem(Random(1)) + "\n"
CHOSEN = "Walnut" + "Geneva#" + "88"


def test_a_secret_is_named_with_its_line_and_where_to_rotate_it(folder):
    folder.write({"a.py": f"x = 1\ny = '{TOKEN}'\n", "b.py": f"y = '{TOKEN}'  # agentguard:allow\n"})
    assert folder.places("S-003") == ["a.py:2"]
    assert "rotate it in github.com/settings/tokens" in folder.agentguard("check").out


def test_a_secret_in_the_mcp_template_is_shown_once(agent):
    agent.write({".mcp.json.template": f'{{"mcpServers": {{}},\n"a": "${{A}}",\n"b": "${{B:-{TOKEN}}}"}}'})
    assert agent.places("S-009") == [".mcp.json.template:3"]
    assert agent.agentguard("check", "--select", "S-003,S-009").out.count("GitHub token") == 1


def test_a_doubtful_value_only_warns(folder):
    folder.write({"a.yaml": "user: bot\npassword: " + "sunflower" + "77\n", "b.yaml": "password: changeme\n"})
    assert folder.places("SEC-002") == ["a.yaml:2"]
    assert folder.agentguard("check", "--select", "S-003,SEC").code == 0


def test_a_moved_secret_warns_and_a_new_one_beside_it_blocks(repo):
    repo.commit({"a.txt": f"{TOKEN}\n", "server.pem": PRIVATE_KEY})
    repo.stage({"a.txt": None, "b.txt": f"note\n{TOKEN}\n", "server.pem": None, "tls.pem": PRIVATE_KEY})
    for code in ("S-003", "SEC-001"):
        assert {finding["committed_earlier"] for finding in repo.findings(code, command="hook")} == {True}
    assert repo.agentguard("hook").code == 0
    assert repo.stage({"b.txt": f"{TOKEN} {github_token(1)}\n"}).agentguard("hook").code == 1


def test_a_new_key_in_an_old_key_file_blocks(repo):
    repo.commit({"server.pem": PRIVATE_KEY})
    assert repo.stage({"server.pem": corpus.pem(Random(2))}).result("SEC-001", command="hook")["status"] == "fail"


@pytest.mark.parametrize(
    ("path", "content", "status"),
    [
        (".env", "PORT=80", "fail"),
        ("web/.env.production.local", "PORT=80", "fail"),
        (".netrc", "", "fail"),
        ("home/.aws/credentials", "", "fail"),
        ("deploy/server.key", PRIVATE_KEY, "fail"),
        ("release.jks", b"\xfe\xed\xfe\xed\0\0\0\2", "fail"),
        ("client.p12", b"\x30\x82\x0a\x00\x02\x01\x03\x30\x82", "fail"),
        ("key.der", b"\x30\x82\x04\xbd\x02\x01\x00\x30" + bytes(60), "fail"),
        ("tests/client.jks", b"\xfe\xed\xfe\xed\0\0\0\2", "warn"),
        ("truststore.jks", b"\xfe\xed\xfe\xed\0\0\0\2", "pass"),
        ("cert.der", b"\x30\x82\x03\x00\x30\x82\x02\x00" + bytes(60), "pass"),
        ("cert.pem", corpus.pem(Random(3), "CERTIFICATE"), "pass"),
        ("talk.key", b"PK\x03\x04", "pass"),
        ("id_rsa.pub", "ssh-rsa AAAA", "pass"),
        (".env.example", "PORT=80", "pass"),
        (".env.production", "PORT=80", "pass"),
        (".mcp.json", "{}", "pass"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_credential_files(folder, path, content, status):
    assert folder.write({path: content}).result("SEC-001")["status"] == status


def test_the_remedy_for_a_credential_file_is_the_command(repo):
    repo.write({"my app/.env": "PORT=80\n"}).git("add", "-f", "my app/.env")
    assert "git rm --cached 'my app/.env'" in repo.agentguard("hook").text


def test_an_archive_is_named_and_a_picture_is_not(folder):
    folder.write({"backup.bin": b"7z\xbc\xaf\x27\x1c", "logo.png": b"\x89PNG\r\n\x1a\n", "a.zip": "text"})
    assert folder.places("SEC-003") == ["backup.bin"]


def test_a_file_that_is_too_large_is_named_once(folder):
    os.truncate(folder.write({"huge.log": ""}).path / "huge.log", limits.FILE_BYTES + 1)
    run = folder.agentguard("check", "--select", "S-003,SEC")
    assert (run.code, run.out.count("huge.log")) == (1, 1)


def test_a_guess_at_a_password_cannot_be_checked_with_one_quick_hash(folder):
    def fingerprint(text):
        return folder.write({"a.yaml": text}).findings("S-003")[0]["fingerprint"]

    first = fingerprint(f"password: {CHOSEN}")
    stretched = scrypt(CHOSEN.encode(), salt=b"a.yaml", n=2**12, r=8, p=1).hex()
    assert first == blake2b(f"S-003\0a.yaml\0{stretched}".encode(), digest_size=8).hexdigest()
    assert first == fingerprint(f"\n\npassword: {CHOSEN}")
    assert first != fingerprint(f"password: {CHOSEN}1")


@pytest.mark.parametrize("can_fork", [True, False])
def test_many_files_give_the_same_findings_on_one_core_or_two(repo, monkeypatch, can_fork):
    if not can_fork:
        monkeypatch.delattr(os, "fork", raising=False)
    repo.stage({f"{number:03}.txt": TOKEN if number in (7, 8) else f"note {number}" for number in range(220)})
    assert repo.places("S-003", command="hook") == ["007.txt:1", "008.txt:1"]


@pytest.mark.parametrize("form", FORMATS)
def test_no_generated_secret_reaches_a_report(agent, form):
    cases = Random(form).sample(list(corpus.secrets(Random(form), rounds=1)), 25)
    agent.write({f"{number}/{path}": text for number, (path, text, _, _) in enumerate(cases)})
    agent.write({f"{TOKEN}.md": TOKEN, "template.yaml": f"name: {TOKEN}\nresources: [{TOKEN}"})
    run = agent.agentguard("check", "--format", form)
    assert run.code == 1
    assert not [value for *_, value in [*cases, [TOKEN]] if value in run.text]


@pytest.mark.parametrize(("path", "advice"), [("tests/a.py", "in a comment"), ("tests/a.json", "agentguard allow")])
def test_a_comment_is_advised_only_where_the_file_can_hold_one(folder, path, advice):
    (finding,) = folder.write({path: f'{{"password": "{CHOSEN}"}}'}).findings("SEC-002")
    assert advice in finding["remedy"]
