"""Draft a SPEC.md for each skill that has none."""

import os

from agentguard.base import paths
from agentguard.base.wording import counted
from agentguard.features.contracts.collection import find_skills, write_new
from agentguard.features.contracts.discovery import SPEC_FILE
from agentguard.features.contracts.draft import draft
from agentguard.secrets.redaction import redact


def generate(target: str, out: str | None, dry_run: bool) -> list[str]:
    """Write the drafts beside the skills, or under `out`. Gives the lines to print."""
    with find_skills(target) as found:
        drafts = {}
        for contract in found.contracts:
            inner, name = paths.below(contract.folder, found.project.focus), found.name_of(contract)
            beside = (os.path.join(found.folder, inner), SPEC_FILE)
            place: tuple[str, str] = (out, paths.join(inner or name, SPEC_FILE)) if out else beside
            if not any(os.path.lexists(os.path.join(*taken)) for taken in (beside, place)):
                drafts[place] = redact(draft(contract.skill, name), found.project.config.secrets_patterns)
    if not dry_run:
        for (folder, path), content in drafts.items():
            write_new(folder, path, content)
    verb = "Would write" if dry_run else "Wrote"
    kept = len(found.contracts) - len(drafts)
    lines = [
        *(f"{verb} {os.path.normpath(os.path.join(*place))}" for place in drafts),
        *found.notes,
        f"{verb} {counted(len(drafts), 'draft')}; left alone {counted(kept, 'skill')} with a {SPEC_FILE} already.",
    ]
    if drafts and not dry_run:
        lines.append(
            "A draft is not audited. Replace each TODO, change the status to ACTIVE, then run `agentguard spec lint`."
        )
    return lines
