"""What people write where a credential would go: references, ciphertext, public keys and dummies."""

import re

from agentguard.secrets.hits import CUT_MARKS

_REFERENCES = "./ ../ ~/ -- arn: urn: ref+ env: file: ssm: keyring: projects/ data:"
_DEPENDENCIES = "github: gitlab: bitbucket: git@ npm: workspace: link:"  # of a package such as jsonwebtoken
_CIPHERTEXT = "ENC[ ENC( encrypted: $ANSIBLE AQICAH gAAAAA U2FsdGVk {cipher}"
_DIGESTS = "pbkdf2 scrypt: argon2 bcrypt SCRAM- {SHA {SSHA {bcrypt} sha1 sha256 sha384 sha512 SHA256: md5"
_PUBLISHABLE = "pk_live_ pk_test_ pk.ey pk-lf- phc_ sb_publishable_ pub- pubkey- public- rzp_ ExponentPushToken"
_PUBLIC_KEYS = "age1 ssh- AAAAB3Nz AAAAC3Nz AAAAE2Vj MIIBIjAN MIICIjAN MIGfMA0G MFkwEwYH MCowBQYD"
_IDS = "toolu_ msg_ req_ tok_ price_ cus_"
_PREFIXES = tuple(
    f"{_REFERENCES} {_DEPENDENCIES} {_CIPHERTEXT} {_DIGESTS} {_PUBLISHABLE} {_PUBLIC_KEYS} {_IDS}".split()
)
_MARKS = ("://", "${", "$(", "{{", "}}", "#{", "%(", "%{", "<%", *CUT_MARKS)

_OPAQUE = (
    r"\$[\w-]{1,14}\$.{20}|\*[0-9A-F]{40}$",  # password hashes
    r"A[gQ].{198}",  # sealed secrets
    r"MII.{5}CCA",  # certificates
    r".*\\(?:0?33|e|x1[bB]|u001[bB])\[|.*(?:\\+u[0-9a-fA-F]{4}){2}",  # terminal colours, and escaped non-Latin text
    r"(?:[^,]+,){4}",  # the rest of a row
)
_SYNTAX = (
    r"\$[A-Za-z_][\w:./-]*$|%\w+%$|@[\w.]+@$|__\w+__$|[<{\[(].*[>}\])]$|<[\w -]+$|.*\{\w*\}|.*<[\w -]+>",  # variables
    r"[A-Za-z_][\w.]{2,}[(\[](?:.*[)\]]$|['\"$]|[A-Za-z_.]*$)|.*\[\^?\w-\w|.*\\[wdsx]",  # calls and patterns
    r"(?:process|import\.meta)\.env\b|[\w.]+\?\.[A-Za-z]|[12&]>[/&]",  # members and redirections
    r"[A-Z]:[\\/]|//?[a-z.]{3,}/|.*\.(?:json|ya?ml|pem|key|txt|p12|env|js|ts|py|md|html|png|svg|com|crt)$",  # files
    r"0x[0-9a-fA-F]{40}$|#[0-9a-fA-F]{6,8}$|\d{4}-\d\d-\d\d",  # wallet addresses, colours and dates
    r"~?\$?\d[\d.,]*[kKM+]?/[A-Za-z/]+$|(?i:x?chacha20|argon2|aes-?\d{3})",  # prices and rates, and ciphers
    r"[\w.+-]*@(?:[\w.-]+\.[a-z]{2,10}\b|\d+\.\d+\.)|//[\w@-]+\.",  # hosts
    r"[+-]?[A-Z][A-Z_]{3,}=[^=]|[a-z][a-z_]{3,}=[^=]",  # the next setting
    r"[a-z-]*(?:ref|vault|secrets?|keychain|store|-sm):|[a-z]{2,}/[a-z]{3,}/",  # places in a secret store
)
_DUMMY_WORDS = """
    pass word secret token test example sample dummy fake demo mock change your replace placeholder default redacted
    hunter admin qwerty letmein foo xxx here secure strong super wrong invalid postgres mysql root guest todo string
    apikey pwd real user
"""
_LEET = str.maketrans("@4310$5", "aaeioss")


def is_marked(value: str) -> bool:
    """The quick test: a prefix or a piece of template syntax that no credential has."""
    return value.startswith(_PREFIXES) or any(mark in value for mark in _MARKS)


def is_something_else(value: str) -> bool:
    # A generator that draws from all symbols can hit on something like a template.
    is_drawn = len(set(value) & set("!#%^&*~+")) > 1 and not re.search(r"\\[wds]|\w-\w\]|\.[*+]", value)
    return any(re.match(pattern, value) for pattern in (_OPAQUE if is_drawn else _OPAQUE + _SYNTAX))


def dummy_share(value: str) -> float:
    """The part of a value's letters that spell words for dummies, in plain or as in P@ssw0rd."""
    letters = "".join(filter(str.isalpha, value.rstrip("0123456789!@#").lower().translate(_LEET)))
    return sum(len(word) for word in _DUMMY_WORDS.split() if word in letters) / max(len(letters), 1)
