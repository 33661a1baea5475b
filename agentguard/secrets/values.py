"""Judge a value that stands where a credential would."""

import re

from agentguard.secrets import looks
from agentguard.secrets.escapes import from_base64, is_text
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS, Hit
from agentguard.secrets.names import KEY, PASSWORD, SECRET, VAGUE

_KINDS = {PASSWORD: ("password", "password"), SECRET: ("generic-secret", "secret")}
_NOT_SECRETS = (
    # references
    *("./", "../", "~/", "--", "arn:", "urn:", "vault:", "ref+", "env:", "file:", "secret:", "ssm:", "keyring:"),
    *("projects/", "data:"),
    # ciphertext and digests
    *("ENC[", "ENC(", "encrypted:", "$ANSIBLE", "AQICAH", "gAAAAA", "U2FsdGVk", "{cipher}", "pbkdf2", "scrypt:"),
    *(
        "argon2",
        "bcrypt",
        "SCRAM-",
        "{SHA",
        "{SSHA",
        "{bcrypt}",
        "sha1",
        "sha256",
        "sha384",
        "sha512",
        "SHA256:",
        "md5",
    ),
    # public keys and the ids of things
    *("pk_live_", "pk_test_", "pk.ey", "pk-lf-", "phc_", "sb_publishable_", "pub-", "pubkey-", "public-", "age1"),
    *(
        "ssh-",
        "AAAAB3Nz",
        "AAAAC3Nz",
        "AAAAE2Vj",
        "MIIBIjAN",
        "MIICIjAN",
        "MIGfMA0G",
        "MFkwEwYH",
        "MCowBQYD",
        "rzp_",
        "toolu_",
    ),
    *("msg_", "req_", "tok_", "price_", "cus_", "ExponentPushToken"),
)
_TEMPLATE_MARKS = ("://", "${", "$(", "{{", "}}", "#{", "%(", "%{", "<%", "...", "***", "\xe2\x80\xa6", "\xe2\x80\xa2")
_SOMETHING_ELSE = (
    r"\$[A-Za-z_][\w:./-]*$|%\w+%$|@[\w.]+@$|__\w+__$|[<{\[(].*[>}\])]$|<[\w -]+$|.*\{\w*\}|.*<[\w -]+>",  # variables
    r"[A-Za-z_][\w.]{2,}[(\[](?:.*[)\]]$|['\"$]|[A-Za-z_.]*$)|.*\[\^?\w-\w|.*\\[wdsx]",  # calls and patterns
    r"[A-Z]:[\\/]|//?[a-z.]{3,}/|.*\.(?:json|ya?ml|pem|key|txt|p12|env|js|ts|py|md|html|png|svg|com|crt)$",  # files
    r"0x[0-9a-fA-F]{40}$|#[0-9a-fA-F]{6,8}$|\d{4}-\d\d-\d\d",  # addresses, colours and dates
    r"[\w.+-]*@(?:[\w.-]+\.[a-z]{2,10}\b|\d+\.\d+\.)|//[\w@-]+\.",  # hosts
    r"[+-]?[A-Z][A-Z_]{3,}=[^=]|[a-z][a-z_]{3,}=[^=]",  # the next setting
)
_PASSWORD_HASH = r"\$[\w-]{1,14}\$.{20}|\*[0-9A-F]{40}$"
_DUMMY_WORDS = """
    pass secret token test example sample dummy fake demo mock change your replace placeholder default redacted hunter
    admin qwerty letmein foo xxx here secure strong wrong invalid postgres mysql root guest todo string apikey pwd real
    word super
"""
_LEET = str.maketrans("@4310$5", "aaeioss")


def hit(start: int, end: int, value: str, role: str, tier: int) -> Hit:
    kind, name = _KINDS.get(role, ("generic-key", "key or token"))
    in_tests = CONFIDENT if len(value) >= 20 and looks.is_random(value) else DOUBTFUL
    return Hit(start, end, kind, name, value.encode("latin-1").decode("utf-8", "replace"), tier, in_tests)


def judge(value: str, role: str, may_be_code: bool = False) -> int:
    """`may_be_code` is for a value without quotes in a program, where a word is a variable."""
    if role == PASSWORD and len(value) == 19 and value[4::5] == "   ":  # an app password, shown in four groups
        joined = value.replace(" ", "")
        return CONFIDENT if joined.isalpha() and joined.islower() and looks.is_random(joined) else HARMLESS
    if len(value) < 6 or " " in value or value.startswith(_NOT_SECRETS):
        return HARMLESS
    if value.islower() and len(value) < 16 and value.replace("_", "").replace("-", "").rstrip(".,").isalpha():
        return HARMLESS
    if any(mark in value for mark in _TEMPLATE_MARKS) or not (tier := _by_look(value, role, may_be_code)):
        return HARMLESS
    if looks.is_documented(value) or re.match(_PASSWORD_HASH, value) or _is_something_else(value):
        return HARMLESS
    if len(value) % 4 == 0 and re.fullmatch(r"[A-Za-z0-9+/]+=*", value):
        decoded = from_base64(value.encode()).strip()
        if is_text(decoded):
            return _judge_decoded(decoded.decode(), role)
    return min(tier, DOUBTFUL) if "EXAMPLE" in value else tier


def _judge_decoded(text: str, role: str) -> int:
    user, colon, password = text.partition(":")
    if role == KEY and colon and "//" not in password and '"' not in user:  # HTTP Basic
        return max(judge(password, PASSWORD), judge(user, KEY) if len(password) < 2 else HARMLESS)
    return judge(text, role)


def _by_look(value: str, role: str, may_be_code: bool) -> int:
    if may_be_code and (not value[0].isalnum() or not set(".([{}]);").isdisjoint(value)):
        return HARMLESS
    if looks.is_random(value) and (value.isascii() or role == PASSWORD):
        return HARMLESS if _dummy_share(value) >= 0.6 else _random_tier(value, role)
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
    if len(value) >= 200 and value.startswith(("Ag", "AQ")):  # sealed secrets
        return HARMLESS
    if value.startswith("MII") and value[8:11] == "CCA":  # a certificate
        return HARMLESS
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
    share = _dummy_share(value)
    return tier if not share else DOUBTFUL if share < 0.5 and tier == CONFIDENT else HARMLESS


def _dummy_share(value: str) -> float:
    """The part of a value's letters that spell words for stand-ins, in plain or as in P@ssw0rd."""
    letters = "".join(filter(str.isalpha, value.rstrip("0123456789!@#").lower().translate(_LEET)))
    return sum(len(word) for word in _DUMMY_WORDS.split() if word in letters) / max(len(letters), 1)


def _has_symbol(value: str) -> bool:
    return not set("!@#$%^&*?~+").isdisjoint(value)


def _is_something_else(value: str) -> bool:
    # A generator that draws from all symbols can hit on something like a template.
    if len(set(value) & set("!#%^&*~+")) > 1 and not re.search(r"\\[wds]|\w-\w\]|\.[*+]", value):
        return False
    return any(re.match(pattern, value) for pattern in _SOMETHING_ELSE)
