import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.base.errors import UnreadableError
from agentguard.parse.text import Text
from agentguard.parse.toml_file import read_toml

DOCUMENT = '''\
# a = 1
title = """
[not.a.table]
"quoted""""
when = 2026-01-02 03:04:05

[servers."a.b"]
args = [
  "x", # ]
  { deep = 'y' },
]
env.PORT = 1_000

[[hooks.Stop]]
[[hooks.Stop.hooks]]
command = "first"
[[hooks.Stop]]
[[hooks.Stop.hooks]]
command = "second"
'''


def read(source):
    return read_toml(Text("config.toml", source.encode()))


def test_each_value_knows_its_line():
    root = read(DOCUMENT)
    server, groups = root["servers"]["a.b"], root["hooks"]["Stop"].items
    assert [root[key].at.line for key in ("title", "when", "servers")] == [2, 5, 7]
    assert [item.at.line for item in server["args"].items] == [9, 10]
    assert [(group.at.line, group["hooks"].items[0]["command"].at.line) for group in groups] == [(14, 16), (17, 19)]


def test_a_scalar_and_its_key_can_be_found_in_the_text():
    port = read(DOCUMENT)["servers"]["a.b"]["env"]["PORT"]
    assert (port.value, DOCUMENT[slice(*port.span)], DOCUMENT[slice(*port.key_span)]) == (1000, "1_000", "PORT")


def test_toml_1_1_is_read():
    assert read('env = {\n  A = "\\e",\n}\n')["env"]["A"].at.line == 2


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("a = 1\na = 2\n", 2, "a key is set twice"),
        ("[a]\n[a]\n", 2, "a table is declared twice"),
        ("a = 1\nmodel = large\n", 2, "text without quotes"),
        ('path = "C:\\dir"\n', 1, "backslash"),
        ("a = [1,\n\n", 1, "missing"),
        ("a = 1\n<<<<<<< HEAD\n", 2, "merge-conflict"),
        ("a = " + "[" * 5000, 1, "nested deeper"),
        (".".join("a" * 200) + " = 1", 1, "nested deeper"),
        ("a = " + "1" * 5000, 1, "too many digits"),
    ],
    ids=range(9),
)
def test_an_error_has_a_line_and_a_cause(source, line, cause):
    with pytest.raises(UnreadableError) as caught:
        read(source)
    assert caught.value.at.line == line
    assert cause in caught.value.cause


@given(st.integers(0, len(DOCUMENT)), st.integers(0, 3), st.text("\"'[]{}=,.#\\ \na1", max_size=3))
def test_a_damaged_document_is_read_or_refused(start, length, inserted):
    source = DOCUMENT[:start] + inserted + DOCUMENT[start + length :]
    try:
        at = read(source).at
    except UnreadableError as error:
        at = error.at
    assert 1 <= at.line <= source.count("\n") + 1
