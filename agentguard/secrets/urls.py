"""The password or token before the @ in a URL, and the key in a hosted MCP server's path."""

import re
from collections.abc import Iterator

from agentguard.secrets.hits import Candidate
from agentguard.secrets.names import KEY, PASSWORD

_USER_INFO = rb"""(?x)
    ://(?P<user> [^\s:/"'`<>]{0,100} )
    :(?! \d{1,5}[/?,] )                     # not a port
    (?P<password> [^\s"'`\\]{1,300}? )
    @(?P<host> [\w.%\[\]${}-]{1,200}+ )
    (?! [^\s"'`/,\\]{0,40}@ )               # the last @ ends the password
"""
_TOKEN_AS_USER = rb"""(?x)
    ://(?P<token> [\w-]{20,200} )
    (?: : | :x-oauth-basic )?
    @(?: git | bitbucket | dev\.azure )
"""

_ADDRESS = rb"""(?x) :// (?P<host> [\w.:-]{4,200}+ ) (?P<path> / [\w./=~%:-]{20,400}+ )"""
_SEGMENT = rb"(?<=/) [\w=-]{20,} (?=/|\Z)"
_SERVER = rb"""(?x)
    :// (?: [\w.-]* \. )? mcp \.                    # the host serves nothing else
  | .* / (?: mcp | sse ) /? \Z                      # the path ends as a transport's does
  | .* / mcp / (?: \w{1,8} / )? [\w=-]{20,} (?: /messages? | /stream )? /? \Z
"""
_CODE_HOSTS = (b"github", b"gitlab", b"gitee", b"bitbucket", b"huggingface.co", b"localhost", b"127.0.0.1")


def server_path(data: bytes, at: int, _end: int) -> Iterator[Candidate]:
    """`at` is on "mcp" or "sse", which may be part of a server's address."""
    start = data.rfind(b"://", max(at - 400, 0), at + 1)
    address = re.compile(_ADDRESS).match(data, start) if start >= 0 else None
    if not address or address.end() < at or any(host in address["host"] for host in _CODE_HOSTS):
        return
    if re.match(_SERVER, address[0]):
        for segment in re.compile(_SEGMENT, re.VERBOSE).finditer(data, *address.span("path")):
            yield Candidate(*segment.span(), KEY, kind="url-key", title="key in a server's URL")


def find(data: bytes, at: int) -> Iterator[Candidate]:
    """`at` is on the `://`."""
    if match := re.compile(_TOKEN_AS_USER).match(data, at):
        yield Candidate(*match.span("token"), KEY)
    elif match := re.compile(_USER_INFO).match(data, at):
        yield Candidate(*match.span("password"), PASSWORD, kind="url-password", title="password in a URL")
