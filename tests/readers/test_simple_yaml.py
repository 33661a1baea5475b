import random

import pytest
import yaml

from agentguard.model import Location
from agentguard.readers.simple_yaml import parse_simple
from agentguard.readers.yaml_file import parse_yaml

START = Location("SKILL.md", 2)
LEADS = ["name: ", "a-b: ", "on: ", "k:", "k:  ", "  k: ", "   k: ", "- ", "  - ", "  ", "   ", "", "# "]
WORDS = ["word", "é", "技能", "true", "No", "null", "1.2.3", "1.5", "²", "'a b'", '"a: b"', "|", ">", ">-", "|-"]
MARKS = [*" :#'\"\\[]{},&*!%@`-?~=\t\x85\xa0\u2028", ": ", " #", "---", "..."]


def described(node):
    if node.is_mapping:
        return node.at, {key: described(value) for key, value in node.fields.items()}
    return node.at, [described(item) for item in node.items] if node.is_list else (node.value, node.text)


def test_whatever_the_shortcut_accepts_pyyaml_reads_the_same_way():
    chance, accepted = random.Random(0), 0
    for _ in range(60_000):
        leads = ["name: ", *chance.choices(LEADS, k=chance.randrange(4))]
        values = (chance.choices(WORDS * 4 + MARKS, k=chance.choice([0, 1, 1, 1, 2, 3])) for _ in leads)
        source = "".join(lead + "".join(value) + "\n" for lead, value in zip(leads, values, strict=True))
        if root := parse_simple(source, START):
            accepted += 1
            assert described(root) == described(parse_yaml(source, START).root), source
    assert accepted > 5000


@pytest.mark.parametrize(
    "source",
    [
        "name: pdf\ndescription: Reads PDFs (and forms), at https://example.com/a#b.\nuser-invocable: false\n",
        "description: >\n  Two lines: one\n  paragraph.\n\nallowed-tools:\n  - Read\n  - Bash(git add *)\n",
        "argument-hint: \"[a] [b]\"\nmetadata:\n  version: '1.0'\n  author: Ana\n",
    ],
)
def test_ordinary_frontmatter_takes_the_shortcut(source):
    assert list(parse_simple(source, START).fields) == list(yaml.safe_load(source))
