import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.base.errors import UnreadableError
from agentguard.parse.json_file import read_json
from agentguard.parse.text import Text

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


def read(source):
    return read_json(Text("a.json", source if isinstance(source, bytes) else source.encode()))


def plain(node):
    if node.is_mapping:
        return {key: plain(value) for key, value in node.fields.items()}
    return [plain(item) for item in node.items] if node.is_list else node.value


@given(VALUES, st.sampled_from([None, 2]), st.booleans())
def test_any_document_reads_as_json_reads_it(value, indent, ascii_only):
    assert plain(read(json.dumps(value, indent=indent, ensure_ascii=ascii_only))) == value


def test_values_know_their_line_whatever_the_bom_and_line_ends():
    root = read('\ufeff{\r\n"a":\r\n [1.10,\r\n "x"],\r\n"b": 1, "b": 2}')
    assert [node.at.line for node in (root, root["a"], *root["a"].items, root["b"])] == [1, 2, 3, 4, 5]
    assert (root["a"].items[0].text, root["b"].value) == ("1.10", 2)


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("", 1, "empty"),
        ('{\n"hunter2": 1,\n}', 2, "comma comes before"),
        ('[\n"hunter2",\n]', 2, "comma comes before"),
        ("{\n// hunter2\n}", 2, "comment"),
        ('{\n"a": hunter2}', 2, "not in double quotes"),
        ('{\n"a": 1\n"hunter2": 2}', 3, "comma or a closing bracket"),
        ('{\n"a": "C:\\hunter2"}', 2, "backslash"),
        ('{\n"a": 1\n\n', 2, "ends before"),
        ("{}\n{}", 2, "text follows"),
        ("[\nNaN]", 2, "NaN"),
        (b'[\n"\xff"]', 2, "UTF-8"),
        pytest.param("[" * 200 + "]" * 200, 1, "nested deeper", id="deep"),
        pytest.param("[" * 200_000 + "]" * 200_000, 1, "nested deeper", id="deeper than the stack"),
    ],
)
def test_a_refusal_has_the_line_and_never_quotes_the_file(source, line, cause):
    with pytest.raises(UnreadableError) as refusal:
        read(source)
    assert refusal.value.at.line == line
    assert cause in refusal.value.cause
    assert "hunter2" not in refusal.value.cause


def test_a_very_long_number_is_valid():
    assert read("9" * 5000).kind == "a number"


def test_comments_and_trailing_commas_are_read_where_a_dialect_has_them():
    source = '{\n  /* a\n  b */ "url": "http://x/*y*/", // c\n  "list": [1, ],\n}'
    root = read_json(Text("a.json", source.encode()), comments=True, trailing_commas=True)
    assert (root["url"].value, root["url"].at.line, root["list"].at.line) == ("http://x/*y*/", 3, 4)
    assert source[slice(*root["list"].span)] == "[1, ]"
    with pytest.raises(UnreadableError, match="comma"):
        read_json(Text("a.json", source.encode()), comments=True)
    with pytest.raises(UnreadableError):
        read_json(Text("a.json", b"[,]"), trailing_commas=True)
