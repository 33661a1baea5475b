"""Start a run file from a skill's acceptance list, and judge the ones that were filled in."""

import glob
import os
from collections.abc import Sequence

from agentguard.base import limits
from agentguard.base.errors import UsageError
from agentguard.features.contracts.collection import Found, find_skills, write_new
from agentguard.features.contracts.discovery import SPEC_FILE, Contract
from agentguard.features.contracts.new_run import new_run
from agentguard.features.contracts.run_file import Verdict, acceptance_list, judge_run
from agentguard.features.contracts.spec import Spec, is_todo
from agentguard.git.snapshot import too_large
from agentguard.parse.text import Text
from agentguard.secrets.redaction import redact


def start_run(skill: str, note: str) -> tuple[str, int]:
    """Write a run file. Gives its place, and how many items it has."""
    with find_skills(skill) as found:
        contract = _only_contract(found)
        items, spec_place = acceptance_list(contract.spec), os.path.join(found.folder, SPEC_FILE)
        if not items:
            raise UsageError(f"{spec_place}: no acceptance list; write `- [ ]` items under an Acceptance heading")
        if any(map(is_todo, items)):
            raise UsageError(f"{spec_place}: the acceptance list is still a draft; replace each TODO in it")
        note = redact(note, found.project.config.secrets_patterns)
        name, content = new_run(found.name_of(contract), contract.spec, note)
    write_new(found.folder, f"evidence/{name}", content)
    return os.path.normpath(os.path.join(found.folder, "evidence", name)), len(items)


def judge_runs(names: Sequence[str]) -> dict[str, Verdict]:
    specs: dict[str, Spec] = {}
    return {place: _judged(place, specs) for name in names for place in _expanded(name)}


def _expanded(name: str) -> list[str]:
    """Windows shells leave a pattern for the program to expand."""
    if os.path.lexists(name):
        return [name]
    return sorted(glob.glob(name)) or [name]


def _judged(place: str, specs: dict[str, Spec]) -> Verdict:
    if not os.path.isfile(place):
        raise UsageError(f"{place}: {'not a file' if os.path.lexists(place) else 'no such file'}")
    if os.path.getsize(place) > limits.TEXT_BYTES:
        raise too_large(place, limits.TEXT_BYTES)
    homes = (os.path.normpath(os.path.join(os.path.dirname(place), step)) for step in (os.pardir, os.curdir))
    if not (home := next((home for home in homes if os.path.lexists(os.path.join(home, SPEC_FILE))), None)):
        raise UsageError(f"{place}: no {SPEC_FILE} to check it against; keep run files in the skill's evidence folder")
    if home not in specs:
        with find_skills(home) as found:
            specs[home] = _only_contract(found).spec
    with open(place, "rb") as file:
        return judge_run(Text(place, file.read()), specs[home])


def _only_contract(found: Found) -> Contract:
    contract = found.contracts[0]
    if contract.folder != found.project.focus:
        raise UsageError(f"{found.folder}: a run is of one skill; name the folder that holds its SKILL.md")
    if not contract.exists:
        raise UsageError(f"{found.folder}: no {SPEC_FILE}; `agentguard spec gen` drafts one")
    return contract
