import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.secrets.redaction import redact
from agentguard.secrets.scanner import scan
from tests.secrets import corpus
from tests.support import github_token


def test_every_secret_that_is_found_is_removed_and_lines_keep_their_numbers():
    for path, text, _, value in corpus.secrets(Random(1), rounds=1):
        if scan(text.encode(), path):
            assert value[2:-2] not in redact(text), text
            assert redact(text).count("\n") == text.count("\n")


@pytest.mark.parametrize("written", [str, json.dumps, lambda key: key.rpartition("\n")[0]])
def test_the_whole_body_of_a_private_key_goes(written):
    key = corpus.pem(Random(2), size=601)
    text = f"before\n{written(key)}\nafter"
    assert not [line for line in key.split("\n")[1:-1] if line in redact(text)]
    assert redact(text).split("\n").index("after") == text.count("\n")


def test_encoded_allowed_doubtful_and_repeated_secrets_go():
    token, weak = github_token(), "sunflower" + "77"
    text = f"{corpus.b64(token)}\n{token} # agentguard:allow\npassword: {weak}\nthen type {weak}"
    assert redact(text).split("\n") == [
        "[redacted github-token]",
        "[redacted github-token] # agentguard:allow",
        "password: [redacted password]",
        "then type [redacted password]",
    ]


_PARTS = [
    "password",
    "api_key",
    "=",
    ": ",
    '"',
    "\\",
    "\\n",
    "%2F",
    "://",
    "@",
    "|",
    "--|\n",
    "é",
    "\udcff",
    "\0",
    " ",
    "\n",
]


@given(
    st.lists(st.sampled_from([*_PARTS, "eyJ", "Zk3jd9Qm2L", "QUJD" * 6]) | st.text(max_size=4), max_size=30),
    st.integers(),
)
def test_no_surroundings_let_a_token_through(parts, seed):
    token, noise = github_token(seed), "".join(parts)
    text = f"{noise} {token} {noise}"
    assert token[4:] not in redact(text)
    assert redact(text).count("\n") == text.count("\n")
