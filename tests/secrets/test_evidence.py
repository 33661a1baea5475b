import json
import string
from random import Random

import pytest

from agentguard.secrets import assignments
from agentguard.secrets.evidence import of_name, of_surroundings, of_value, weighing
from agentguard.secrets.evidence.declare import DOUBT, PROOF
from agentguard.secrets.scanner import scan
from tests.secrets.corpus import draw

GROUPS = (of_name.PIECES, of_value.PIECES, of_surroundings.PIECES)
PIECES = [pytest.param(group, piece, id=piece.name) for group in GROUPS for piece in group]
SYMBOLS = "!@#$%^&*"
ALPHABETS = {
    "lower case": string.ascii_lowercase,
    "upper case": string.ascii_uppercase,
    "letters": string.ascii_letters,
    "lower case and digits": string.ascii_lowercase + string.digits,
    "letters and digits": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "base64": string.ascii_letters + string.digits + "+/",
    "base64url": string.ascii_letters + string.digits + "-_",
    "some symbols": string.ascii_letters + string.digits + SYMBOLS,
    "Django": string.ascii_lowercase + string.digits + SYMBOLS + "(-_=+)",
    "all symbols": string.ascii_letters + string.digits + string.punctuation,
}
WRITTEN = (
    ("db.py", lambda password: f"DB_PASSWORD = {password!r}\n"),
    ("config.json", lambda password: json.dumps({"host": "db", "password": password})),
    ("prod.env", lambda password: f"MAIL_PASSWORD={password}\n"),
    ("values.yaml", lambda password: "adminPassword: '{}'\n".format(password.replace("'", "''"))),
)


def filled(sample):
    rng = Random(2)
    noise = "".join(chr(rng.randrange(0x80, 0x100)) for _ in range(60))
    text = sample.replace("{chosen}", "Walnut" + "Geneva#" + "88").replace("{word}", "sunflower")
    text = text.replace("{l12}", "".join(rng.choices("bcdfgjkqvwxz", k=12)))
    text = text.replace("{H40}", draw(rng, "{h40}").upper())
    return draw(rng, text).encode().replace(b"{noise}", noise.encode("latin-1"))


def forget_verdicts():
    weighing._about.cache_clear()
    assignments._candidates.cache_clear()


def tier(text, path):
    return max((1 + secret.confident for secret in scan(filled(text), path)), default=0)


@pytest.mark.parametrize(("group", "piece"), PIECES)
def test_a_piece_has_a_reason_and_decides_between_its_two_samples(group, piece):
    assert piece.holds.__doc__
    with_it, without_it = tier(piece.sample, piece.path), tier(piece.near_miss, piece.path)
    if piece.weight == PROOF:
        assert with_it == 0 < without_it
    elif piece.weight == DOUBT:
        assert (with_it, without_it) == (1, 2)
    else:
        assert with_it > without_it
        assert piece.name in scan(filled(piece.sample), piece.path)[0].evidence


@pytest.mark.parametrize(("group", "piece"), [it for it in PIECES if it.values[1].weight < 0])
def test_no_piece_against_is_idle(group, piece, monkeypatch):
    before = tier(piece.sample, piece.path)
    monkeypatch.setattr(piece, "holds", lambda _: False)
    forget_verdicts()
    try:
        assert tier(piece.sample, piece.path) > before
    finally:
        forget_verdicts()


@pytest.mark.parametrize("group", GROUPS)
def test_pieces_for_a_credential_are_declared_from_the_strongest_down(group):
    weights = [piece.weight for piece in group if piece.weight >= 0]
    assert weights == sorted(weights, reverse=True)


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_generated_passwords_block(alphabet):
    rng, blocked = Random(alphabet), []
    for length in [*range(12, 51)] * 3:
        for path, written in WRITTEN:
            password = "".join(rng.choices(ALPHABETS[alphabet], k=length))
            blocked.append(any(secret.confident for secret in scan(written(password).encode(), path)))
    assert sum(blocked) / len(blocked) >= 0.99


def test_a_secret_is_titled_with_its_name_unless_that_is_random_too():
    key, other = draw(Random(1), "{a32} {a24}").split()
    titles = [secret.title for secret in scan(f"BILLING_SECRET={key}\nsecret: {key}\n{other}_SECRET={key}".encode())]
    assert titles == ["secret (BILLING_SECRET)", "secret", "secret"]
