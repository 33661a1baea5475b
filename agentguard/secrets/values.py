"""Judge a value that stands where a credential would."""

import re

from agentguard.secrets import looks
from agentguard.secrets.escapes import from_base64, is_text
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS
from agentguard.secrets.names import KEY, PASSWORD, SECRET, VAGUE

_NOT_VALUES = (
    *("./", "../", "~/", "arn:", "urn:", "vault:", "ref+", "env:", "file:", "secret:", "ssm:", "keyring:", "projects/"),
    *(
        "ENC[",
        "ENC(",
        "encrypted:",
        "AQICAH",
        "gAAAAA",
        "U2FsdGVk",
        "pbkdf2",
        "scrypt:",
        "argon2",
        "SCRAM-",
        "{cipher}",
    ),
    *("sha1", "sha256", "sha384", "sha512", "SHA256:", "md5:", "{SHA", "{SSHA", "data:", "--"),
    *(
        "pk_live_",
        "pk_test_",
        "pk.ey",
        "pk-lf-",
        "phc_",
        "sb_publishable_",
        "pub-",
        "pubkey-",
        "age1",
        "ssh-",
        "AAAAB3Nz",
    ),
    *("MIIBIjAN", "MIGfMA0G", "MFkwEwYH", "MCowBQYD", "rzp_", "toolu_", "msg_", "req_", "tok_", "price_", "cus_"),
)
_INSIDE_NON_VALUES = (
    "://",
    "${",
    "$(",
    "{{",
    "}}",
    "#{",
    "%(",
    "%{",
    "<%",
    "...",
    "***",
    "\xe2\x80\xa6",
    "\xe2\x80\xa2",
)
_REFERENCE = (
    r"\$[A-Za-z_][\w:.]*$|\$\w{1,13}\$|%\w+%$|@[\w.]+@$|__\w+__$|[<{\[(].*[>}\])]$|<[\w -]+$|.*\{\w*\}|.*<[\w -]+>"
    r"|.*\[\^?\w-\w|.*\\[wdsx]|[A-Z]:[\\/]|0x[0-9a-fA-F]{40}$|\*[0-9A-F]{40}$|[\w.+-]+@[\w-]+\.[a-z.]{2,10}$"
    r"|.*\.(?:json|ya?ml|pem|key|txt|p12|env|js|ts|py|md|html|png|svg|com|crt)$"
)
_DUMMY_WORDS = (
    *("pass", "secret", "token", "test", "example", "sample", "dummy", "fake", "demo", "mock", "change", "your"),
    *("replace", "placeholder", "default", "redacted", "hunter", "admin", "qwerty", "letmein", "foo", "xxx", "here"),
    *("secure", "strong", "wrong", "invalid", "postgres", "mysql", "root", "guest", "todo", "string", "apikey", "pwd"),
)
_LEET = str.maketrans("@4310$5", "aaeioss")


def judge(value: str, role: str, may_be_code: bool = False) -> int:
    """`may_be_code` is for a value without quotes in a program, where a word is a variable."""
    if len(value) < 6 or value.startswith(_NOT_VALUES) or any(part in value for part in _INSIDE_NON_VALUES):
        return HARMLESS
    if " " in value or looks.is_documented(value):
        return HARMLESS
    tier = _by_look(value, role, may_be_code)
    if tier and (re.match(_REFERENCE, value) and not _is_generated_password(value)):
        return HARMLESS
    if tier and len(value) % 4 == 0 and re.fullmatch(r"[A-Za-z0-9+/]+=*", value):
        decoded = from_base64(value.encode()).strip()
        if is_text(decoded):
            return judge(decoded.decode(), PASSWORD if b":" in decoded and role == KEY else role)
    return min(tier, DOUBTFUL) if "EXAMPLE" in value else tier


def _by_look(value: str, role: str, may_be_code: bool) -> int:
    if may_be_code and re.match(r"[\w$]*[.(\[]|[!&*@$]|.*[(){};]", value):
        return HARMLESS
    if looks.is_random(value) and (value.isascii() or role == PASSWORD):
        return _random_tier(value, role)
    if role == VAGUE or value.startswith("/") or (may_be_code and re.fullmatch(r"[\w<>|?*+/%-]+", value)):
        return HARMLESS
    tier = _typed_tier(value)
    if role == PASSWORD or (role == SECRET and _has_symbol(value)):
        return tier
    return min(tier, DOUBTFUL) if _has_symbol(value) else HARMLESS


def _random_tier(value: str, role: str) -> int:
    if role == VAGUE:
        return DOUBTFUL if 24 <= len(value) <= 128 and value != value.lower() != value.swapcase() else HARMLESS
    if len(value) > 300 and value.startswith(("Ag", "MII", "AQ")):  # sealed secrets, certificates and ciphertext
        return DOUBTFUL if value.startswith("MII") and value[7:10] not in ("BAD", "BAA") else _der_tier(value)
    return CONFIDENT if len(value) >= (10 if role == PASSWORD else 16) else DOUBTFUL


def _der_tier(value: str) -> int:
    return CONFIDENT if value.startswith("MII") else HARMLESS


def _typed_tier(value: str) -> int:
    """How much a value looks like a password that somebody chose and uses."""
    folded = value.lower()
    if any(word in folded or word in folded.translate(_LEET) for word in _DUMMY_WORDS) or looks.is_patterned(value):
        return HARMLESS
    if len(value) > 64 or not re.search(r"[A-Za-z]{2}", value) or re.search(r"[(\[<=:\\|]", value):
        return HARMLESS
    has_digit, mixed_case = any(map(str.isdigit, value)), value not in (folded, value.upper())
    if _has_symbol(value):
        inner_symbol = _has_symbol(value.strip("!?*#@$&%"))
        strong = len(value) >= 8 and (has_digit or (mixed_case and inner_symbol))
        return CONFIDENT if strong else DOUBTFUL if has_digit else HARMLESS
    if not has_digit or len(value) < 8 or value.isupper() or not value.isascii():
        return HARMLESS
    return CONFIDENT if mixed_case and len(value) >= 10 and re.search(r"\d\d$|\d.+\d", value) else DOUBTFUL


def _has_symbol(value: str) -> bool:
    return not set("!@#$%^&*?~+").isdisjoint(value)


def _is_generated_password(value: str) -> bool:
    """A generator that draws from all symbols can hit on something like a reference."""
    return len(set(value) & set("!#%^&*~+")) > 1 and not re.search(r"\\[wds]|\w-\w\]", value)
