"""Take a name apart: the word that makes it a credential's name, and the words on either side."""

import re
from functools import lru_cache
from typing import NamedTuple

from agentguard.secrets.keywords import VENDORS
from agentguard.secrets.looks import PIECE

PASSWORD, SECRET, KEY, VAGUE = "password", "secret", "key", "vague"


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", "storepass", "keypass")
_PASSWORDS = words_of("pass pwd pw psk requirepass sshpass masterauth senha bindpw dbpass")
_KEYS = words_of("auth authorization bearer credential credentials creds pat")
# These name a service or an account, and hold its key when the name ends there: WEATHER_API, Client("...").
_SERVICES = words_of("api appid client license licence") | words_of(VENDORS)
# After a credential's word, these only say which one it is, or in what form.
_VARIANTS = words_of("""
    value val string str text plain plaintext raw data b base hex prod production dev development staging stage live
    test qa old new backup primary secondary default fallback current previous header literal v
""")


class Name(NamedTuple):
    """In AZURE_SEARCH_KEY_ID, the noun is `key`, the qualifiers are `azure` and `search`, and the suffix is `id`."""

    role: str
    text: str = ""
    noun: str = ""
    qualifiers: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()

    @property
    def qualifier(self) -> str:
        return self.qualifiers[-1] if self.qualifiers else ""

    @property
    def is_variable(self) -> bool:
        """Whether it is written as environment variables and constants are."""
        return self.text.isupper() and "_" in self.text.strip("_")


@lru_cache(maxsize=4096)
def parse(text: str) -> Name:
    """Its role is empty if no word of it speaks of a credential."""
    words = words_in(text)
    for place in reversed(range(len(words))):
        role, prefix, noun = _noun(words[place])
        if role:
            qualifiers = (*words[:place], prefix) if prefix else words[:place]
            suffixes = tuple(word for word in words[place + 1 :] if word not in _VARIANTS)
            return Name(role, text, noun, qualifiers, suffixes)
    if words and (words[-1] in _SERVICES or "".join(words[-2:]) in _SERVICES):
        return Name(VAGUE, text, words[-1], words[:-1])
    if len(words) > 1 and words[-2] in _SERVICES and words[-1] in ("login", "private", "access"):
        return Name(VAGUE, text, words[-1], words[:-1])
    return Name("", text)


def role_of(name: str) -> str:
    """PASSWORD, SECRET, KEY, VAGUE or nothing."""
    return parse(name).role


def words_in(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(PIECE, name.replace("Auth", "_auth")))


def _noun(word: str) -> tuple[str, str, str]:
    """The role that a word gives, what is written in front of its noun, as `api` is in `apikey`, and the noun."""
    if word in _PASSWORDS:
        return PASSWORD, "", word
    if word in _KEYS:
        return KEY, "", word
    singular = word.removesuffix("s")
    for role, nouns in ((PASSWORD, _PASSWORD_ENDINGS), (SECRET, ("secret",)), (KEY, ("token", "key"))):
        for noun in nouns:
            for form in (word, singular):
                if form.endswith(noun):
                    return role, form.removesuffix(noun), noun
    return "", "", ""
