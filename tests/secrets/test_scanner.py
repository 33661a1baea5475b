import json
import subprocess
import sys
import textwrap
from random import Random
from urllib.parse import quote

import pytest

from agentguard.secrets import keywords, positions, scanner
from agentguard.secrets.formats import FORMATS, rotate_at
from agentguard.secrets.scanner import scan
from tests.secrets import corpus
from tests.secrets.corpus import b64, draw, pem, web_token
from tests.support import github_token

TOKEN = github_token()
KEY = draw(Random(1), "{a32}")
CHOSEN = "Walnut" + "Geneva#" + "88"


def seen(content, path="notes.txt"):
    """Kind and line of each secret, with a question mark on the doubtful ones."""
    found = scan(content.encode() if isinstance(content, str) else content, path)
    return [f"{secret.kind}{'' if secret.confident else '?'}:{secret.line}" for secret in found]


def test_the_corpus_is_judged_accurately():
    found, alarms = corpus.accuracy(seed=1, rounds=2)
    assert sum(found) / len(found) > 0.99
    assert sum(alarms) / len(alarms) < 0.005


@pytest.mark.parametrize(("path", "template"), corpus.HARMLESS_FILES)
def test_a_file_of_look_alikes_raises_nothing(path, template):
    assert seen(draw(Random(2), template), path) == []


def test_a_type_name_with_digits_is_no_key():
    assert seen("def sign(private_key: " + "MLDSA44Ed25519" + "PrivateKey, data): ...", "sign.py") == []


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("mask.py", 'URL = re.compile(r"(mysql:' + '//[^:]+:)([^@]+)(@[^/]+)")'),
        ("fetch.sh", "aws s3api get-object --bucket builds --key " + draw(Random(3), "stack-{h32}.template")),
        (".env.example", "SSH_PASSPHRASE=" + "myownpassphrase"),
        ("locks.py", "ADVISORY_LOCK_KEY = " + "0x74726f" + "6e6d6967"),
        ("go.sum", "github.com/acme/sdk/credentials v1.17.61 h1:Hd/" + draw(Random(3), "{a40}") + "="),
        ("CHANGES.md", "Passing an empty password to " + "crypto.pbkdf2() would fail."),
        ("call.yaml", "a=ice-pwd:" + draw(Random(3), "{a22}")),
        ("compose.env", "DB_PASSWORD=" + "jira_e2e_pass"),
        ("scrub.ts", "const names = /(secret|password" + "|passwd|pwd|authorization|auth|token|key)\\b[\"']?/;"),
        ("app.min.js", 'f("a);this.password=' + 'null;e()}).catch(n=>{r.emit("error",n)})'),
        ("guide.md", "password: " + '"short".into(),'),
        ("hooks.py", "# It needs WEBHOOK_SECRET " + "(GHSA-7qx4-m2vw-9c3j): see the advisory"),
        ("flow.md", "    style AUTH " + "fill:#e91f4c"),
        ("checks.md", "| Manifest | PASS, `" + draw(Random(3), "{h64}") + "` |"),
        ("ProjectSettings.asset", "  ps4Passcode: frAQBc8Wsa1x" + draw(Random(3), "{a20}")),
        ("login.py", 'print(f"Signed in with password: ' + 'uid={conn.uid}, db={conn.name}")'),
        ("compose.yaml", '- "MAIL_PASS=' + 'Y2hhbmdlbWU="'),
    ],
)
def test_the_code_around_a_value_is_no_part_of_it(path, line):
    assert seen(line + "\n", path) == []


def test_strings_that_run_together_in_a_binary_do_not_block():
    assert seen(b"\0\0\0\0z without the pwd " + b"modulez" + b"#User must", "a.bin") == ["password?:1"]
    assert seen(f"\0\0\0\0 api_key={KEY}", "a.bin") == ["generic-key:1"]


def test_there_are_many_formats_and_each_says_where_to_rotate_it():
    assert len({form.kind for form in FORMATS}) >= 300
    assert all(rotate_at(form.kind) for form in FORMATS)


@pytest.mark.parametrize(("form", "shape"), corpus.SHAPES, ids=[shape for _, shape in corpus.SHAPES])
def test_each_shape_is_found_whole_and_its_placeholder_is_not(form, shape):
    value = draw(Random(3), shape)
    assert [(it.kind, it.value, it.confident) for it in scan(f"use {value}, ok".encode())] == [(form.kind, value, True)]

    class Masking(Random):
        def choices(self, letters, k):
            return ["x" if "x" in letters else "0"] * k

    assert seen(f"API_KEY={draw(Masking(), shape)}") == []


@pytest.mark.parametrize("mark", [*".,;:!?)]}>'\"`*|\\&#", "...", "。"])
def test_no_punctuation_hides_a_key(mark):
    assert seen(f"use {TOKEN}{mark}") == ["github-token:1"]
    assert seen(f"api_key: {KEY}{KEY[::-1]}{mark}") == ["generic-key:1"]


@pytest.mark.parametrize("word", ["test", "example", "your", "xxxx", "fake", "TODO", "1234"])
def test_a_word_inside_a_random_value_does_not_excuse_it(word):
    assert seen(TOKEN[:15] + word + TOKEN[15 + len(word) :]) == ["github-token:1"]
    assert seen(f"API_KEY={KEY[:12]}{word}{KEY[12:]}") == ["generic-key:1"]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "shift_jis", "gb18030"])
def test_any_encoding_gives_the_real_line(codec):
    text = f"# 上の設定\r\n\r\nAPI_KEY={KEY}\r\n{TOKEN}"  # in UTF-16, the first character holds a line feed's byte
    assert seen(text.encode(codec)) == ["generic-key:3", "github-token:4"]


def test_text_appended_in_another_encoding_is_read():
    assert seen(b"note\n" * 900 + f"{TOKEN}\r\n".encode("utf-16")) == ["github-token:901"]
    assert seen("note\n".encode("utf-16") + f"{TOKEN}\n".encode()) == ["github-token:2"]


def test_base64_is_decoded_and_a_wrapped_block_gives_the_line_of_the_secret():
    block = "\n".join(textwrap.wrap(b64("# settings\n" * 15 + f"API_KEY={KEY}\n"), 76))
    assert seen(f"data: |\n{block}") == ["generic-key:5"]
    assert seen(b64(b64(TOKEN))) == ["github-token:1"]
    assert seen(f"password: {b64(CHOSEN)}") == ["password:1"]
    assert seen(f"Authorization: Basic {b64(f'bot:{CHOSEN}')}") == ["generic-key:1"]


def test_a_name_that_encoded_data_spells_by_chance_is_none():
    assert seen(draw(Random(7), "{a60}+Pwd\n{a64}\n{a40}Pass\n{a64}\n{a30}/fc-{h32}+{a30}")) == []


def test_escapes_inside_a_credential_are_undone():
    address = f"postgres://app:{KEY}@db.corp.io/main"
    assert seen(f"\nnext={quote(address, safe='')}") == ["url-password:2"]
    assert seen(json.dumps(address).replace("/", "\\/")) == ["url-password:1"]
    assert seen(TOKEN.replace("_", "\\_")) == ["github-token:1"]


@pytest.mark.parametrize(
    "written",
    [str, json.dumps, b64, lambda key: textwrap.indent(key, "  # "), lambda key: key.replace("\n", " ")],
)
@pytest.mark.parametrize(
    ("label", "size"), [("PRIVATE KEY", 48), ("OPENSSH PRIVATE KEY", 300), ("EC PRIVATE KEY", 121)]
)
def test_a_private_key_is_one_secret_however_it_is_written(written, label, size):
    assert seen("\n" + written(pem(Random(4), label, size))) == ["private-key:2"]


def test_other_private_keys():
    rng = Random(5)
    assert seen(pem(rng, "ENCRYPTED PRIVATE KEY")) == ["private-key?:1"]
    assert seen(pem(rng, "PUBLIC KEY")) == []
    assert seen(draw(rng, "Private-Lines: 1\n{b48}\nPrivate-MAC: {h40}")) == ["private-key:2"]
    assert seen(draw(rng, '{"kty": "EC", "x": "{u43}", "d": "{u43}"}')) == ["private-key:1"]
    assert seen(draw(rng, '{"kty": "EC", "x": "{u43}", "y": "{u43}"}')) == []


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({"sub": "42", "iss": "n8n"}, ["jwt:1"]),
        ({"role": "service_role"}, ["supabase-secret-key:1"]),
        ({"sub": "42", "exp": 1_500_000_000}, ["jwt?:1"]),
        ({"role": "anon"}, []),
        ({"sub": "1234567890"}, []),
    ],
)
def test_a_web_token_is_judged_by_its_claims(claims, expected):
    assert seen(f"API_KEY={web_token(Random(6), **claims)}") == expected


def test_a_column_is_read_below_a_title():
    assert seen(f"Export of 1 May\r\nuser;API key;id\r\nbot;{KEY};{KEY[::-1]}\r\n", "a.csv") == ["generic-key:3"]


def test_the_doubtful_tier():
    assert seen("password: " + "sunflower" + "77") == ["password?:1"]
    assert seen("vault://:key_" + "1234@acme.io/main") == ["url-password?:1"]
    assert seen(f"key = '{KEY}'") == ["generic-key?:1"]
    assert seen(f"password: {CHOSEN}", "tests/login.yaml") == ["password?:1"]
    assert seen(f"password: {CHOSEN}", "test-agent/login.yaml") == ["password:1"]
    assert seen(TOKEN, "tests/login.yaml") == ["github-token:1"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("score.py", 'result = {"pass": h2_count >= 3}'),
        ("notes.md", "this.secretKey = process.env.C2P_SECRET_KEY!;"),
        ("notes.md", "var token = request.Meta?.Token2;"),
        ("run.sh", 'HERE="$(cd "$1" && pwd 2>/dev/null)"'),
    ],
)
def test_code_does_not_even_warn(path, text):
    assert seen(text, path) == []


def test_keys_that_are_sent_to_browsers_only_warn():
    assert seen(f"appId: 'A1'\napiKey: '{KEY}'\nindexName: 'docs'") == ["generic-key?:2"]
    assert seen(f"appId: 'A1'\napiKey: '{KEY}'") == ["generic-key:2"]
    assert seen(f"SEGMENT_WRITE_KEY={KEY}\nALGOLIA_SEARCH_API_KEY={KEY}") == ["generic-key?:1", "generic-key?:2"]
    assert seen(f"ALGOLIA_ADMIN_KEY={KEY}\nBRAVE_SEARCH_API_KEY={KEY}") == ["generic-key:1", "generic-key:2"]


def test_an_app_password_has_spaces_and_a_label_is_no_password():
    assert seen("MAIL_PASSWORD='{} {} {} {}'".format("qzvk", "wjxm", "hbtq", "ygfd")) == ["password:1"]
    assert seen("MAIL_PASSWORD='type your word here'") == []


@pytest.mark.parametrize("shift", [0, 1, 8, 30, 60])
def test_a_secret_across_two_windows_is_found_once(shift):
    filler = b"note\n" * (scanner._WINDOW // 5 - 20)
    content = filler.ljust(scanner._WINDOW - shift) + f"API_KEY={KEY}\n".encode() + filler
    assert seen(content) == [f"generic-key:{filler.count(10) + 1}"]


@pytest.mark.parametrize(
    "unit", [" ", "password=", "sk-ant-api03-", "eyJ", "://a:", "-----BEGIN PRIVATE KEY-----", "\\"]
)
def test_a_secret_is_found_after_a_long_repetition(unit):
    assert seen(unit * (200_000 // len(unit)) + f" {TOKEN}") == ["github-token:1"]


def test_a_repetition_that_fills_whole_windows_hides_nothing():
    assert seen("key " * 700_000 + TOKEN) == ["github-token:1"]
    assert len(seen(f"{TOKEN}{' ' * 4000}\n" * 800)) == 800


def test_plain_prose_loads_no_detector():
    program = (
        "import sys; from agentguard.secrets.scanner import scan;"
        "scan(b'Keep the API key and the password secret. See https://example.com/patterns');"
        "print(*sorted(name.split('.')[2] for name in sys.modules if name.startswith('agentguard.secrets.')))"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["formats", "hits", "keywords", "matchers", "scanner", "search"]


def test_every_command_keyword_has_a_position_and_every_position_a_keyword():
    placed = [*positions._AFTER, *positions._KEY_AFTER, *positions._BEFORE]
    assert sorted(word.encode() for word in keywords._ROUTES["command"]) == sorted(placed)
