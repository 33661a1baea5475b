"""A finding that was accepted under version 0.1.0 stays accepted.

Each line of fingerprints.jsonl has a rule, files on which it fires, and the fingerprints that 0.1.0 printed for them.
Never record one again: if a message, identity or code has to change, name the old one in `Finding.formerly`. Delete a
line only when its rule rightly stops firing on those files.
"""

import json
from pathlib import Path

import pytest

from tests.support import AGENT_FILES, Repo, github_token

CASES = [json.loads(line) for line in Path(__file__).with_name("fingerprints.jsonl").read_text("utf-8").splitlines()]
STAND_INS = {"<TOKEN>": github_token(), "<PASSWORD>": "Maple!" + "4827x", "<2001 LINES>": "A rule.\n" * 2001}


def build(case, path):
    repo = Repo(path).init()
    repo.write(AGENT_FILES if case.get("agent") else {})
    for name, content in case["files"].items():
        for stand_in, text in STAND_INS.items():
            content = content.replace(stand_in, text)
        repo.write({name: content})
    repo.git("add", "--all", "--force")
    for number in range(case.get("commits", 0)):
        repo.commit({"counter.txt": str(number)})
    return repo


@pytest.mark.parametrize("case", CASES, ids=[case["code"] for case in CASES])
def test_an_entry_of_the_release_still_accepts_its_finding(tmp_path, case):
    repo, code = build(case, tmp_path), case["code"]
    family = "LD" if code.startswith("LD-") else code  # a fault that costs the whole file has moved to LD-015
    reported = repo.findings(family)
    entries = [{"path": "", "code": code, "fingerprint": it, "reason": "old"} for it in case["fingerprints"]]
    repo.write({".agentguard-baseline.json": json.dumps({"version": 1, "allowed": entries})})
    repo.git("add", "--force", ".agentguard-baseline.json")
    assert len(repo.findings(family)) <= len(reported) - len(entries)
