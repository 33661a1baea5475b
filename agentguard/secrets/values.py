"""Judge a value that stands where a credential would."""

import re

from agentguard.secrets import looks, stand_ins
from agentguard.secrets.escapes import from_base64, is_text
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS, Hit
from agentguard.secrets.names import KEY, PASSWORD, SECRET, VAGUE

_KINDS = {PASSWORD: ("password", "password"), SECRET: ("generic-secret", "secret")}
_SAYS_IT_IS_FALSE = r"(?i)(?:fake|dummy|mock|example|invalid)[-_]"
_PGP_KEY_ID = r"[0-9A-F]{16}|[0-9A-F]{40}"


def hit(start: int, end: int, value: str, role: str, tier: int) -> Hit:
    kind, name = _KINDS.get(role, ("generic-key", "key or token"))
    in_tests = CONFIDENT if len(value) >= 20 and looks.is_random(value) else DOUBTFUL
    return Hit(start, end, kind, name, value.encode("latin-1").decode("utf-8", "replace"), tier, in_tests)


def judge(value: str, role: str, may_be_code: bool = False) -> int:
    """`may_be_code` is for a value without quotes in a program, where a word is a variable."""
    if role == PASSWORD and len(value) == 19 and value[4::5] == "   ":  # an app password, shown in four groups
        joined = value.replace(" ", "")
        return CONFIDENT if joined.isalpha() and joined.islower() and looks.is_random(joined) else HARMLESS
    if len(value) < 6 or " " in value or _is_plain_word(value) or stand_ins.is_marked(value):
        return HARMLESS
    tier = _by_look(value, role, may_be_code)
    if not tier or looks.is_documented(value) or stand_ins.is_something_else(value):
        return HARMLESS
    if role == KEY and (pair := re.fullmatch(r"[a-z]{2,12}:(.+)", value)) and not judge(pair[1], PASSWORD):
        return HARMLESS  # a user's name does not make a stand-in real
    if len(value) % 4 == 0 and re.fullmatch(r"[A-Za-z0-9+/]+=*", value):
        decoded = from_base64(value.encode()).strip()
        if is_text(decoded):
            return _judge_decoded(decoded.decode(), role)
    return min(tier, DOUBTFUL) if "EXAMPLE" in value else tier


def _is_plain_word(value: str) -> bool:
    return value.islower() and len(value) < 16 and value.replace("_", "").replace("-", "").rstrip(".,").isalpha()


def _judge_decoded(text: str, role: str) -> int:
    user, colon, password = text.partition(":")
    if role == KEY and colon and "//" not in password and '"' not in user:  # HTTP Basic
        return max(judge(password, PASSWORD), judge(user, KEY) if len(password) < 2 else HARMLESS)
    return judge(text, role)


def _by_look(value: str, role: str, may_be_code: bool) -> int:
    if may_be_code and (not value[0].isalnum() or not set(".([{}]);").isdisjoint(value)):
        return HARMLESS
    if may_be_code and value.isidentifier() and looks.word_share(value) > 0.45:  # a type such as Ed448PrivateKey
        return HARMLESS
    if looks.is_random(value) and (value.isascii() or role == PASSWORD):
        return HARMLESS if stand_ins.dummy_share(value) >= 0.6 else _random_tier(value, role)
    if role == VAGUE or value.startswith("/") or (may_be_code and set("!@#%*").isdisjoint(value)):
        return HARMLESS
    tier = _typed_tier(value)
    if role == PASSWORD or (role == SECRET and _has_symbol(value)):
        return tier
    return min(tier, DOUBTFUL) if _has_symbol(value) else HARMLESS


def _random_tier(value: str, role: str) -> int:
    if role == VAGUE:
        mixed = value not in (value.lower(), value.upper())
        return DOUBTFUL if mixed and 24 <= len(value) <= 128 and re.fullmatch(r"[\w+/-]+=*", value) else HARMLESS
    if re.fullmatch(_PGP_KEY_ID, value) or re.match(_SAYS_IT_IS_FALSE, value):
        return DOUBTFUL
    least = 10 if role == PASSWORD else 20 if value == value.lower() else 16
    return CONFIDENT if len(value) >= least else DOUBTFUL


def _typed_tier(value: str) -> int:
    """How much a value looks like a password that somebody chose and uses."""
    folded = value.lower()
    if len(value) > 64 or not set("([<=:\\|").isdisjoint(value) or sum(map(str.isalpha, value)) < 3:
        return HARMLESS
    has_digit, mixed_case = any(map(str.isdigit, value)), value not in (folded, value.upper())
    if _has_symbol(value):
        strong = len(value) >= 8 and (has_digit or (mixed_case and _has_symbol(value.strip("!?*#@$&%"))))
        tier = CONFIDENT if strong else DOUBTFUL if has_digit else HARMLESS
    elif not has_digit or len(value) < 8 or value.isupper() or not value.isascii() or len(re.split("[-_.]", value)) > 2:
        tier = HARMLESS
    else:
        tier = CONFIDENT if mixed_case and len(value) >= 10 and re.search(r"\d\d$|\d.+\d", value) else DOUBTFUL
    if not tier or looks.is_patterned(value):
        return HARMLESS
    share = stand_ins.dummy_share(value)
    return tier if not share else DOUBTFUL if share < 0.5 and tier == CONFIDENT else HARMLESS


def _has_symbol(value: str) -> bool:
    return not set("!@#$%^&*?~+").isdisjoint(value)
