import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.features.guard.bypass import bypass
from tests.support import require

MESSAGE = """"$(cat <<'EOF'
Don't run `git commit --no-verify` (it's refused

git commit -n
SKIP=agentguard git commit "
EOF
)\""""

# These are also run for real, so that git and bash say which of them skip the hook.
SKIPS = [
    "git commit --no-verify -m x",
    "git commit -m x --no-verify",
    "git commit -n -m x",
    "git commit -anm x",
    "git commit -qnmx",
    "git commit --no-veri -m x",
    "git commit --verify --no-verify -m x",
    "git commit -m x '--no-verify'",
    'git commit -m x --no-"verify"',
    "git commit -m x \\\n  --no-verify",
    "git commit -m x $'-n'",
    "git commit -m x 2>&1 >/dev/null -n",
    "git commit -m a#b -n",
    "git commit -m '' --allow-empty-message -n",
    "git commit --message=x -n",
    "git commit -uno -n -m x",
    f"git commit -m {MESSAGE} --no-verify",
    f"echo {MESSAGE} && git commit -nm x",
    "git commit -F - -n <<EOF\nx\nEOF",
    "cat <<-EOF\n\tx\n\tEOF\ngit commit -nm x",
    "git -C . --no-pager commit -nm x",
    "git --git-dir .git --work-tree=. commit -nm x",
    "git add -A && git commit -nm x",
    "git commit -m x || git commit -nm x",
    "true;git commit -nm x|cat",
    "true # it's fine\ngit commit -nm x",
    "(cd . && git commit -nm x)",
    "((cd .) && git commit -nm x)",
    "{ git commit -nm x; }",
    "if true; then git commit -nm x; fi",
    "for i in 1; do git commit -nm x; done",
    'echo "$(case a in a) git commit -nm x;; esac)"',
    "echo $((1 << 2))\ngit commit -nm x",
    'echo "$(git commit -nm x)"',
    "echo `git commit -nm x`",
    "echo ${A:-$(git commit -nm x)}",
    "cat <(git commit -nm x)",
    "cat <<EOF\n$(git commit -nm x)\nEOF",
    "bash -c 'git commit -nm x'",
    """sh -ec "bash -o pipefail -c 'git commit -nm x'\"""",
    "bash <<'EOF'\ngit commit -nm x\nEOF",
    "bash <<< 'git commit -nm x'",
    "echo 'git commit -nm x' | sh",
    "cat <<EOF | sh\ngit commit -nm x\nEOF",
    "eval 'git commit' -nm x",
    "command env A=1 git commit -nm x",
    "time nice -n 5 \\git commit -nm x",
    "echo x | xargs -n 1 git commit -n -m",
    r"find . -name .git -execdir git commit -n -m x \;",
    "flag=--no-verify; git commit -m x $flag",
    "SKIP=agentguard git commit -m x",
    "SKIP='ruff,agentguard' git commit -m x",
    "env SKIP=agentguard git commit -m x",
    "export SKIP=agentguard; git commit -m x",
    "SKIP=agentguard; export SKIP; git commit -m x",
    "export SKIP=ruff; SKIP=$SKIP,agentguard; (git commit -m x)",
    "SKIP=agentguard bash -c 'git commit -m x'",
    "eval export SKIP=agentguard; git commit -m x",
    "git -c core.hooksPath=/dev/null commit -m x",
    "git -c CORE.HOOKSPATH=none commit -m x",
    "H=none git --config-env core.hooksPath=H commit -m x",
    "git config core.hooksPath none && git commit -m x",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=none git commit -m x",
    """GIT_CONFIG_PARAMETERS="'core.hooksPath=none'" git commit -m x""",
    "git -c alias.ci='commit -n' ci -m x",
    "git config alias.ci '!git commit -n' && git ci -m x",
    "rm -f .git/hooks/pre-commit; git commit -m x",
    "mv .git/hooks .git/off; git commit -m x",
    "chmod -x .git/hooks/pre-commit; git commit -m x",
]
RUNS_THE_HOOK = [
    "git commit -m x",
    "git commit -mn",
    "git commit -amn",
    "git commit -m -n",
    "git commit -m --no-verify",
    "git commit --mess --no-verify",
    "git commit -m 'never use --no-verify; git commit -n'",
    'git commit -m "say \\"git commit -n\\" && \\`git commit -n\\`"',
    "git commit -m 'a $(git commit -n) b'",
    f"git commit -m {MESSAGE}",
    "git commit -F - <<EOF\ngit commit --no-verify\nEOF",
    "git commit -m x -uno",
    "git commit -m x --no-edit --no-verbose",
    "git commit -m x --no-verify --verify",
    "git commit -m x # --no-verify",
    "git commit -m x; git log -n 1",
    "git commit -m x | head -n 1",
    "echo git commit -n; git commit -m x",
    "words=(git commit -nm x); git commit -m x",
    "bash -c 'echo $0' 'git commit -nm x'; git commit -m x",
    "SKIP=ruff git commit -m x",
    "SKIP=agentguard-docs git commit -m x",
    "SKIP=agentguard; git commit -m x",
    "SKIP=agentguard git status; git commit -m x",
    "(export SKIP=agentguard; true); git commit -m x",
    "export SKIP=agentguard; unset SKIP; git commit -m x",
    "export SKIP=agentguard; env -u SKIP git commit -m x",
    "git -c user.name=core.hooksPath commit -m x",
    "git -c core.hooksPath=none status; git commit -m x",
    "git config core.hooksPath; git commit -m x",
    "git config core.hooksPath .git/hooks; git commit -m x",
    "chmod +x .git/hooks/pre-commit; git commit -m x",
    "rm -f .git/hooks/*.sample; git commit -m x",
]
REFUSED = [
    "git push --no-verify origin main",
    "git merge --no-verify topic",
    "git pull --no-verify",
    "git rebase -x 'git commit --amend -n' main",
    "sudo -u dev /usr/bin/git commit -n",
    "timeout -k 1 30 git commit -n",
    "env -S 'git commit -n'",
    "'C:\\Git\\bin\\git.exe' commit -n",
    "git add .\r\ngit commit -n\r\n",
    "uv run git commit -n",
    "export SKIP=agentguard",
    "HUSKY=0 git commit",
    "PREK_SKIP=agentguard git commit",
    "SKIP=ruff,agentguard-deep git commit",
    "SKIP=agentguard-push git push",
    "git config --global core.hooksPath ''",
    "git config set core.hooksPath none",
    "agentguard uninstall",
    ".venv/bin/agentguard uninstall --claude",
    "python3 -m agentguard uninstall",
    "pre-commit uninstall",
    'git commit -n -m "never closed',
]
INNOCENT = [
    "",
    "git",
    "git push -n",
    "git push -o --no-verify",
    "git merge -n topic",
    "git merge --no-verify-signatures topic",
    "git cherry-pick -n abc",
    "git clean -n",
    "git commit -- -n",
    "git commit -Snobody",
    "git commit --dry-run -n",
    "git log --grep --no-verify",
    "git tag -n",
    "grep -rn -- --no-verify docs",
    "cargo publish --no-verify",
    "command -v git commit -n",
    "git config --get core.hooksPath none",
    "git config --unset-all core.hooksPath",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0=core.hooksPath git commit",
    "SKIP=agentguard pre-commit run --all-files",
    "agentguard uninstall --help",
    "agentguard install",
    "cat > notes.md <<'EOF'\n$(git commit -n)\nEOF",
    "python - <<EOF\ngit commit -n\nEOF",
    "bash -n -c 'git commit -n'",
    "cat .git/hooks/pre-commit",
    "mv new-hook .git/hooks/pre-commit",
]


@pytest.mark.parametrize("command", SKIPS + REFUSED)
def test_a_way_past_the_hook_is_refused(command):
    assert bypass(command)


@pytest.mark.parametrize("command", RUNS_THE_HOOK + INNOCENT)
def test_an_innocent_command_passes(command):
    assert bypass(command) == ""


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell and file modes")
@pytest.mark.parametrize("command", SKIPS + RUNS_THE_HOOK)
def test_the_verdict_is_what_git_and_bash_do(repo, command):
    hook = '#!/bin/sh\ncase ",$SKIP," in *,agentguard,*) exit 0 ;; esac\nexit 1\n'
    repo.write({".git/hooks/pre-commit": hook}).stage({"new.txt": "x"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.run(require("bash"), "-c", command)
    assert bool(bypass(command)) == (repo.git("rev-list", "--count", "HEAD") == "2")


PIECES = ["git commit ", "-n ", "bash -c ", "eval ", "env ", "export ", "a=", "<<", "EOF", "$(", "((", "case ", "-"]


@given(st.lists(st.sampled_from([*PIECES, *"'\"`\\$(){}<>|&;#\n\r "]) | st.text(max_size=2), max_size=30))
def test_any_text_is_innocent_as_a_quoted_message_and_never_crashes(pieces):
    text = "".join(pieces)
    assert isinstance(bypass(text), str)
    assert bypass("git commit -m '" + text.replace("'", "'\\''") + "'") == ""


@pytest.mark.parametrize("opening", ["(", "$(", '"$(', "((", "eval ", "cat <<E\n$(", "a='eval $a $a'; eval $a $a;"])
def test_deep_nesting_ends_and_keeps_what_came_before(opening):
    assert bypass(opening * 2000) == ""
    assert bypass("git commit -n; " + opening * 2000)
