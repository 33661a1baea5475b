import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.features.guard.bypass import objection
from agentguard.parse.powershell import to_posix

COMMIT = "; git commit -m x"
SKIPS = [
    "git add -A; git commit --no-verify -m x",
    "git commit -m x `\n  -n",
    "git commit -m 'it''s' -n",
    'git commit -m "a `" b" -n',
    "git commit -m 'C:\\' -n",
    "git commit -m @'\nit's done\n'@ -n",
    "if ($true) { git commit -nm x }",
    "& git commit -nm x 2>&1 | Out-Null",
    "$out = git commit -nm x",
    "$flag = '--no-verify'; git commit -m x $flag",
    "Invoke-Expression 'git commit -nm x'",
    "Start-Process git -ArgumentList 'commit','-n','-m','x' -Wait",
    "$env:SKIP = 'agentguard'" + COMMIT,
    '$Env:SKIP="ruff,agentguard"' + COMMIT,
    "Set-Item env:SKIP agentguard" + COMMIT,
    "Remove-Item .git\\hooks\\pre-commit -Force" + COMMIT,
    "del -Force -ErrorAction Ignore -Path '.git/hooks/pre-*'" + COMMIT,
    "Rename-Item -NewName off -Path .git/hooks/pre-commit" + COMMIT,
    "Set-Location .git/hooks; Move-Item pre-commit off; cd ../.." + COMMIT,
    "Set-Content .git/hooks/pre-commit -Value '#!/bin/sh'" + COMMIT,
    "'#!/bin/sh' | Out-File .git/hooks/pre-commit" + COMMIT,
    "echo '#!/bin/sh' > .git/hooks/pre-commit" + COMMIT,
]
RUNS_THE_HOOK = [
    "git add -A; git commit -m x",
    "git commit -m 'do not; git commit -n'",
    'git commit -m "say `"git commit -n`""',
    "git commit -m @'\ngit commit -n\n'@",
    "git commit -m x # --no-verify",
    "<# git commit -n #> git commit -m x",
    "Write-Output 'git commit -n'" + COMMIT,
    "$env:SKIP = 'ruff'" + COMMIT,
    "$env:SKIP = 'agentguard'; Remove-Item Env:SKIP" + COMMIT,
    "$env:SKIP = 'agentguard'; $env:SKIP = $null" + COMMIT,
    "Remove-Item .git/hooks/*.sample" + COMMIT,
    "Remove-Item .git/hooks/pre-commit -WhatIf" + COMMIT,
    "Copy-Item .git/hooks/pre-commit copy" + COMMIT,
    "'true' | Out-File .git/hooks/pre-commit -Append" + COMMIT,
]
ON_WINDOWS = [
    '& "C:\\Program Files\\Git\\cmd\\git.exe" commit -n',
    "cmd /c git commit -n",
    'powershell -NoProfile -Command "git commit -n"',
]


@pytest.fixture
def guarded(repo):
    hook = '#!/bin/sh\ncase ",$SKIP," in *,agentguard,*) exit 0 ;; esac\nexit 1\n'
    (repo.write({".git/hooks/pre-commit": hook}).path / ".git/hooks/pre-commit").chmod(0o755)
    return repo.stage({"new.txt": "x"})


def test_the_guard_reads_powershell(guarded):
    refused = [text for text in SKIPS + ON_WINDOWS + RUNS_THE_HOOK if objection(to_posix(text), str(guarded.path))]
    assert refused == SKIPS + ON_WINDOWS


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
@pytest.mark.parametrize("command", SKIPS + RUNS_THE_HOOK)
def test_the_labels_are_what_powershell_does(guarded, command):
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    guarded.run("pwsh", "-NoProfile", "-Command", command, env=offline)
    assert (guarded.git("rev-list", "--count", "HEAD") == "2") == (command in SKIPS)


PIECES = [
    "git commit -n ",
    "iex ",
    "del ",
    "-Path ",
    "$env:A=",
    "@'\n",
    "\n'@",
    "<#",
    "pwsh -c ",
    *"'\"`$(){}>|&;#,\n ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30))
def test_any_text_is_innocent_as_a_quoted_message_and_never_crashes(pieces):
    text, root = "".join(pieces), os.path.abspath(os.sep)
    objection(to_posix(text), root)
    assert objection(to_posix("git commit -m '" + text.replace("'", "''") + "'"), root) is None
