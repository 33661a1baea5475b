import pytest

from agentguard import edits
from agentguard.base.model import Former, Location
from agentguard.edits.cache import Cache, Kind

KIND = Kind("places", [edits], [Location])


def test_values_come_back_in_order_under_their_own_subject(tmp_path):
    Cache(str(tmp_path), KIND, "one").add("first", [Location("a.py", 3)])
    (entry,) = Cache(str(tmp_path), KIND, "one").entries()
    assert (entry.load(), entry.load()) == ("first", [Location("a.py", 3)])
    assert not list(Cache(str(tmp_path), KIND, "other").entries())


def test_a_class_that_the_kind_does_not_name_is_neither_written_nor_made(tmp_path):
    cache = Cache(str(tmp_path), KIND, "")
    cache.add(Former("old"))
    assert not list(cache.entries())
    Cache(str(tmp_path), KIND._replace(classes=[Former]), "").add(Former("old"))
    with pytest.raises(KeyError):
        next(cache.entries()).load()
