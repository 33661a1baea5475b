"""Credentials drawn at random, which open nothing, and the files that they are written into."""

import base64
import json
import random
import re
import string
import textwrap
import uuid
from pathlib import Path

from agentguard.secrets.formats import ALPHABETS, FORMATS
from agentguard.secrets.scanner import scan

_PRINTABLE = string.ascii_letters + string.digits + "_-+/"
_LETTERS = {name: re.findall(f"[{members}]", _PRINTABLE) for name, members in ALPHABETS.items()}
_LETTERS["h"] = _LETTERS["g"] = "0123456789abcdef"
_WORDS = ("Cobalt", "Walnut", "Geneva", "Sparrow", "Meadow", "Lantern", "Quartz", "Biscuit", "Thunder")
SHAPES = [(form, shape) for form in FORMATS for shape in form.shapes.split()]


def draw(rng, shape):
    text = re.sub(r"\{uuid\}", lambda _: str(uuid.UUID(bytes=rng.randbytes(16), version=4)), shape)
    slot = rf"\{{([{''.join(_LETTERS)}])(\d+)[=+]?\}}"
    return re.sub(slot, lambda match: "".join(rng.choices(_LETTERS[match[1]], k=int(match[2]))), text)


def b64(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def web_token(rng, **claims):
    parts = json.dumps({"alg": "HS256"}).encode(), json.dumps(claims).encode(), rng.randbytes(32)
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def pem(rng, label="PRIVATE KEY", size=600):
    return "\n".join(
        [f"-----BEGIN {label}-----", *textwrap.wrap(b64(rng.randbytes(size)), 64), f"-----END {label}-----"]
    )


def token(rng):
    return "SERVICE_TOKEN", draw(rng, rng.choice([shape for _, shape in SHAPES if "/" not in shape]))


def key(rng):
    name = rng.choice(("SEARCH_API_KEY", "SMS_AUTH_TOKEN", "CLIENT_SECRET", "BILLING_ACCESS_TOKEN"))
    return name, draw(rng, rng.choice(("{a32}", "{h32}", "{h64}", "{uuid}", "{u40}", "{n24}", "{b40}", "{b43}=")))


def password(rng):
    chosen = "".join(rng.sample(_WORDS, 2)) + rng.choice("!@#%*") + str(rng.randint(10, 2030))
    generated = draw(rng, "".join("{a4}" + rng.choice("!@#%^*") for _ in range(3)) + "{a3}")
    return rng.choice(("DB_PASSWORD", "MAIL_PASS")), rng.choice((chosen, generated, draw(rng, "{a20}")))


MAKERS = {"n": (token, key, password), "k": (token, key), "t": (token,), "p": (password,)}


def _cases(file_name):
    text = Path(__file__).with_name(file_name).read_text(encoding="utf-8")
    return [case.split("\n", 1) for case in text.split("\n=== ")[1:]]


SURROUNDINGS = [(*heading.split(), body) for heading, body in _cases("surroundings.txt")]
(_, _harmless_values), *HARMLESS_FILES = _cases("look_alikes.txt")
HARMLESS_VALUES = _harmless_values.split("\n")


def written(template, name, value):
    """The file's text, and the line that the value is on."""
    words = name.lower().split("_")
    pascal = "".join(map(str.title, words))
    spellings = {"NAME": name, "name": name.lower(), "Pascal": pascal, "camel": words[0] + pascal[len(words[0]) :]}
    spellings |= {"kebab": "-".join(words), "dotted": ".".join(words)}
    text = template.replace("@VALUE@", value)
    for slot, spelling in spellings.items():
        text = text.replace(f"@{slot}@", spelling)
    return text + "\n", template.partition("@VALUE@")[0].count("\n") + 1


def secrets(rng, rounds):
    """Path, text, line and value, for each kind of value in each of the surroundings that it fits."""
    for path, takes, template in SURROUNDINGS * rounds:
        for make in MAKERS[takes]:
            name, value = make(rng)
            yield path, *written(template, name, value), value


def look_alikes(rng, rounds):
    for path, template in HARMLESS_FILES * rounds:
        yield path, draw(rng, template) + "\n"
    for value in HARMLESS_VALUES * rounds * 4:
        path, _, template = rng.choice(SURROUNDINGS)
        yield path, written(template, rng.choice((key, password))(rng)[0], draw(rng, value))[0]


def accuracy(seed, rounds):
    """For the secrets, whether each blocks on its own line; for the look-alikes, whether anything blocks."""
    rng = random.Random(seed)
    found = [
        any(secret.confident and secret.line == line for secret in scan(text.encode(), path))
        for path, text, line, _ in secrets(rng, rounds)
    ]
    alarms = [any(secret.confident for secret in scan(text.encode(), path)) for path, text in look_alikes(rng, rounds)]
    return found, alarms


if __name__ == "__main__":
    for label, outcomes in zip(("secrets", "look-alikes"), accuracy(seed=7, rounds=20), strict=True):
        print(f"{sum(outcomes):,} of {len(outcomes):,} {label} block ({sum(outcomes) / len(outcomes):.2%})")
