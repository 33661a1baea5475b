"""Add and remove one value in valid JSON text, and leave every other character as it is."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

Step = str | int  # a key or an index


class _Member(NamedTuple):
    step: Step
    start: int  # of the key, or of the value in an array
    value_start: int
    end: int


def appended(text: str, path: Sequence[Step], value: object, key: str = "") -> str:
    """With `value` as the last member of the array at `path`, or under `key` in the object there."""
    opening = _offset(text, path)
    members, closing = _members(text, opening)
    indented = re.search(r"\n([ \t]+)\S", text)
    unit, line_end = indented[1] if indented else "  ", "\r\n" if "\r\n" in text else "\n"
    label = f"{json.dumps(key)}: " if key else ""
    outer = line_end + re.split(r"[^ \t]", text[text.rfind("\n", 0, opening) + 1 :], maxsplit=1)[0]
    gap = text[opening + 1 : members[0].start] if members else outer + unit
    if "\n" in gap:
        gap = line_end + gap.rpartition("\n")[2]
        written = gap + label + json.dumps(value, indent=unit).replace("\n", gap)
    else:
        written = " " + label + json.dumps(value)
    if members:
        return f"{text[: members[-1].end]},{written}{text[members[-1].end :]}"
    return text[: opening + 1] + written + outer + text[closing:]


def removed(text: str, path: Sequence[Step]) -> str:
    """Without the member at `path`, and its comma."""
    opening = _offset(text, path[:-1])
    members, closing = _members(text, opening)
    index = _index(members, path[-1])
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    if index == 0:
        return text[: members[0].start] + text[members[1].start :]
    return text[: members[index - 1].end] + text[members[index].end :]


def _offset(text: str, path: Sequence[Step]) -> int:
    offset = _after(text, 0)
    for step in path:
        members = _members(text, offset)[0]
        offset = members[_index(members, step)].value_start
    return offset


def _index(members: list[_Member], step: Step) -> int:
    """Of two equal keys, the later is the one that counts."""
    return max(index for index, member in enumerate(members) if member.step == step)


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object or array that opens here, and the offset of its closing bracket."""
    decode = json.JSONDecoder(parse_int=str).raw_decode
    members: list[_Member] = []
    start = _after(text, opening + 1)
    while text[start] not in "]}":
        step, key_end = decode(text, start) if text[opening] == "{" else (len(members), start)
        value_start = _after(text, key_end)
        end = decode(text, value_start)[1]
        members.append(_Member(step, start, value_start, end))
        start = _after(text, end)
    return members, start


def _after(text: str, offset: int) -> int:
    """The offset of the next character that is neither white space nor a separator."""
    while text[offset] in " \t\r\n,:":
        offset += 1
    return offset
