"""The password or token before the @ in a URL."""

import re
from collections.abc import Iterator

from agentguard.secrets import looks, stand_ins, values
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS, Candidate, Hit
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
_PLAY_HOSTS = (".local", ".test", ".example", ".invalid", "example.com", "example.org", "docker.internal", "localhost")


def find(data: bytes, at: int) -> Iterator[Hit | Candidate]:
    """`at` is on the `://`."""
    if match := re.compile(_TOKEN_AS_USER).match(data, at):
        yield Candidate(*match.span("token"), KEY)
    elif match := re.compile(_USER_INFO).match(data, at):
        user, password, host = (part.decode("latin-1") for part in match.groups())
        plain = re.sub(r"%([2-7][0-9A-F])", lambda escape: chr(int(escape[1], 16)), password)
        is_dummy = password == user or (plain != password and stand_ins.dummy_share(plain) >= 0.5)
        tier = HARMLESS if is_dummy else max(values.judge(form, PASSWORD) for form in (password, plain))
        is_play = "." not in host or host.startswith(("127.", "0.")) or host.endswith(_PLAY_HOSTS)
        if tier == DOUBTFUL and not (looks.is_random(password) or is_play or password.endswith("1234")):
            tier = CONFIDENT
        if tier:
            hit = values.hit(*match.span("password"), password, PASSWORD, tier)
            yield hit._replace(kind="url-password", name="password in a URL")
