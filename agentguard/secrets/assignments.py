"""Find the value that a credential's name is given."""

import re
from collections.abc import Iterator
from functools import lru_cache

from agentguard.secrets import links, values
from agentguard.secrets.escapes import BACKSLASH, Unescaped, without_colours
from agentguard.secrets.hits import CUT_MARKS, DOUBTFUL, Hit
from agentguard.secrets.looks import is_plainly_random, is_random, word_share
from agentguard.secrets.names import KEY, PASSWORD, VAGUE, role_of

_BEFORE, _AFTER = 160, 500
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_VALUE = r"""(?P<quote>["'`])(?:(?P=quote){2})?(?P<quoted>[^\n]*?)(?:(?P=quote)|\Z)|(?P<bare>[^\s"'`]+)"""
_SCHEME = r"""(?i)["'`]?(?:bearer|token|basic|bot|key|api-?key|ssws) +(?:["'] ?[+.] ?|%s["'] % |\{\}["']\.format\()?"""
_BARE_END = r"[&;,][\w .-]{1,30}[=:]|&\w+;|</|\]\]>|<br|[,;|]\w*$|\x1b|\0"
# These open only one file or one meeting, and are meant to be passed on.
_SHARED_LINKS = {"token": r"(?:alt=media|\.(?:png|jpe?g|gif|svg|webp|mp4|pdf)\?)\S*\Z", "pwd": r"zoom\.us/j/\d+\?\Z"}
_LOCAL_LINK = r"//(?:localhost|127\.0\.0\.1):\d+/\?\Z"  # its key lasts as long as one run of a local page
_API_DOCUMENTATION = ("* ", ">>> ")
_PLURALS = ("keys", "tokens", "secrets", "passwords")
_COMMENTS = ("#", "//", "/*", "*")


def find(data: bytes, at: int, is_code: bool) -> Hit | None:
    """`at` is inside a word such as "token", which may be part of a longer name."""
    hit = _find(data[max(at - _BEFORE, 0) : at], data[at : at + _AFTER], is_code)
    if not hit:
        return None
    rest = re.compile(rb"[\w+/=.~-]{0,16000}").match(data, at + hit.end) if hit.end == _AFTER else None
    return hit._replace(start=at + hit.start, end=rest.end() if rest else at + hit.end)


@lru_cache(maxsize=256)  # logs and transcripts repeat themselves
def _find(raw_before: bytes, raw_after: bytes, is_code: bool) -> Hit | None:
    before, after = raw_before.decode("latin-1"), raw_after[:64].decode("latin-1")
    lead = before.rstrip(_NAME_CHARACTERS)
    name_end = len(after) - len(after.lstrip(_NAME_CHARACTERS))
    name = before[len(lead) + (lead[-1:] == "\\") :] + after[:name_end]
    if not (role := _role(lead, name, after[name_end:])):
        return None
    plain = Unescaped(raw_after, BACKSLASH)
    text = without_colours(plain.text)
    line = lead.rpartition("\n")[2].lstrip()
    is_sample = is_code and line.startswith(_API_DOCUMENTATION) and not name.isupper()
    is_public = _is_search_key(name, raw_before + raw_after)
    is_code = is_code and not _is_inside_text(line, name, after[name_end:])
    in_binary = raw_before.count(0) + raw_after.count(0) > 3  # there, neighbouring strings run into each other
    for start, sure in _starts(lead, name, role, text, name_end):
        value, start, quoted = _value_at(text, start)
        tier = values.judge(value, role, may_be_code=is_code and not quoted)
        if is_sample or is_public or (tier and in_binary and word_share(value) > 0.45):
            tier = min(tier, DOUBTFUL)
        if tier and (sure or is_plainly_random(value)):
            return values.hit(plain.raw_offset(start), plain.raw_offset(start + len(value)), value, role, tier)
    if role != VAGUE and (earlier := links.before_name(lead)) is not None:
        value, start, _ = _value_at(lead, earlier)
        if tier := values.judge(value, role):
            return values.hit(start - len(before), start - len(before) + len(value), value, role, tier)
    return None


def _role(lead: str, name: str, following: str) -> str:
    in_path = lead.endswith("/") and not lead.endswith("//") and not following.startswith(("=", " -"))
    in_resource_name = lead.endswith((":", "image: ")) and following.startswith(":") and following[:2] != ": "
    in_type_name = lead.endswith("::") and following.startswith('"')
    in_shared_link = name in _SHARED_LINKS and lead.endswith(("?", "&", ";")) and re.search(_SHARED_LINKS[name], lead)
    is_verdict = name == "PASS" and len(lead.rpartition("\n")[2].split()) > 1  # unlike `ENV PASS v`
    is_verb = (name in ("pass", "Pass") or is_verdict) and following[:1] == " " and following[1:2] not in ("=", ":")
    if is_verb or in_path or in_resource_name or in_type_name or in_shared_link:
        return ""
    if name == "--key" or (name == "key" and lead.endswith(("?", "&")) and not re.search(_LOCAL_LINK, lead)):
        return KEY
    previous = lead[len(lead[:-1].rstrip(_NAME_CHARACTERS)) : -1] if lead.endswith((" ", ".")) else ""
    role = role_of(name, previous)
    return "" if role and _is_chance(lead, name, following) else role


def _is_chance(lead: str, name: str, following: str) -> bool:
    """Long encoded data spells every short word sooner or later."""
    line = lead.rpartition("\n")[2][-50:] + following.partition("\n")[0]
    if len(set(line) & set("~^|`{}<>$@#")) > 3 and set(line).isdisjoint(" \"',./:") and len(line) > 40:  # base85
        return True
    before = lead[-24:] if lead.endswith(("+", "/")) else ""
    run = (before + name)[-40:]
    return (
        len(run) >= 24 and run.replace("+", "").replace("/", "").isalnum() and word_share(run) < 0.4 and is_random(run)
    )


def _is_search_key(name: str, around: bytes) -> bool:
    """Algolia's DocSearch hands these three settings to every visitor."""
    return name == "apiKey" and b"appId" in around and b"indexName" in around


def _is_inside_text(line: str, name: str, following: str) -> bool:
    """In a program's comments, URLs and shell commands, a bare word is no variable."""
    in_string = (line + following[:1]).count('"') % 2 == 1  # a quoted key closes its own string
    return line.startswith(_COMMENTS) or line.endswith(("?", "&")) or name[0] == "-" or in_string


def _starts(lead: str, name: str, role: str, text: str, name_end: int) -> Iterator[tuple[int, bool]]:
    for start, sure in links.after_name(lead, name, text, name_end):
        spaced = text[name_end:start].isspace() and name.isalpha() and not name.isupper()
        if (sure or role != VAGUE) and not (spaced and (role == VAGUE or name.lower().endswith(_PLURALS))):
            yield start, sure and not (spaced and role != PASSWORD)
    if role != VAGUE and (in_prose := links.in_sentence(text, name_end)):
        yield in_prose, role == PASSWORD or name.isupper()


def _value_at(text: str, at: int) -> tuple[str, int, bool]:
    """The value, where it starts once quotes and a scheme such as Bearer are passed, and whether it is quoted."""
    if " " in text[at : at + 9] and (scheme := re.compile(_SCHEME).match(text, at)):
        value, start, quoted = _literal_at(text, scheme.end())
        return value, start, quoted or text[at] in "\"'`"
    return _literal_at(text, at)


def _literal_at(text: str, at: int) -> tuple[str, int, bool]:
    match = re.compile(_VALUE).match(text, at + text.startswith('""', at) * (text[at + 2 : at + 3] != '"'))
    if not match:
        return "", at, False
    if match["quote"]:
        return match["quoted"].removesuffix("\r"), match.start("quoted"), True
    value = match["bare"]
    if len(value) < 6 or any(mark in value[:42] for mark in CUT_MARKS):
        return "", at, False
    value = re.split(_BARE_END, value, maxsplit=1)[0]
    if token := re.match(r"[\w+/=~.-]{20,}(?=[,;&|<)}\]*\\\x80-\xff])", value, re.ASCII):
        value = token[0]
    return value.rstrip(".,;:)]}>\\" if value[:1] not in "<[{(" else ".,;").removesuffix("**"), at, False
