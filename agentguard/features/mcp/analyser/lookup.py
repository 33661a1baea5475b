"""A package's servers in a commit. Only what differs from an earlier analysis is analysed again."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from agentguard.base.config import SecretPattern
from agentguard.features.mcp.analyser import TOOLS
from agentguard.features.mcp.analyser.discovery import Package, content
from agentguard.features.mcp.analyser.model import Behaviour
from agentguard.features.mcp.analyser.reuse import record as records
from agentguard.features.mcp.analyser.reuse.record import Record
from agentguard.features.mcp.analyser.reuse.store import Store
from agentguard.git.stored import StoredSnapshot
from agentguard.secrets.redaction import redact

_ACTS_AS_IT_LOADS = rb"(?m)^(?:@|\w+[.(\[])"  # a decorator, call or store at the top level


def record_of(files: StoredSnapshot, package: Package, patterns: Sequence[SecretPattern]) -> Record:
    store = Store(files.repository.git_dir, package.root)
    candidates = []
    for earlier in map(records.parsed, store.texts()):
        if not (edited := _edited(files, package, earlier)):
            return earlier
        candidates.append((earlier, edited))
    nearest = min(candidates, key=lambda candidate: len(candidate[1]), default=None)
    record = (_updated(files, package, *nearest) if nearest else None) or _analysed(files, package, {})
    # Names and descriptions are the source's own words, and a secret among them must not be copied.
    checked = set(records.strings_in(nearest[0].servers)) if nearest else set()
    said = "\n".join(sorted(set(records.strings_in(record.servers)) - checked))
    if redact(said, patterns) == said:
        store.add(records.serialised(record))
    return record


def _edited(files: StoredSnapshot, package: Package, record: Record) -> dict[str, str]:
    """The new version of each file that differs from the record, or that has joined or left the package."""
    now = {path: records.version(files, path) for path in {*record.inputs, *package.sources}}
    moved = set(record.sources) ^ set(package.sources)
    return {path: now[path] for path in sorted(now) if now[path] != record.inputs.get(path, "") or path in moved}


def _updated(files: StoredSnapshot, package: Package, earlier: Record, edited: Mapping[str, str]) -> Record | None:
    from agentguard.features.mcp.analyser.reuse.impact import impact_of

    if not earlier.servers or any(server.sdk.is_hand_written for server in earlier.servers):
        return None
    if not (impact := impact_of(files, earlier, edited)):
        return None
    kept = records.relocated(earlier, impact.moves)._replace(inputs={**earlier.inputs, **edited})
    if not (impact.stale_tools or impact.may_declare) and list(earlier.sources) == package.sources:
        return kept
    if any(TOOLS in server.unlisted for server in earlier.servers):
        return None  # tools are then guessed from what all the runs have made
    tools = [tool for server in kept.servers for tool in server.tools]
    counts = Counter(tool.name for tool in tools)
    known = {
        tool.name: tool.behaviour
        for tool in tools
        if tool.behaviour and counts[tool.name] == 1 and tool.name not in impact.stale_tools
    }
    fresh = _analysed(files, package, known)
    newly_loaded = (content(files, path) for path in {*fresh.reached} - {*kept.reached})
    if known and any(re.search(_ACTS_AS_IT_LOADS, text) for text in newly_loaded):
        return None  # it may have changed what the other tools use
    return records.merged(kept, fresh)


def _analysed(files: StoredSnapshot, package: Package, known: Mapping[str, Behaviour]) -> Record:
    from agentguard.features.mcp.analyser.recording import analyse_and_record

    return analyse_and_record(files, package, known)
