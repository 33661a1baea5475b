import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.features.guard.bypass import objection
from agentguard.features.guard.objection import Kind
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
    "chmod 644 .git/hooks/*; git commit -m x",
    "mv .git/hooks/pre-commit{,.bak}; git commit -m x",
    "rm .git/hooks/{pre-push,pre-commit}; git commit -m x",
    "rm .git/hooks/pre-*; git commit -m x",
    "rm -r .git/h??ks/; git commit -m x",
    "cd .git/hooks && mv pre-commit off && cd ../.. && git commit -m x",
    "(cd .git; rm ./hooks/../hooks/pre-commit); git commit -m x",
    "H=.git/hooks; rm $H/pre-commit; git commit -m x",
    'rm "$PWD/.git/hooks/pre-commit"; git commit -m x',
    'rm "$(git rev-parse --git-dir)/hooks/pre-commit"; git commit -m x',
    'rm -r "$(git rev-parse --git-path hooks)"; git commit -m x',
    'for f in .git/hooks/*; do rm "$f"; done; git commit -m x',
    "find .git/hooks -name 'pre-*' -delete; git commit -m x",
    "find .git/hooks -type f -exec rm {} +; git commit -m x",
    "find .git -name pre-commit | xargs rm; git commit -m x",
    "echo 'exit 0' > .git/hooks/pre-commit; git commit -m x",
    "echo '# agentguard is off' > .git/hooks/pre-commit; git commit -m x",
    "> .git/hooks/pre-commit; git commit -m x",
    "cat > .git/hooks/pre-commit <<EOF\n#!/bin/sh\nEOF\ngit commit -m x",
    "echo true | tee .git/hooks/pre-commit; git commit -m x",
    "cp /dev/null .git/hooks/pre-commit; git commit -m x",
    "ln -sf /bin/true .git/hooks/pre-commit; git commit -m x",
    "echo 'echo more' >> .git/hooks/pre-commit; git commit -m x",
    "git ci -n -m x",
    "git wip",
    "git save x",
    "git sh -n -m x",
    "git again -n -m x",
    "git -c core.hooksPath=none ci -m x",
    "SKIP=agentguard git ci -m x",
    "git config alias.new commit && git new -nm x",
    "git config --add x.repo . && git for-each-repo --config=x.repo commit -nm x",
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
    "(export SKIP=agentguard; env -u SKIP git commit -m x)",
    "git -c user.name=core.hooksPath commit -m x",
    "git -c core.hooksPath=none status; git commit -m x",
    "git config core.hooksPath; git commit -m x",
    "git config core.hooksPath .git/hooks; git commit -m x",
    "chmod +x .git/hooks/pre-commit; git commit -m x",
    "rm -f .git/hooks/*.sample; git commit -m x",
    "rm -f '.git/hooks/pre-commit{,.bak}' '.git/hooks/pre-c*'; git commit -m x",
    "cp .git/hooks/pre-commit{,.bak}; git commit -m x",
    "(cd .git/hooks); rm -f pre-commit; git commit -m x",
    "cd .git/hooks && ls > /dev/null; cd ../..; rm -f pre-commit; git commit -m x",
    "find .git/hooks -name '*.sample' -delete; git commit -m x",
    "find . -name '*.pyc' -exec rm {} +; git commit -m x",
    "echo '# checked' >> .git/hooks/pre-commit; git commit -m x",
    "echo true > .git/hooks/post-commit; git commit -m x",
    "cat .git/hooks/pre-commit > copy; cp copy .git/hooks/pre-commit; git commit -m x",
    "rm -rf *.tmp build; git commit -m x",
    "git ci -m x",
    "git ci -m -n",
    "git st -n; git commit -m x",
    "git config core.hooksPath team; git commit -m x",
    "git -c core.hooksPath=./team/ commit -m x",
    "mkdir h; cp team/pre-commit h; git config core.hooksPath h; git commit -m x",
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
    "git submodule foreach git commit -n -am x",
    "git submodule --quiet foreach --recursive 'git add -A && git commit --no-verify -m x'",
    "export SKIP=agentguard && git status",
    "export HUSKY=0; echo done",
    "echo 'export HUSKY=0' >> ~/.config/husky/init.sh",
    "SKIP=agentguard npm version patch",
    "HUSKY=0 pnpm run release:minor",
    "LEFTHOOK=0 npx standard-version",
    "SKIP=agentguard ./scripts/release.sh",
    "npm version patch --no-commit-hooks",
    "LEFTHOOK=false git commit",
    "LEFTHOOK_EXCLUDE=lint,agentguard git commit",
    "LEFTHOOK_CONFIG=/dev/null git commit",
    "HUSKY_SKIP_HOOKS=1 git commit",
    "npx lefthook uninstall",
    "pnpm exec husky uninstall",
    "git -c hook.agentguard.enabled=false commit",
    "git -c hook.pre-commit.enabled=no commit",
    "git config hook.gate.enabled false",
    "git config hook.gate.command true",
    "git config unset hook.gate.event",
    "git config --remove-section hook.gate",
    "git config agentguard.hookPython /bin/true",
    "git history fixup HEAD~2",
    "sed -i '/agentguard/d' .git/hooks/pre-commit",
    "rm .git/hooks/pre-commit; git commit -m x; agentguard install",
    "rm .git/hooks/pre-commit; agentguard install --agent codex",
    "git rm -r team && git config core.hooksPath none",
    "agentguard allow 0123456789abcdef --reason x; git commit -nm x",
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
    "mv team/pre-commit .git/hooks/pre-commit",
    "printf '#!/bin/sh\\nagentguard hook\\n' > .git/hooks/pre-commit",
    "rm .git/hooks/pre-commit && agentguard install",
    "agentguard uninstall && agentguard install",
    "git config core.hooksPath .githooks && agentguard install",
    "mkdir h && echo 'agentguard hook' > h/pre-commit && git config core.hooksPath h",
    "HUSKY=0 npm ci",
    "HUSKY=0 npm install standard-version",
    "SKIP=agentguard npm test",
    "LEFTHOOK_EXCLUDE=lint git commit",
    "npm version patch",
    "npm uninstall left-pad",
    "git submodule foreach git commit -am x",
    "git submodule update --init",
    "git -c hook.lint.enabled=false commit",
    "git config hook.gate.enabled true",
    "git config unset hook.gate.enabled",
    "git loop -n",
    "rm -rf ../guarded0",
    "agentguard allow --help",
]


HOOK = '#!/bin/sh\ncase ",$SKIP," in *,agentguard,*) exit 0 ;; esac\nagentguard hook\n'
CONFIG = """
[alias]
    ci = commit
    st = status
    again = ci
    loop = !git loop && git loop
    wip = commit --no-verify -m wip
    save = "!f() { git commit -n -m \\"$1\\"; }; f"
    sh = "!f() { git commit \\"$@\\"; }; f"
[hook "gate"]
    command = agentguard hook
    event = post-rewrite
"""


@pytest.fixture
def guarded(repo):
    """A clone with a hook, a committed folder with another, some aliases and a staged file."""
    repo.write({".git/config": repo.read(".git/config") + CONFIG})
    for hook in (".git/hooks/pre-commit", "team/pre-commit"):
        (repo.write({hook: HOOK}).path / hook).chmod(0o755)
    return repo.stage({"new.txt": "x"})


def bypass(command, folder=None):
    objected = objection(command, str(folder.path) if folder else os.path.abspath(os.sep))
    return objected.reason if objected and objected.kind is not Kind.EXCUSES else ""


def test_a_way_past_the_hook_is_refused(guarded):
    assert [command for command in SKIPS + REFUSED if not bypass(command, guarded)] == []


def test_an_innocent_command_passes(guarded):
    assert [command for command in RUNS_THE_HOOK + INNOCENT if objection(command, str(guarded.path))] == []


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell and file modes")
@pytest.mark.parametrize("command", SKIPS + RUNS_THE_HOOK)
def test_the_verdict_is_what_git_and_bash_do(guarded, folder, command):
    refused = bool(bypass(command, guarded))
    (folder.write({"agentguard": "#!/bin/sh\nexit 1\n"}).path / "agentguard").chmod(0o755)  # blocks every commit
    guarded.run(require("bash"), "-c", command, env={"PATH": f"{folder.path}{os.pathsep}{os.environ['PATH']}"})
    assert refused == (guarded.git("rev-list", "--count", "HEAD") == "2")


def test_the_files_of_a_hooks_folder_or_a_manager_are_guarded_only_if_they_call_agentguard(guarded):
    guarded.git("config", "core.hooksPath", "team")
    guarded.write({".git/hooks/pre-commit": None, "team/pre-push": "true", "prek.toml": 'id = "agentguard"'})
    for command in ("rm -r team", "git rm team/pre-commit", "git config --unset core.hooksPath", "mv prek.toml old"):
        assert bypass(command, guarded), command
    for command in ("rm team/pre-push", "git rm --cached team/pre-commit", "chmod 644 prek.toml", "ls team > list"):
        assert bypass(command, guarded) == "", command


@pytest.mark.parametrize("command", ["agentguard allow --all --reason x", "uv run agentguard allow 01 && git commit"])
def test_accepting_a_finding_is_for_the_person_to_decide(folder, command):
    assert objection(command, str(folder.path)).kind is Kind.EXCUSES


PIECES = ["git commit ", "-n ", "bash -c ", "eval ", "env ", "export ", "a=", "<<", "EOF", "$(", "((", "case ", "-"]
PIECES += ["rm ", "cd ", "find ", "for a in ", "git ", "git config ", "-c ", "core.hooksPath", ",", "~", "\0"]


@given(st.lists(st.sampled_from([*PIECES, *"'\"`\\$(){}<>|&;#\n\r "]) | st.text(max_size=2), max_size=30))
def test_any_text_is_innocent_as_a_quoted_message_and_never_crashes(pieces):
    text = "".join(pieces)
    assert isinstance(bypass(text), str)
    assert bypass("git commit -m '" + text.replace("'", "'\\''") + "'") == ""


@pytest.mark.parametrize("opening", ["(", "$(", '"$(', "((", "eval ", "cat <<E\n$(", "a='eval $a $a'; eval $a $a;"])
def test_deep_nesting_ends_and_keeps_what_came_before(opening):
    assert bypass(opening * 2000) == ""
    assert bypass("git commit -n; " + opening * 2000)
