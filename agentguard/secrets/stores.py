"""A value that is piped or passed to a command that stores it, such as `vercel env add` and `gh secret set`."""

import re
from collections.abc import Iterator

from agentguard.secrets import names
from agentguard.secrets.hits import Candidate

_VALUE = rb"""\\? ["']? (?P<value> [^\s"'`\\|]{6,400}+ ) (?<! \) ) \\? ["']?"""
_PIPED = rb"""(?x)
    (?: echo [ ] (?: -n [ ] )? | printf [ ] (?: \S{0,3} %%s \S{0,5} [ ] )? ) %s
    [ ]? \| [^\n|;&]{1,80} \Z
""" % (_VALUE,)
_NAME = rb"""(?x)
    [^\n|;&]{0,100}? (?: --name [ =] | -n [ ] ) \\? ["']? (?P<option> [\w/.:-]{2,100} )
  | (?: --(?: secret | path ) [ ] )* \\? ["']? (?P<first> \w[\w/.:-]{1,100} ) \\? ["']?
"""
_OPTION = rb"(?x) [^\n|;&]{0,200}? (?: --body | --value | [ ]-[bw] | <<< ) [ =]? %s" % _VALUE
_NEXT_WORD = rb"(?x) [ ]+ (?! [-<>] ) %s" % _VALUE
_PLAIN_STORES = (b"env", b"dotenvx", b"config", b"put-parameter")  # these hold harmless settings too
_TAKE_A_SECOND_WORD = (b"env set ", b"env:set ", b"dotenvx set ", b"config set ", b"secrets set ")


def stored(data: bytes, start: int, end: int) -> Iterator[Candidate]:
    """`start` is on the command's verb."""
    verb = data[start:end]
    named = None if verb.startswith(b"-") else re.compile(_NAME).match(data, end)
    name = (named["option"] or named["first"]).decode() if named else ""
    role = names.role_of(name)
    if not role and verb.startswith(_PLAIN_STORES):
        return
    match = re.compile(_PIPED).search(data, max(start - 500, 0), start) or re.compile(_OPTION).match(data, end - 1)
    if not match and named and verb in _TAKE_A_SECOND_WORD:
        match = re.compile(_NEXT_WORD).match(data, named.end())
    if match:
        unnamed_role = names.PASSWORD if b"password" in verb else names.SECRET
        yield Candidate(*match.span("value"), role or unnamed_role, name if role else "")
