"""Find the values that a credential's name is given. Text is bytes read as Latin-1, so that offsets count bytes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from agentguard.secrets import chance, links, looks, names
from agentguard.secrets.escapes import BACKSLASH, Unescaped, without_colours
from agentguard.secrets.evidence import of_name
from agentguard.secrets.evidence.weighing import name_points
from agentguard.secrets.hits import CUT_MARKS, Candidate
from agentguard.secrets.names import PASSWORD, Name

_BEFORE, _AFTER = 160, 500
_NAME_CHARACTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_LONGEST_NAME = 64
_VALUE = r"""(?x)
    (?P<quote> ["'`] ) (?: (?P=quote){2} )? (?P<quoted> [^\n]*? ) (?: (?P=quote) | \Z )
    | (?P<bare> [^\s"'`]+ )
"""
_SCHEME = r"""(?ix)
    ["'`]? (?: bearer | token | basic | bot | key | api-?key | ssws ) [ ]+
    (?: ["'] [ ]?[+.][ ]? | %s["'][ ]%[ ] | \{\}["']\.format\( )?       # the value is joined to the scheme
"""
_BARE_END = r"""(?x)
    [&;,] [\w .-]{1,30} [=:]        # the next setting
    | &\w+; | </ | \]\]> | <br      # markup
    | [,;|] \w* $                   # the next cell
    | \x1b | \0
"""
_TOKEN = r"""(?ax)
    \d{1,20} \| [\w-]{20,}          # an ID, a bar and the secret, as Laravel and Facebook write them
    | [\w+/=~.-]{20,} (?= [,;&|<)}\]*\\\x80-\xff] )
"""
# A generated password can hold any of the characters at which other values end.
_WHOLE = r"""(?x)
    " (?P<double> (?: [^\s"\\] | \\\S ){12,128} ) "
    | ' (?P<single> (?: \\'(?=\S*') | [^\s'] | '' ){12,128} ) '
    | (?P<line> \S{12,128} ) (?= [ \t]* (?: \r?\n | \Z | [ ]\# ) )
"""
_UNSPACED_SCRIPT = r"[\xe3-\xe9\xef][\x80-\xbf]{2}"  # Chinese and Japanese text follows a value without a space


class _Value(NamedTuple):
    text: str
    start: int


def find(data: bytes, at: int) -> Iterator[Candidate]:
    """`at` is inside a word such as "token", which may be part of a longer name."""
    before, after = data[max(at - _BEFORE, 0) : at], data[at : at + _AFTER]
    lead = before.rstrip(_NAME_CHARACTERS)
    name_end = min(len(after) - len(after.lstrip(_NAME_CHARACTERS)), _LONGEST_NAME)
    word = before[len(lead) + lead.endswith(b"\\") :] + after[:name_end]  # after a backslash comes an escape's letter
    name = _with_qualifier(lead, word.decode())
    if not name_points(name):
        return
    for found in _candidates(name, word.decode(), lead, after[name_end:]):
        shift = at + name_end if found.name_end is not None else at - len(before)
        end = shift + found.end
        if end == at + _AFTER and (rest := re.compile(rb"[\w+/=.~-]{0,16000}").match(data, end)):
            end = rest.end()
        yield found._replace(start=shift + found.start, end=end, name_end=None if found.name_end is None else shift)


def _with_qualifier(lead: bytes, word: str) -> str:
    """A name of one word takes in the word before it, as in "API key" and `mail.token`."""
    if not lead.endswith((b" ", b".")) or not word.isalpha():
        return word
    previous = lead[len(lead[:-1].rstrip(_NAME_CHARACTERS)) :].decode()
    if not previous[:-1].isalpha() or len(names.words_in(word)) > 1:
        return word
    if previous.endswith("."):
        return previous + word if word in ("key", "login") else word
    return previous + word if of_name.is_qualifier(previous[:-1].lower()) else word


@lru_cache(maxsize=256)  # logs and transcripts repeat themselves
def _candidates(full_name: str, word: str, raw_lead: bytes, raw_after: bytes) -> list[Candidate]:
    """Offsets count from the end of the name, or from the start of the lead for a value that comes first."""
    name, lead = names.parse(full_name), raw_lead.decode("latin-1")
    plain = Unescaped(raw_after, BACKSLASH)
    text = without_colours(plain.text)
    is_certain = name_points(full_name) >= of_name.CERTAIN
    found = []
    for at, is_sure in _starts(name, word, is_certain, lead, text):
        value = _value_at(text, at)
        start = plain.raw_offset(value.start)
        if len(value.text) >= 6 and (is_sure or _is_token(value.text)):
            end = plain.raw_offset(value.start + len(value.text))
            found.append(Candidate(start, end, name.role, full_name, value=value.text, name_end=0))
        if is_sure and is_certain and (whole := _whole_at(lead, raw_after.decode("latin-1"), plain.raw_offset(at))):
            end = whole.start + len(whole.text)
            if whole.text != value.text:
                found.append(Candidate(whole.start, end, name.role, full_name, name_end=0, former_value=value.text))
    if is_certain and (earlier := links.before_name(lead)) is not None:
        value = _value_at(lead, earlier)
        found.append(Candidate(value.start, value.start + len(value.text), name.role, full_name))
    return found


def _starts(name: Name, word: str, is_certain: bool, lead: str, text: str) -> Iterator[tuple[int, bool]]:
    """Where a value may start, and whether it is surely the name's. An uncertain name needs certain syntax."""
    for start, is_sure in links.after_name(lead, word, text):
        is_prose = text[:start].isspace() and word.isalpha() and not word.isupper()
        if not is_prose:
            if is_sure or is_certain:
                yield start, is_sure
        elif is_certain and not word.lower().endswith(("keys", "tokens", "secrets", "passwords")):
            yield start, name.role == PASSWORD
    if is_certain and (start_in_prose := links.in_sentence(text)):
        yield start_in_prose, name.role == PASSWORD or word.isupper()


def _is_token(value: str) -> bool:
    return "{" not in value and looks.is_plainly_random(value)


def _value_at(text: str, at: int) -> _Value:
    """The value, once quotes and a scheme such as Bearer are passed."""
    if " " in text[at : at + 9] and (scheme := re.compile(_SCHEME).match(text, at)):
        at = scheme.end()
    is_doubled = text.startswith('""', at) and not text.startswith('"""', at)  # a quote inside a string
    match = re.compile(_VALUE).match(text, at + is_doubled)
    if not match:
        return _Value("", at)
    if match["quote"]:
        return _Value(match["quoted"].removesuffix("\r"), match.start("quoted"))
    return _Value(_without_what_follows(match["bare"]), at)


def _without_what_follows(run: str) -> str:
    """A value without quotes ends where the next setting, markup or a sentence's punctuation starts."""
    if len(run) < 6 or any(mark in run[:42] for mark in CUT_MARKS):
        return ""
    if run[0].isdigit() and (token := re.match(_TOKEN, run)) and "|" in token[0]:
        return token[0]
    value = re.split(_BARE_END, run, maxsplit=1)[0]
    if token := re.match(_TOKEN, value):
        value = token[0]
    elif not value.isascii():
        value = re.split(_UNSPACED_SCRIPT, value, maxsplit=1)[0]
    closers = ".,;" if value[:1] in "<[{(" else ".,;:)]}>\\"
    return value.rstrip(closers).removesuffix("**")


def _whole_at(lead: str, text: str, at: int) -> _Value | None:
    """All that stands between the quotes or up to the end of the line, if only a generator could have written it."""
    if text[:at] in ("==", "=>") and not text[at : at + 1].isspace():  # NAME==v and NAME=>v, in an environment file
        at = 1
    match = re.compile(_WHOLE).match(text, at)
    if not match or not match.lastgroup:
        return None
    value = match[match.lastgroup]
    if match.lastgroup == "line" and (not re.fullmatch(r"[ \t]*[:=][ \t]*", text[:at]) or _has_code(lead, value)):
        return None
    is_followed = any(mark in value for mark in ('",', "\\n", "</", "&amp;")) and len(value) > 50
    is_quoted_inside = value.startswith(('\\"', '@"')) and value.rstrip(";").endswith('"')
    if is_followed or is_quoted_inside or value.isalnum() or not chance.is_generated(value, margin=3):
        return None
    return _Value(value, match.start(match.lastgroup))


def _has_code(lead: str, rest: str) -> bool:
    """Whether the rest of a line closes a string that its name stands in, or is a string with code after it."""
    line = lead.rpartition("\n")[2]
    closes = any(line.count(quote) % 2 and quote in rest for quote in "\"'")
    return closes or bool(re.fullmatch(r"""(["'])[^"']*\1(?:\.\w+\(\w*\))*[,;)\]}]*""", rest))
