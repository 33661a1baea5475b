"""A new run file, with every acceptance item unticked."""

import os
from datetime import UTC, datetime

from agentguard.features.contracts.run_file import FORMAT, acceptance_list, digest
from agentguard.features.contracts.spec import Spec


def new_run(skill_name: str, spec: Spec, note: str) -> tuple[str, str]:
    """The file's name and its content. The name ends at random, so that runs in one second or two clones differ."""
    now = datetime.now(UTC)
    run_id = f"RUN-{now:%Y%m%d-%H%M%S}-{os.urandom(4).hex()}"
    header = {
        "format": FORMAT,
        "run id": run_id,
        "generated": f"{now:%Y-%m-%dT%H:%M:%SZ}",
        "skill": " ".join(skill_name.split()),
        "spec sha256": digest(spec),
        "note": " ".join(note.split()),
    }
    blocks = [
        f"# Evidence: {header['skill']}, {run_id}",
        "\n".join(f"- {key}: {value}" for key, value in header.items() if value),
        "> Tick each item that held. Under it, give the command output, file path or count that shows it.",
        "## Acceptance checklist",
        "\n".join(f"- [ ] {item}\n  - Evidence:" for item in acceptance_list(spec)),
    ]
    return f"{run_id}.md", "\n\n".join(blocks) + "\n"
