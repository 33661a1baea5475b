import os
import random
import subprocess

import pytest

from agentguard.git.ignore import Ignores, PathSet

NAMES = ["a", "b", "ab", ".env", ".env.local", "x.log", "7", "é", "a b", "[a]", "!a", "#a", "a-c", "A"]
PIECES = [
    *NAMES,
    *["*", "*", "**", "?", "*.log", ".env*", "a*", "*b", "a*b", "*a*", "?b", "??", "a\\ b", "\\!a", "\\#a", "\\[a]"],
    *["[a-c]", "[!a]", "[^a]*", "[c-a]", "[]a]", "[a-]", "[[:digit:]]", "[[:upper:]]", "[[:bogus:]]", "[a", "a[!x]b"],
    *["[a/]", "[\\a]", "[[:alpha:]-c]*", "***", "a\\/b", "[[:a]", "*[[:space:]]*", "[[:punct:]]*"],
]
ENDINGS = ["", "", "", "", "/", "/", " ", "\\ ", "\t", "\r", "\\", "\xa0", "  "]


def random_file(rng):
    def line():
        body = "/".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 2, 3])))
        return rng.choice(["", "", "!"]) + rng.choice(["", "", "/"]) + body + rng.choice(ENDINGS)

    return (rng.choice(["", "", "\ufeff"]) + "\n".join(line() for _ in range(rng.randint(1, 6)))).encode()


@pytest.mark.skipif(os.name == "nt", reason="git takes a backslash for a separator there")
@pytest.mark.parametrize("seed", range(4))
def test_the_matcher_agrees_with_git(repo, seed):
    rng, files, probes = random.Random(seed), {}, set()
    for case in range(150):
        files[f"case{case}/.gitignore"] = random_file(rng)
        files[f"case{case}/sub/.gitignore"] = random_file(rng)
        for _ in range(40):
            probes.add(
                "/".join([f"case{case}", *["sub"] * rng.randint(0, 1), *rng.choices(NAMES, k=rng.randint(1, 3))])
            )
    repo.write(files | {".gitignore": None})
    asked = subprocess.run(
        ["git", "-c", "core.ignorecase=false", "check-ignore", "--no-index", "-z", "--stdin"],
        cwd=repo.path,
        input="\0".join(probes).encode(),
        capture_output=True,
    )
    by_git = set(asked.stdout.decode().split("\0")[:-1])
    ignores = Ignores(files.get)
    assert len(probes) / 20 < len(by_git) < len(probes)
    assert {probe for probe in probes if ignores.hides(probe)} == by_git


def test_patterns_full_of_wildcards_end():
    hostile = PathSet(["*a" * 200 + "b", "**/a/" * 100 + "b"])
    assert "a" * 5000 not in hostile
    assert "/".join("a" * 300) not in hostile
    assert "a" * 300 + "b" in hostile


def test_a_very_deep_path():
    assert "/".join("a" * 1500) + "/x.log" in PathSet(["*.log"])
