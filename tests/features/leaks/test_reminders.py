"""A commit is reminded of the secrets that a file already had."""

import pytest

from tests.support import github_token


@pytest.mark.parametrize(("old", "reminders"), [(20, 20), (21, 1)])
def test_many_old_secrets_are_one_reminder_and_a_new_one_still_blocks(repo, old, reminders):
    lines = [f"{github_token(seed)}\n" for seed in range(old + 1)]
    repo.commit({"tokens.txt": "".join(lines[:-1])})
    found = repo.stage({"tokens.txt": "".join(lines)}).findings("S-003", "--staged")
    assert [finding["line"] for finding in found if finding["severity"] == "required"] == [old + 1]
    assert len(found) == reminders + 1
    assert ("the file has 21 such secrets" in found[0]["message"]) == (reminders == 1)
    assert len(repo.findings("S-003")) == old + 1
