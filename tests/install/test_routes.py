"""Whether a hook written by hand would stop a commit. Git and the shell are the judges."""

import os

import pytest

from agentguard.git.repository import Repository
from agentguard.install.routes import calls_agentguard, folder_runs_agentguard

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs the executable bit")
HEEDED = [
    "agentguard hook",
    "set -e\nagentguard hook\necho done",
    "agentguard hook || exit 1\necho done",
    "agentguard hook || { echo no; exit 1; }\necho done",
    "agentguard hook && echo done",
    "exec agentguard hook\necho done",
    "agentguard hook\nstatus=$?\necho done\nexit $status",
    "if ! agentguard hook; then exit 1; fi\necho done",
    "if true; then\n  agentguard hook\nelse\n  echo missing\nfi",
    "case x in\n  x) agentguard hook ;;\n  *) echo other ;;\nesac",
    '[ -n "$NEVER" ] && exit 0\nif false; then exit 0; fi\nagentguard hook',
    "gate() {\n  agentguard hook\n}\ngate",
    "exec 1>&2\nenv A=1 agentguard check --staged",
    "(cd . && agentguard hook)",
    "sh -c 'agentguard hook'",
    "tools/gate",
    '. "$(git rev-parse --show-toplevel)/tools/gate"',
    'sh "$(dirname "$0")/../../tools/gate"',
]
UNHEEDED = [
    "# agentguard hook",
    "echo agentguard hook",
    "echo 'run: agentguard hook'",
    "cat <<END\nagentguard hook\nEND",
    "agentguard --version",
    "exit 0\nagentguard hook",
    "exec true\nagentguard hook",
    "agentguard hook\necho done",
    "agentguard hook; exit 0",
    "agentguard hook || true",
    "set -e\nagentguard hook || echo failed",
    "set -e\nagentguard hook && echo fine\necho done",
    "agentguard hook | cat",
    "if true; then agentguard hook; fi\necho done",
    "(agentguard hook)\necho done",
    "tools/gate || :",
    "/gone/agentguard hook",
]


@pytest.fixture
def refusing_agentguard(clone, monkeypatch):
    clone.script("../bin/agentguard", '#!/bin/sh\ncase "$1" in hook | check) exit 9 ;; esac\n')
    monkeypatch.setenv("PATH", f"{clone.path.parent / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("script", [*HEEDED, *UNHEEDED])
def test_a_hook_passes_only_if_a_refusal_would_stop_the_commit(clone, refusing_agentguard, script):
    clone.script("tools/gate", "#!/bin/sh\nagentguard hook\n").script(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n")
    stops = clone.run(".git/hooks/pre-commit").code not in (0, 127)
    assert stops == (script in HEEDED)
    assert folder_runs_agentguard(Repository(str(clone.path)), str(clone.path / ".git/hooks")) == stops


def test_calls_are_followed_through_package_scripts_and_runners(clone):
    clone.script(".git/hooks/pre-commit", "#!/bin/sh\nnpm run --silent gate\n")
    assert clone.hook().startswith("warn")
    clone.write({"package.json": '{"scripts": {"gate": "npm run gate && pre-commit run"}}'})
    assert "has no .pre-commit-config.yaml" in clone.hook()
    clone.install("--pre-commit")
    assert clone.hook().startswith("pass")


def test_a_hook_in_another_language_is_taken_on_trust(clone):
    clone.script(".git/hooks/pre-commit", '#!/usr/bin/env python\nrun(["agentguard", "hook"], check=True)\n')
    assert clone.hook().startswith("pass")


def test_shell_text_alone():
    assert calls_agentguard("set -e\nuv run agentguard hook\nmake lint")
    assert not calls_agentguard("agentguard hook --push")
