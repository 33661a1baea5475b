"""The password or token before the @ in a URL."""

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


def find(data: bytes, at: int) -> Iterator[Candidate]:
    """`at` is on the `://`."""
    if match := re.compile(_TOKEN_AS_USER).match(data, at):
        yield Candidate(*match.span("token"), KEY)
    elif match := re.compile(_USER_INFO).match(data, at):
        yield Candidate(*match.span("password"), PASSWORD, kind="url-password", title="password in a URL")
