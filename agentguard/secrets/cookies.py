"""The cookies that keep somebody signed in: in a header or a setting, a saved browser login, and curl's jar."""

import re
import time
from collections.abc import Iterator

from agentguard.secrets.hits import Candidate
from agentguard.secrets.names import KEY

_VALUE = rb"[\w%.:|+/=~*!$-]{16,4000}+"
_HEADER = rb"""(?x)
    (?: s | S | [-_](?i: string | str | header | value ) )?
    \\? ["']? (?: [ ]? [:=,]>? \s{0,20} | [ ] )? [\[{]? \s{0,20} \\? ["']?
    (?P<cookies> [^\n]{16,8000} )
"""
_PAIR = rb"""(?x)
    (?: \A | [;,] [ ]? \\? ["']? )
    (?P<name> [\w.-]{1,80}+ ) (?: = \\? "? | \\? ["'] : [ ]? \\? ["'] ) (?P<value> %s )
""" % (_VALUE,)
_JAR_LINE = rb"""(?x)
    [^\t\n]{0,200} \t (?: TRUE | FALSE ) \t (?P<expires> \d{1,18} ) \t (?P<name> [^\t\n]{1,80} ) \t "? (?P<value> %s )
""" % (_VALUE,)
_SESSION = r"""(?ix)
    sess | auth | token | jwt | login | logged_in | remember | aspnetcore\.(?:cookies|identity)
    | (?: \A | [._-] | \dp | [hs] | api ) sid (?: ts | cc )? \Z
    | \A (?: li_at | li_rm | xs | z_c0 | bduss | sub | substack\.lli ) \Z
"""
# Sites give these to every visitor, against forgery or for counting.
_ANONYMOUS = (
    r"(?i)[cx]srf|antiforgery|verification|consent|\A(?:_(?:hj|uet|ga|cl|pk|dd|_cf|_stripe)|ai_|ajs_|intercom-)"
)
_RECORD_REACH = 5000


def cookie_header(data: bytes, start: int, end: int) -> Iterator[Candidate]:
    """`Cookie: a=1; b=2`, `SITE_COOKIE="a=1"`, `cookies={"a": "1"}`, or a variable that holds one bare value."""
    header = re.compile(_HEADER).match(data, end)
    if not header:
        return
    offset, cookies = header.start("cookies"), header["cookies"]
    for pair in re.finditer(_PAIR, cookies) if re.match(rb"""[\w.-]{1,80}(?:=[^=]|\\?["']:)""", cookies) else ():
        if _signs_in(pair["name"]):
            yield _cookie(offset + pair.start("value"), offset + pair.end("value"))
    is_variable = data.endswith(b"_C", 0, start) and offset > end
    if is_variable and (bare := re.match(rb"[\w%.:+/-]{32,}+=*+(?![\w(])", cookies)):
        yield _cookie(offset, offset + bare.end())


def cookie_record(data: bytes, start: int, _end: int) -> Iterator[Candidate]:
    """One cookie as Playwright, Puppeteer and browser extensions save it. `start` is on its `httpOnly`."""
    opening = data.rfind(b"{", max(start - _RECORD_REACH, 0), start)
    closing = data.find(b"}", start, start + _RECORD_REACH)
    if min(opening, closing) < 0:
        return

    def member(pattern: bytes) -> re.Match[bytes] | None:
        return re.compile(pattern).search(data, opening, closing)

    name, value = member(rb'"name": ?"([^"]+)"'), member(rb'"value": ?"(?:\\")?(%s)' % _VALUE)
    expiry = member(rb'"expir\w+": ?(\d{1,18})')
    if name and value and _signs_in(name[1]) and not (expiry and _is_past(expiry[1])):
        yield _cookie(*value.span(1))


def cookie_jar(data: bytes, _start: int, end: int) -> Iterator[Candidate]:
    """A line of a Netscape cookie file, which curl, wget and yt-dlp write."""
    line = re.compile(_JAR_LINE).match(data, end)
    if line and _signs_in(line["name"]) and not _is_past(line["expires"]):
        yield _cookie(*line.span("value"))


def _signs_in(name: bytes) -> bool:
    text = name.decode("latin-1")
    return bool(re.search(_SESSION, text)) and not re.search(_ANONYMOUS, text)


def _is_past(seconds: bytes) -> bool:
    return 0 < int(seconds) < time.time()  # zero means until the browser closes


def _cookie(start: int, end: int) -> Candidate:
    return Candidate(start, end, KEY, kind="session-cookie", title="session cookie")
