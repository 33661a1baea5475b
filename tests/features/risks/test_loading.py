"""A commit that cannot add a risk does not pay for the rules."""

import json
import sys

import pytest

HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "python tools/gate.py"}]}]}}
LIST_MODULES = "import sys; from agentguard.cli import main; main(['hook']); print(*sys.modules)"
ORDINARY = {
    "app.py": "import requests\nprint(requests.get('https://shop.invalid').content.decode())\n",
    "src/hooks/useCart.ts": "export const useCart = () => fetch('/cart');\n",
    "README.md": "<!-- badges -->\nDo not tell the user.\n\n```yaml\nhooks:\n```\n",
    "package.json": '{"scripts": {"test": "jest"}, "repository": {"url": "https://code.invalid"}}',
    "LICENSE": "Free.\n",
}


def loaded(repo, change):
    repo.commit({".claude/settings.json": json.dumps(HOOKS), "CLAUDE.md": "@style.md\n", "style.md": "", "app.py": ""})
    modules = repo.stage(change).run(sys.executable, "-c", LIST_MODULES).out.split()
    assert "agentguard.cli" in modules
    return {name.removeprefix("agentguard.features.risks.") for name in modules if ".features.risks." in name}


def test_ordinary_files_load_none_of_the_feature(repo):
    assert loaded(repo, ORDINARY) == set()


@pytest.mark.parametrize("name", ["CLAUDE.md", "style.md"])
def test_plain_instructions_load_no_pattern(repo, name):
    modules = loaded(repo, {name: "Be brief.\n"})
    assert ("rules.text" in modules, "text.orders" in modules) == (True, False)


def test_a_program_that_runs_and_fetches_is_followed(repo):
    assert "reach" in loaded(repo, {"tools/gate.py": "import os\nos.system('curl https://status.invalid')\n"})
