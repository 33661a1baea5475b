"""A wallet's private key, which looks like any hash until its place is known, and its recovery phrase."""

import re
from collections.abc import Iterator

from agentguard.secrets import chance, looks
from agentguard.secrets.hits import DOUBTFUL, Hit

_KEYS = rb"""(?x)
    (?: 0x )? \s{0,20} (?: [^\n\[\]()"']{0,80} [?:] [ ] )? \[?       # perhaps one side of a condition
    (?: \s{0,40} (?: \{ \s* privateKey: [ ] )? ["'`]? (?: 0x )? [0-9a-fA-F]{64} \b ["'`]? ,? ){1,50}
"""
_PHRASE = rb"""(?x)
    [^\n]{0,30}? [:=(\s"'`] (?: [\s*"'`>|] | \xef\xbc\x9a ){0,20}
    (?P<phrase> [a-z]{3,8} (?: [ ][a-z]{3,8} ){11,23} ) [ ]* (?: ["'`\\\r\n\#] | \Z )
"""
_PHRASE_LENGTHS = (12, 15, 18, 21, 24)
# Sentences and placeholders have these, and BIP 39's word list does not.
_NOT_IN_THE_LIST = "the and for with your are from not its was has which here words phrases mnemonic should each these"


def wallet_key(data: bytes, _start: int, end: int) -> Iterator[Hit]:
    """Keys in a network's `accounts`, or given to a call that makes a signer."""
    listed = re.compile(_KEYS).match(data, end)
    for key in re.compile(rb"(?:0x)?[0-9a-fA-F]{64}").finditer(data, *listed.span()) if listed else ():
        value = key[0].decode()
        if looks.is_random(value) and not looks.is_documented(value) and not chance.counts_bytes(value):
            yield Hit(*key.span(), "wallet-key", "wallet's private key", value, in_tests=DOUBTFUL)


def recovery_phrase(data: bytes, _start: int, end: int) -> Iterator[Hit]:
    match = re.compile(_PHRASE).match(data, end - 1)
    phrase = match["phrase"].decode() if match else ""
    words = phrase.split()
    if not match or len(words) not in _PHRASE_LENGTHS or looks.is_documented(phrase):
        return
    is_drawn = len(set(words)) >= len(words) - 2 and words != sorted(words)
    if is_drawn and set(words).isdisjoint(_NOT_IN_THE_LIST.split()) and not {"one", "two", "three"} <= set(words):
        yield Hit(*match.span("phrase"), "recovery-phrase", "wallet's recovery phrase", phrase, in_tests=DOUBTFUL)
