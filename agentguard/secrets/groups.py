"""Credentials in a mapping, list or section that a plural names, such as `api_keys`."""

import re
from collections.abc import Iterator

from agentguard.secrets import looks
from agentguard.secrets.evidence import of_name
from agentguard.secrets.evidence.weighing import name_points
from agentguard.secrets.hits import Candidate
from agentguard.secrets.names import PASSWORD, role_of

_LONGEST_NAME, _LONGEST_GROUP = 80, 2000
_NAME = r"(?<![\w-])[\w-]+\Z"
# Each body ends where a nested group starts, since those members are about something else.
_BRACKETS = r"""(?x)
    ["']? (?: :[ ]? [\w\[\]<>, ]{1,40}? )?      # a type
    [ ]? [:=]>? [ ]?
    [{\[] (?P<body> [^{}\[\]()]* )
"""
_INDENTED = r"""(?x)
    : [ \t]* \r?\n
    (?P<body> (?P<indent> [ ]{%d,} ) \S.* (?: \n (?P=indent) \S.* )* )
"""
_SECTION = r"\]\r?\n(?P<body>(?:[^\[\n].*\n?)*)"
_QUOTED_MEMBER = r"""(?x)
    (?: \A | , ) \s*
    (?: ["']? (?P<label> [\w.@-]+ ) ["']? [ ]? [:=]>? [ ]? )?
    ["'] (?P<value> [^\s"']+ ) ["']
"""
_MEMBER_LINE = r"""(?mx)
    ^ [ ]* (?: -[ ] | (?P<label> [\w.@-]+ ) [ ]*[:=][ ]* )
    ["']? (?P<value> [^\s"']+ ) ["']?
    (?: [ ]+ \#.* )? \r?$
"""


def find(data: bytes, name_end: int) -> Iterator[Candidate]:
    line = data[max(name_end - _LONGEST_NAME, 0) : name_end].decode("latin-1").rpartition("\n")[2]
    name = re.search(_NAME, line)
    if not name or name[0].lower() == "tokens" or name_points(name[0]) < of_name.CERTAIN:  # coins are tokens too
        return
    role = role_of(name[0])
    following = data[name_end : name_end + _LONGEST_GROUP].decode("latin-1")
    for label, start, value in _members(line[: name.start()], following):
        is_chosen = role == PASSWORD and label and not value.isalpha()  # a plain list names the passwords to refuse
        if (is_chosen or looks.is_plainly_random(value)) and of_name.may_label_a_secret(label):
            yield Candidate(name_end + start, name_end + start + len(value), role, name[0])


def _members(lead: str, text: str) -> Iterator[tuple[str, int, str]]:
    """The label of each member, where its value starts, and the value."""
    lead = lead.removeprefix("\xef\xbb\xbf")
    lines = _SECTION if lead.startswith("[") else _INDENTED % (len(lead) + 1)
    for layout, member_pattern in ((_BRACKETS, _QUOTED_MEMBER), (lines, _MEMBER_LINE)):
        if group := re.match(layout, text):
            for member in re.finditer(member_pattern, group["body"]):
                if group.start("body") + member.end("value") < _LONGEST_GROUP:
                    yield member["label"] or "", group.start("body") + member.start("value"), member["value"]
