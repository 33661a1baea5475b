"""With both the native hook and a runner, each warning is printed once."""

import pytest

from tests.support import github_token

ENTRY = "{id: agentguard, name: guard, entry: agentguard hook, language: system, always_run: true, verbose: %s}"


@pytest.mark.parametrize(("runner", "verbose"), [("pre-commit", "true"), ("prek", "true"), ("pre-commit", "false")])
@pytest.mark.parametrize("native_first", [True, False])
def test_a_warning_is_printed_once_and_a_secret_still_blocks(repo, runner, verbose, native_first):
    repo.agentguard("install")
    native = (repo.path / ".git/hooks/pre-commit").read_bytes()
    repo.commit({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks: [{ENTRY % verbose}]\n"})
    assert repo.run(runner, "install").code == 0
    if not native_first:
        hooks = repo.path / ".git/hooks"
        (hooks / "pre-commit").rename(hooks / "pre-commit.before-agentguard")
        (hooks / "pre-commit.legacy").rename(hooks / "pre-commit")
        assert (hooks / "pre-commit").read_bytes() == native
    warned = repo.stage({"CLAUDE.md": "See @gone.md\n"}).try_commit()
    assert (warned.code, warned.text.count("LD-006")) == (0, 1), warned.text
    assert repo.stage({"a.py": f'value = "{github_token()}"\n'}).try_commit().code == 1
