"""A commit that touches no host's file does not pay for the hosts."""

import json
import sys

import pytest

HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh scripts/gate.sh"}]}]}}
LIST_MODULES = "import sys; from agentguard.cli import main; main(['hook']); print(*sys.modules)"


def loads_declarations(repo, change):
    repo.commit({".claude/settings.json": json.dumps(HOOKS), "scripts/gate.sh": "", "CLAUDE.md": "", "old.py": ""})
    modules = repo.stage(change).run(sys.executable, "-c", LIST_MODULES).out.split()
    assert "agentguard.cli" in modules
    return "agentguard.features.agent_files.declaration" in modules


@pytest.mark.parametrize(
    "change",
    [
        {"old.py": "x = 1\n", "new.py": "", "package.json": "{}", "README.md": "Text.\n", "build.sh": ""},
        {"old.py": None},
        {"CLAUDE.md": "Café — see @a.md\n", "a.md": "Text.\n"},
    ],
)
def test_other_files_load_no_declaration(repo, change):
    assert not loads_declarations(repo, change)


def test_a_script_that_a_hook_names_does(repo):
    assert loads_declarations(repo, {"scripts/gate.sh": None})
