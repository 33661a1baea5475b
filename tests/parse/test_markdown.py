import pytest

from agentguard.parse.markdown import fenced
from agentguard.parse.outline import HEADING, outline


@pytest.mark.parametrize(
    ("source", "code", "headings"),
    [
        ("```\n# a\n```\n# b", {1, 2, 3}, ["b"]),
        ("```markdown\n```sh\nls\n```\n# a\n```\n# b", {1, 2, 3, 4, 5, 6}, ["b"]),
        ("```text\n```sh\n```\n# b", {1, 2, 3}, ["b"]),
        ("~~~\n```\n# a\n~~~\n# b", {1, 2, 3, 4}, ["b"]),
        ("<!--\n```\n# a\n-->\n# b", set(), ["b"]),
        ("```\n<!--\n```\n# b\n-->", {1, 2, 3}, ["b"]),
    ],
    ids=["plain", "nested", "not nested", "another mark", "a fence in a comment", "a comment in a fence"],
)
def test_every_reader_sees_the_same_code(source, code, headings):
    lines = source.split("\n")
    assert fenced(lines) == code
    assert [line.text for line in outline(lines) if line.kind == HEADING] == headings
