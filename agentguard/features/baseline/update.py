"""Change the baseline file, one caller at a time."""

import hashlib
import os
import tempfile
from typing import NamedTuple

from filelock import BaseFileLock, FileLock

from agentguard.base.config import BASELINE_FILE
from agentguard.base.model import Finding
from agentguard.edits import files
from agentguard.engine import baseline
from agentguard.engine.baseline import Allowance
from agentguard.features.baseline.importing import Imported, imported
from agentguard.features.baseline.search import Judge, Search
from agentguard.features.leaks import commits
from agentguard.git.repository import Repository, nearest_work_tree
from agentguard.secrets.redaction import redact


class Request(NamedTuple):
    fingerprints: list[str]
    reason: str
    everything: bool  # every current finding
    with_history: bool
    prune: bool
    imports: bool  # what other scanners accept


class Update(NamedTuple):
    place: str  # of the file, or empty if it needed no change
    accepted: list[Allowance]
    dropped: list[Allowance]
    was_conflicted: bool
    never_committed: list[Finding]  # among those that were accepted in bulk
    imported: Imported | None


def update(request: Request, options: commits.Options, judge: Judge) -> Update:
    """Rewrite the baseline around the current folder."""
    work_tree = nearest_work_tree(os.path.realpath("."))
    top = work_tree or "."
    with _lock(work_tree):
        content = files.current(top, BASELINE_FILE)
        before = baseline.parse_both_sides(content)
        search = Search(top, options, judge)
        stale = search.stale(before) if request.prune else []
        carried = imported(top, search, before, request.with_history) if request.imports else None
        if carried:
            chosen = carried.entries
        elif request.everything:
            chosen = search.unaccepted(before, request.with_history)
        else:
            chosen = search.named(request.fingerprints)
        reason = redact(request.reason.strip())
        accepted = [entry._replace(reason=reason or entry.reason or "accepted in bulk") for entry in chosen]
        fresh = search.never_committed(accepted) if request.everything else []
        dropped = set(stale)
        after = baseline.updated([entry for entry in before if entry not in dropped], accepted)
        place = ""
        if after != before or baseline.is_conflicted(content):
            place = os.path.join(top, BASELINE_FILE)
            files.replace(place, baseline.serialise(after))
    return Update(place, accepted, stale, baseline.is_conflicted(content), fresh, carried)


def _lock(work_tree: str | None) -> BaseFileLock:
    """Calls take turns, or the last to write would drop the others' entries. The lock is not among the user's files."""
    git_dir = Repository(work_tree).git_dir if work_tree else None
    if git_dir and os.access(git_dir, os.W_OK):  # an agent's sandbox may keep it read-only
        return FileLock(os.path.join(git_dir, "agentguard-baseline.lock"))
    folder = hashlib.sha256(os.fsencode(os.path.realpath(work_tree or "."))).hexdigest()[:16]
    return FileLock(os.path.join(tempfile.gettempdir(), f"agentguard-baseline-{folder}.lock"))
