"""Arbitrary YAML values, for property tests."""

from hypothesis import strategies as st

SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.dates(),
    st.binary(max_size=4),
    st.text(max_size=12),
    st.sampled_from(["", " ", "*", "[", "!", "\\", "data/[", "/x", "${X}", "1 1 1 1 1", "\ud800", "progress", "http"]),
)
KEYS = st.sampled_from(["name", "type", "cron", "env_vars", "widgets", "value", "x y"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=6
)
