import random

import pytest
import yaml

from agentguard.base.model import Location
from agentguard.parse.simple_yaml import parse_simple
from agentguard.parse.yaml_file import parse_with_pyyaml
from tests.support import PROJECT

START = Location("SKILL.md", 2)
LEADS = [
    "name: ",
    "a-b: ",
    "on: ",
    "k:",
    "k:  ",
    "  k: ",
    "   k: ",
    "- ",
    "  - ",
    "  ",
    "   ",
    "",
    "# ",
    "- k: ",
    "    k: ",
]
LEADS += ["  - k: ", "    - ", "  j: ", "  # ", "-   k: ", "-", "j: ", "    "]
WORDS = ["word", "é", "技能", "true", "No", "null", "1.2.3", "1.5", "²", "'a b'", '"a: b"', "|", ">", ">-", "|-"]
WORDS += [
    "0",
    "12",
    "010",
    "4g",
    "0b",
    "/a",
    "./b",
    "<a>",
    "<<",
    ".env",
    ".Inf",
    ".nan",
    ".5",
    "~/c",
    "${A}",
    "(x)",
    "{}",
    " # note",
    "' #'",
]
MARKS = [*" :#'\"\\[]{},&*!%@`-?~=\t\x85\xa0\u2028", ": ", " #", "---", "..."]
JOINTS = [", ", ",", " , ", ""]


def described(node):
    if node.is_mapping:
        return node.at, {key: described(value) for key, value in node.fields.items()}
    return node.at, [described(item) for item in node.items] if node.is_list else (node.value, node.text)


def test_whatever_the_shortcut_accepts_pyyaml_reads_the_same_way():
    chance, accepted = random.Random(0), 0
    for _ in range(60_000):
        leads = ["name: ", *chance.choices(LEADS, k=chance.randrange(6))]
        values = (chance.choices(WORDS * 4 + MARKS, k=chance.choice([0, 0, 1, 1, 1, 1, 2, 3])) for _ in leads)
        forms = (chance.choice(["".join(value)] * 4 + [f"[{chance.choice(JOINTS).join(value)}]"]) for value in values)
        source = "".join(lead + form + "\n" for lead, form in zip(leads, forms, strict=True))
        source = source.removesuffix(chance.choice(["", "", "\n"]))
        if root := parse_simple(source, START):
            accepted += 1
            assert described(root) == described(parse_with_pyyaml(source, START).root), source
    assert accepted > 5000


def test_the_shortcut_and_pyyaml_agree_on_a_rearranged_manifest():
    chance, accepted = random.Random(0), 0
    lines = (PROJECT / "examples/scout/template.yaml").read_text(encoding="utf-8").splitlines()
    for _ in range(1500):
        first = chance.randrange(len(lines))
        kept = [line for line in lines[first : first + 14] if chance.random() < 0.9]
        source = "top:\n" + "".join(
            chance.choice([line] * 20 + [f"  {line}", line[2:], line[1:]]) + "\n" for line in kept
        )
        if root := parse_simple(source, START):
            accepted += 1
            assert described(root) == described(parse_with_pyyaml(source, START).root), source
    assert accepted > 200


@pytest.mark.parametrize(
    "source",
    [
        "name: pdf\ndescription: Reads PDFs (and forms), at https://example.com/a#b.\nuser-invocable: false\n",
        "description: >\n  Two lines: one\n  paragraph.\n\nallowed-tools:\n  - Read\n  - Bash(git add *)\n",
        "argument-hint: \"[a] [b]\"\nmetadata:\n  version: '1.0'\n  author: Ana\n",
        "argument-hint: [folder]\nallowed-tools: [Read, 'Grep', Bash(git add:*)]\npaths: []\n",
        "# Scout\nresources:\n  cpu: 2  # cores\n  memory: 4g\nschedules:\n- name: a\n  tags:\n    - b\nempty:",
    ],
)
def test_ordinary_yaml_takes_the_shortcut(source):
    assert list(parse_simple(source, START).fields) == list(yaml.safe_load(source))
