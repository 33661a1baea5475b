import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentguard.base import limits
from agentguard.base.errors import UnreadableError
from agentguard.parse.nodes import shown
from agentguard.parse.text import Text
from agentguard.parse.yaml_file import read_yaml
from tests.yaml_values import VALUES


def read(source):
    return read_yaml(Text("a.yaml", source.encode() if isinstance(source, str) else source))


def plain(node):
    if node.is_mapping:
        return {key: plain(child) for key, child in node.fields.items()}
    return [plain(item) for item in node.items] if node.is_list else node.value


@given(VALUES, st.booleans())
def test_values_are_those_of_pyyaml(value, flow):
    source = yaml.safe_dump(value, default_flow_style=flow)
    assert repr(plain(read(source).root)) == repr(yaml.safe_load(source))


@given(st.lists(st.sampled_from([*"[]{}:,-?&*!|>'\"#%@\\\t\n a1", ": ", "- ", "<<", "---\n", "!!int ", "\0"])))
def test_any_text_loads_or_is_refused_at_a_real_line(pieces):
    source, line = "".join(pieces), 1
    try:
        read(source)
    except UnreadableError as error:
        line = error.at.line
    assert 1 <= line <= source.count("\n") + 1


@pytest.mark.parametrize("source", ["a: 1\nb:\n  - x\n  - y: 1.10\n", "\ufeffa: 1\r\nb:\r\n  - x\r\n  - y: 1.10"])
def test_nodes_know_their_line_and_spelling(source):
    root = read(source).root
    number = root["b"].items[1]["y"]
    assert (root["b"].at.line, number.at.line, number.value, number.text) == (2, 4, 1.1, "1.10")


def test_a_line_separator_in_a_value_does_not_shift_later_lines():
    assert read('a: "x\u2028y\x85z"\nb: 1\n').root["b"].at.line == 2


def test_what_is_absent_lies_at_the_nearest_line():
    absent = read("a: 1\nb: text\n").root["b"]["c"]["d"]
    assert (absent.present, absent.at.line, absent.is_blank) == (False, 2, True)


def test_aliases_and_merges_are_followed_and_noted():
    document = read("one: &one {a: 1, b: 1}\ntwo: &two {b: 2, c: 2}\nboth:\n  <<: [*one, *two]\n  a: 3\n")
    assert plain(document.root["both"]) == {"a": 3, "b": 1, "c": 2}
    assert ([at.line for at in document.aliases], document.duplicates) == ([4, 4], [])


def test_the_later_of_two_keys_wins_and_is_noted():
    document = read("a:\n  b: 1\n  b: 2\n")
    assert (document.root["a"]["b"].value, [(key, at.line) for key, at in document.duplicates]) == (2, [("b", 3)])


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
REFUSED = {
    "colon": ("a: 1\nb: one: two\n", 2, "without quotes"),
    "tab": ("a:\n\tb: 1\n", 2, "tab"),
    "fence": ("```yaml\na: 1\n```\n", 1, "code fence"),
    "no-break space": ("a: 1\nb:\xa02\nc: 3\n", 3, "no-break space"),
    "open quote": ('a: 1\nb: "open\nc: 2\n', 2, "quote is never closed"),
    "open bracket": ("a: 1\nb: [x,\n", 2, "bracket is never closed"),
    "two documents": ("a: 1\n---\nb: 2\n", 2, "second document"),
    "bad bytes": (b"a: 1\nb: caf\xe9\n", 2, "UTF-8"),
    "control character": ("a: 1\nb: \x07\n", 2, "control character"),
    "code": ("a: !!python/object/apply:os.getcwd []\n", 1, "tag"),
    "no such date": ("a: 1\nb: 2026-13-45\n", 2, "quote it"),
    "placeholder": ("a: {{name}}\n", 1, "needs quotes"),
    "loop": ("a: &a [*a]\n", 1, "no finished anchor"),
    "deep": ("a: " + "[" * 5000, 1, "nested deeper"),
    "bomb": (BOMB, 15, "expands past"),
    "long text, many aliases": (f"a: &a {'x' * 50_000}\nb: [{'*a,' * 300}]\n", 2, "expands past"),
    "long number": (f"a: {'1:' * 5000}1\n", 1, "quote it"),
    "large": ("#" * (limits.YAML_BYTES + 1), 1, "larger than"),
}


@pytest.mark.parametrize(("source", "line", "cause"), REFUSED.values(), ids=REFUSED)
def test_bad_input_is_refused_with_its_line_and_cause(source, line, cause):
    with pytest.raises(UnreadableError) as refusal:
        read(source)
    assert refusal.value.at.line == line
    assert cause in refusal.value.cause


@pytest.mark.parametrize("source", ["a: *private", "a: !private x", "a: private: x", 'a: "private\\q"'])
def test_a_refusal_never_quotes_the_file(source):
    with pytest.raises(UnreadableError) as refusal:
        read(source)
    assert "private" not in refusal.value.cause


def test_shown_text_is_never_cut_inside_a_word():
    assert shown("a  b\nc") == "`a b c`"
    assert shown("key " + "x" * 100) == "`key...`"
