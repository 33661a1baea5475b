import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import hostile

FOUND_BY_FUZZING = [("command", b">>((")]
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
PAST_A_LIMIT = {
    "alias bomb": ("template.yaml", BOMB, "limit of 100,000"),
    "deep YAML": ("dashboard.yaml", "a: " + "[" * 100_000, "limit of 100 levels"),
    "deep JSON": (".claude/settings.json", "[" * 100_000 + "]" * 100_000, "limit of 100 levels"),
    "long instructions": ("CLAUDE.md", "a " * 20_000_000, "limit of 8 MB"),
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
from agentguard.cli import main
sys.exit(main(["check"]))
"""
capped = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux enforces both caps")


@pytest.mark.parametrize("kind", hostile.KINDS)
@given(data=st.data())
def test_no_damage_crashes_a_rule(kind, data):
    sample = hostile.sample(kind)
    start, end = sorted(data.draw(st.lists(st.integers(0, len(sample)), min_size=2, max_size=2)))
    patch = data.draw(st.binary(max_size=8) | st.text("-:#[]{}\"'`$\\*!&<>|\n\t 1a", max_size=8).map(str.encode))
    assert hostile.crashes(kind, sample[:start] + patch + sample[end:]) == []


@pytest.mark.parametrize(("kind", "content"), FOUND_BY_FUZZING)
def test_what_the_fuzzer_found(kind, content):
    assert hostile.crashes(kind, content) == []


@capped
@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_gets_a_finding_that_names_it(agent, case):
    path, content, limit = PAST_A_LIMIT[case]
    run = agent.write({path: content}).run("python", "-c", CAPPED)
    assert (run.code, run.err) == (1, "")
    assert [line for line in run.out.splitlines() if line.startswith(path) and limit in line]
    assert "crashed" not in run.out


@capped
def test_a_file_too_large_to_scan_is_named_once(repo):
    with (repo.path / "video.bin").open("wb") as file:
        file.truncate(101 * 2**20)
    run = repo.run("python", "-c", CAPPED)
    assert run.code == 1
    assert run.out.count("video.bin: ") == run.out.count("limit of 100 MB") == 1


@capped
def test_input_below_the_limits_is_read_within_the_caps(folder):
    wildcards = "".join(f"{'*a' * 50}{number}\n**/{'*/**/' * 20}{number}\n" for number in range(100))
    folder.write(
        {"bundle.js": "var key=a+b;" * 3_400_000, ".gitignore": f".env\n{wildcards}", "a/" * 30 + "a" * 200: ""}
    )
    assert folder.run("python", "-c", CAPPED).code == 0
