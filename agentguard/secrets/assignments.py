"""Find the value that a credential's name is given, in any common language or format."""

import re
from collections.abc import Iterator
from functools import lru_cache

from agentguard.secrets import values
from agentguard.secrets.escapes import BACKSLASH, Unescaped
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, Hit
from agentguard.secrets.looks import is_random
from agentguard.secrets.names import KEY, PASSWORD, SECRET, VAGUE, role_of

_BEFORE, _AFTER = 80, 500
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_KINDS = {PASSWORD: ("password", "password"), SECRET: ("generic-secret", "secret")}

_QUOTE = r"""(?:[rbuL@]#?)?(?=["'`])"""
_LOOKS_UP = r"[\w.]*(?i:get|read|load|fetch|find|hash|decrypt|compile|lookup|uuid)"
_WRAPPER = rf"(?:new |\[\])?(?!{_LOOKS_UP})[\w.:]{{0,40}}\(\s*(?:default=)?"
_OPERATOR = r"(?::[:=-]?=?|=>|={1,3}|[?+]=|<-|->|!==?)\**[ \t]*"
_TYPE = r"(?::[\w\[\]<>&'.?| ]{1,40}|\[\d*\] ?|\{[\w; ]+\} |(?:As )?[sS]tring +)"
_CALL = r"(?:\| ?default|\.(?:unwrap_or\w*|or\w+|default|equals))?[( ]\s*(?:\|_\| )?"
_OTHER_FIELD = r"""["']?(?:type|description|sensitive|required)["']? ?[ =:][^\n]{0,100}?\s+"""
_VALUE_FIELD = r"""["']?(?i:value|default|defaultValue|content|secret_string|ParameterValue)["']?"""
# What can stand between a name and its value, by the characters that it starts with, once closing quotes are passed.
_LINKS = (
    # name = v, name: v, ${name:-v}, and a value on the next line or in a YAML block
    (":=?+<-!", _OPERATOR + r"(?:[&!][\w!]+ +)?(?:(?:[|>][-+]?|\\)?\r?\n[ \t]+(?:- )?)?"),
    # name = Secret("v"), name = ["v"], name = b"v", $name = ConvertTo-SecureString "v"
    (":=", rf"[:=][=>]?\s*(?:{_WRAPPER}|[\[{{]\s*|ConvertTo-SecureString (?:-String )?)?{_QUOTE}"),
    # name: Type = "v", name string = "v", name[] = "v", Name { get; } = "v"
    (":[{sSA", rf"{_TYPE}=\s*(?:{_WRAPPER})?{_QUOTE}"),
    # getenv("name", "v"), ["--name", "v"], env.name || "v", var("name").unwrap_or("v"), setName("v")
    (",|?o.({", rf"(?:,\s*(?:default ?[=:] ?)?|(?:\|\|=?|\?[?:]=?|or|\{{)\s*|{_CALL}){_QUOTE}"),
    # name = other || "v", name = getenv("OTHER", "v")
    (":=", rf"""[:=][^\n,;]{{1,60}}?(?:\|\||\?\?| or|(?i:env)[\w.]*\(["']\w+["'],)\s*{_QUOTE}"""),
    # <name>v</name>, <key>name</key><string>v</string>, <td>name</td><td>v</td>
    ("<>", r">\s*(?:<!\[CDATA\[|<value>)?|(?:</\w+>:?\s*){1,2}(?:<(?:string|value|td|dd|code)\b[^<>]{0,40}>){0,2}"),
    # name="name" value="v", and a `value:` or `default =` a little below the name
    (",{:\r\nvVcdt", rf"[,{{:]?\s*(?:{_OTHER_FIELD}){{0,3}}{_VALUE_FIELD}\s*[:=] *"),
    # | name | v |, name,v in a table, and an option whose value is the next item of a YAML list
    ("|,;\r\n", r"\| *|[,;](?=\S)|\r?\n *- (?=\S+\s)"),
)
_DASH_OR_ARROW = r"-|\xe2\x80[\x93\x94]|\xe2\x86\x92|\xef\xbc\x9a"  # UTF-8, read as Latin-1
_SENTENCE = rf"(?:[ (][\w ()'/,-]{{0,50}}?)?(?: (?:is|was|to|be|now|use|reads):?|:| ?(?:{_DASH_OR_ARROW}))\s{{0,4}}\**"
_OTHER_SUBJECT = (
    r"(?i)\b(?:id|uuid|hash|sha\w*|commit|digest|checksum|fingerprint|request|trace|version|name|public|in)\b|_id"
)
_VALUE = r"""(?:(?P<quote>["'`])(?P=quote){0,2}(?P<quoted>[^\n]{0,480}?)(?:(?P=quote)|\Z)|(?P<bare>[^\s"'`]+))"""
_SCHEME = r"(?i)(?:bearer|token|basic|bot|key|api-?key|ssws) +"


def find(data: bytes, start: int, is_code: bool) -> Hit | None:
    """`start` is on a word such as "token", which may be part of a longer name."""
    first = max(start - _BEFORE, 0)
    hit = _find(data[first:start], data[start : start + _AFTER], is_code)
    if not hit:
        return None
    end = start + hit.end
    if hit.end == _AFTER:
        rest = re.compile(rb"[\w+/=.~-]{0,16000}").match(data, end)
        end = rest.end() if rest else end
    return hit._replace(start=start + hit.start, end=end)


@lru_cache(maxsize=256)
def _find(raw_before: bytes, raw_after: bytes, is_code: bool) -> Hit | None:
    before, after = raw_before.decode("latin-1"), raw_after[:64].decode("latin-1")
    lead = before.rstrip(_NAME_CHARACTERS)
    name_end = len(after) - len(after.lstrip(_NAME_CHARACTERS))
    name = before[len(lead) + (lead[-1:] == "\\") :] + after[:name_end]
    previous = lead[len(lead[:-1].rstrip(_NAME_CHARACTERS)) : -1] if lead.endswith((" ", ".")) else ""
    role = role_of(name, previous)
    if role == VAGUE and ((lead.endswith(("?", "&")) and name == "key") or name == "--key"):
        role = KEY
    if not role or (lead.endswith("/") and not lead.endswith("//") and after[name_end : name_end + 1] != "="):
        return None
    plain = Unescaped(raw_after, BACKSLASH)
    for at, least_random in _starts(plain.text, name_end, name, lead, role):
        value, at, quoted = _value_at(plain.text, at)
        in_query = lead.endswith(("?", "&", ";")) or name.isupper() or name[0] == "-"
        tier = values.judge(value, role, may_be_code=is_code and not quoted and not in_query)
        if tier and (not least_random or (len(value) >= least_random and is_random(value))):
            return named_hit(plain.raw_offset(at), plain.raw_offset(at + len(value)), value, role, tier)
    return None


def named_hit(start: int, end: int, value: str, role: str, tier: int) -> Hit:
    kind, name = _KINDS.get(role, ("generic-key", "key or token"))
    in_tests = CONFIDENT if len(value) >= 20 and is_random(value) else DOUBTFUL
    return Hit(start, end, kind, name, value.encode("latin-1").decode("utf-8", "replace"), tier, in_tests)


def _starts(text: str, name_end: int, name: str, lead: str, role: str) -> Iterator[tuple[int, int]]:
    """Where the value may start. With each goes the length of a random value, if only that is believed there."""
    closed = len(text) - len(text[name_end:].lstrip("\"'`])}*"))
    at = len(text) - len(text[closed:].lstrip(" \t"))
    for openers, pattern in _LINKS:
        if text[at : at + 1] in openers and (link := re.compile(pattern).match(text, at)):
            yield link.end(), 16 if link[0].strip() in (",", ";", "-") and role != PASSWORD and name.islower() else 0
    if role == VAGUE:
        return
    if at > closed:  # ENV name v, --name v, password v
        yield at, 0 if role != KEY or name.isupper() or name[0] == "-" else 16
    link = re.compile(_SENTENCE).match(text, closed)
    if link and not re.search(_OTHER_SUBJECT, link[0]):
        yield link.end(), 16 if role == KEY else 0


def _value_at(text: str, at: int) -> tuple[str, int, bool]:
    """The value, where it starts once quotes and a scheme such as Bearer are passed, and whether it is quoted."""
    match = re.compile(_VALUE).match(text, at)
    if not match:
        return "", at, False
    if match["quote"]:
        value, at = match["quoted"], match.start("quoted")
        scheme = re.match(_SCHEME, value) if " " in value else None
        return (value[scheme.end() :], at + scheme.end(), True) if scheme else (value, at, True)
    if text[match.end() : match.end() + 1] == " " and (scheme := re.match(_SCHEME, text[at : at + 20])):
        return _value_at(text, at + scheme.end())
    value = re.split(r"[&;,][\w .-]{1,30}[=:]|</|\]\]>|<br|[,;|]\w*$|\x1b|\0", match["bare"], maxsplit=1)[0]
    token = re.match(r"[\w+/=~.-]{20,}(?=[,;&|<)}\]*\\\x80-\xff])", value, re.ASCII)
    if token and "***" not in value:
        value = token[0]
    if value.endswith("...") and len(value) < 35:
        return "", at, False
    return value.rstrip(".,;:)]}>\\" if value[:1] not in "<[{(" else ".,;").removesuffix("**"), at, False
