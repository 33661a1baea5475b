from pathlib import Path
from random import Random

import pytest

from agentguard.secrets.formats import FORMATS
from agentguard.secrets.scanner import scan
from tests.secrets.corpus import draw

_, *LINES = Path(__file__).with_name("format_samples.txt").read_text(encoding="utf-8").splitlines()
SAMPLES = dict(line.split() for line in LINES)


def test_every_kind_has_a_sample():
    assert SAMPLES.keys() == {form.kind for form in FORMATS}


def test_each_sample_blocks_as_its_own_kind_with_no_name_beside_it():
    """A short value can look like words by chance, so one draw in ten may be missed."""
    rng, missed = Random(4), {}
    for kind, layout in SAMPLES.items():
        found = [scan(f"\nuse {draw(rng, layout)} there".encode()) for _ in range(10)]
        right = sum([(it.kind, it.line, it.confident) for it in secrets] == [(kind, 2, True)] for secrets in found)
        if right < 9:
            missed[kind] = right
    assert missed == {}


@pytest.mark.parametrize("filler", ["x", "0", "your_key_here_"])
def test_no_placeholder_in_a_sample_layout_is_reported(filler):
    class Filling(Random):
        def choices(self, _letters, k):
            return (filler * k)[:k]

        def randbytes(self, count):
            return bytes(count)

    assert [kind for kind, layout in SAMPLES.items() if scan(f"use {draw(Filling(), layout)}".encode())] == []


@pytest.mark.parametrize(
    ("layout", "blocks"),
    [
        ("sb_secret_live_example_{h32}", False),
        ("sb_secret_live_{h32}", True),
        ("TOKEN = '{a40}.super-secret-token'", False),
        ("TOKEN = 'secret-token-{a40}'", True),
    ],
)
def test_a_value_that_calls_itself_a_sample_only_warns(layout, blocks):
    assert [secret.confident for secret in scan(draw(Random(1), layout).encode())] == [blocks]
