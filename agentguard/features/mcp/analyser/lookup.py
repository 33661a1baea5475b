"""A package's servers in a commit. Only what differs from an earlier analysis is analysed again."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from agentguard.base.config import SecretPattern
from agentguard.edits.cache import Cache, Kind, strings_in
from agentguard.features.mcp import analyser
from agentguard.features.mcp.analyser import model
from agentguard.features.mcp.analyser.discovery import Package, is_marked
from agentguard.features.mcp.analyser.reuse import record as records
from agentguard.features.mcp.analyser.reuse.record import Footing, Record
from agentguard.git.change import Change
from agentguard.git.stored import PatchedSnapshot, StoredSnapshot
from agentguard.secrets.redaction import redact

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.reuse.impact import Impact

_MODELS = [value for value in vars(model).values() if hasattr(value, "_fields")]
_KIND = Kind("mcp", [analyser], [Record, Footing, *_MODELS])


def record_of(change: Change, package: Package, patterns: Sequence[SecretPattern]) -> Record:
    files = change.snapshot
    store = Cache(files.repository.git_dir, _KIND, package.root)
    earlier, edited = _nearest(files, package, store)
    if earlier and not edited:
        return earlier
    impact = _impact(files, package, earlier, edited) if earlier else None
    if earlier and impact and impact.is_complete:
        kept = impact.kept
        store.add(kept.sources, kept.inputs, kept)
        if not any(_is_of(earlier, parent, edited) for parent in change.parents):
            return kept
        return kept._replace(servers=[server._replace(is_as_before=True) for server in kept.servers])
    from agentguard.features.mcp.analyser import recording  # it loads the evaluator, which many commits do without

    record = (impact and recording.renewed(files, package, impact.kept)) or recording.recorded(files, package)
    # Names and descriptions are the source's own words, and a secret among them must not be copied.
    checked = strings_in(earlier.servers) if earlier else set()
    said = "\n".join(sorted(strings_in(record.servers) - checked))
    if redact(said, patterns) == said:
        store.add(record.sources, record.inputs, record)
    return record


def _nearest(files: StoredSnapshot, package: Package, store: Cache) -> tuple[Record | None, dict[str, str]]:
    """The record from which the fewest files differ, and the new version of each of those."""
    version = cache(partial(records.version, files))
    candidates = []
    for entry in store.entries():
        sources, inputs = entry.load(), entry.load()  # they come first, so that only one record need be read whole
        moved = set(sources) ^ set(package.sources)  # they have joined the package, or left it
        differing = moved.union(path for path in inputs if version(path) != inputs[path])
        candidates.append((differing, entry))
        if not differing:
            break
    if not candidates:
        return None, {}
    differing, entry = min(candidates, key=lambda candidate: len(candidate[0]))
    return entry.load(), {path: version(path) for path in sorted(differing)}


def _is_of(record: Record, parent: PatchedSnapshot, edited: Iterable[str]) -> bool:
    """Whether it is the parent's own record. Only the files that differ from the commit can tell the two apart."""
    telling = {*edited, *filter(record.inputs.__contains__, parent.patched)}
    return all(records.version(parent, path) == record.inputs.get(path, "") for path in telling)


def _impact(files: StoredSnapshot, package: Package, earlier: Record, edited: Mapping[str, str]) -> "Impact | None":
    """None means that nothing of the record is worth keeping."""
    from agentguard.features.mcp.analyser.reuse.impact import impact_of

    # A hand-written server has none of the declarations that the impact looks for, so any edit may make or change one.
    with_an_sdk = [server for server in earlier.servers if not server.sdk.is_hand_written]
    may_be_by_hand = not earlier.servers or len(with_an_sdk) < len(earlier.servers)
    is_unsure = may_be_by_hand and any(path in earlier.reached or is_marked(files, path) for path in edited)
    if (is_unsure and not with_an_sdk) or not (impact := impact_of(files, package, earlier, edited)):
        return None
    if is_unsure:
        return impact._replace(is_complete=False)
    return impact if impact.is_complete or with_an_sdk else None
