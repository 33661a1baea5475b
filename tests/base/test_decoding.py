import pytest

from agentguard.base.decoding import decode, decode_for_editing, encode_like, encoding_of
from agentguard.parse.text import Text

TEXT = "café 日本\r\nend"


@pytest.mark.parametrize(
    ("codec", "name"),
    [("utf-8", "UTF-8"), ("utf-8-sig", "UTF-8"), ("utf-16", "UTF-16"), ("utf-16-le", "UTF-16"), ("utf-32", "UTF-32")],
)
def test_a_file_is_read_and_saved_in_its_own_encoding(codec, name):
    raw = TEXT.encode(codec)
    assert (decode(raw), encoding_of(raw)) == (TEXT, name)
    assert encode_like(raw, TEXT + "!") == (TEXT + "!").encode(codec)


def test_stray_bytes_survive_an_edit():
    raw = b"caf\xe9\n"
    assert encode_like(raw, decode_for_editing(raw) + "x") == raw + b"x"


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_the_first_line_that_does_not_decode_is_known(start):
    assert Text("a.md", start + b"a\n\n\xe9\nb\n").bad_line == 3


def test_a_cut_off_wide_file_names_its_last_line():
    assert Text("a.md", "上\nb\nc".encode("utf-16")[:-1]).bad_line == 3
