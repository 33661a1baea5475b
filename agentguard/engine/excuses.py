"""What a report says of a repository's excuses: those in force, and those that a change adds."""

from collections.abc import Iterable, Iterator, Sequence

from agentguard.base import config, paths
from agentguard.base.config import BASELINE_FILE, CONFIG_FILE
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import INFO, Excuse, Excused, Location
from agentguard.base.wording import counted, listed
from agentguard.engine import baseline
from agentguard.engine.project import Project
from agentguard.git.change import Change
from agentguard.git.stored import Entry, StoredSnapshot


def unjudged(project: Project) -> Iterator[Excused]:
    """The files and the rules that the config keeps out of this run. A commit does not run INFO rules."""
    yield from (Excused(Excuse.EXCLUDE, at=Location(path)) for path in project.excluded)
    for name, level in project.config.severity.items():
        if level is None or (level is INFO and project.change):
            yield Excused(Excuse.RULE_OFF, name)


def distinct(excused: Iterable[Excused]) -> tuple[Excused, ...]:
    """Several commits can show one finding, each time on another line."""
    return tuple({(item.by, item.code, item.at.path, item.fingerprint): item for item in excused}.values())


def marker_notes(newly_marked: Sequence[Excused]) -> list[str]:
    places = dict.fromkeys(str(item.at) for item in newly_marked)
    codes = dict.fromkeys(item.code for item in newly_marked)
    subject = "A new allow marker excuses" if len(places) == 1 else f"{len(places):,} new allow markers excuse"
    return [f"{subject} {listed(codes)} at {listed(places)}."] if places else []


def setting_notes(change: Change) -> list[str]:
    """A note for the config, and one for the baseline, if the change edits it or the file that it links to."""
    notes = []
    for name, describe in ((CONFIG_FILE, _config_additions), (BASELINE_FILE, _baseline_additions)):
        if not edits(change, name):
            continue
        try:
            added = list(describe(change.snapshot.read(name), [parent.read(name) for parent in change.parents]))
        except (UsageError, UnreadableError):
            added = []  # one side does not load, so the two cannot be compared
        real = change.snapshot.resolve(name)
        link = f" (a link to {real})" if real and real != name else ""
        notes.append(f"{name}{link} changes" + (f": it now {'; '.join(added)}." if added else "."))
    return notes


def edits(change: Change, path: str) -> bool:
    """Whether a file reads differently than in every parent, with symlinks followed."""
    now = _entry_behind(change.snapshot, path)
    return all(_entry_behind(parent, path) != now for parent in change.parents)


def _entry_behind(files: StoredSnapshot, path: str) -> Entry | None:
    real = files.resolve(path)
    return files.entry(real or path)


def settings_in_force(project: Project) -> tuple[str, ...]:
    """The config and the baseline, where they exist, as paths from the folder that was checked."""
    names = (CONFIG_FILE, BASELINE_FILE) if project.honours_excuses else ()
    return tuple(paths.seen_from(project.base, name) for name in names if project.files.is_file(name))


def _config_additions(content: bytes | None, earlier: Iterable[bytes | None]) -> Iterator[str]:
    now, before = config.parse(content), [config.parse(old) for old in earlier]
    old_lines = {line for old in before for line in old.exclude}
    if lines := [line for line in now.exclude if line not in old_lines and not line.startswith("!")]:
        yield f"excludes {listed(f'`{line}`' for line in lines)}"
    old_levels = {entry for old in before for entry in old.severity.items()}
    if levels := [entry for entry in now.severity.items() if entry not in old_levels]:
        yield "sets " + listed(f"{name} to {level.name.lower() if level else 'off'}" for name, level in levels)
    if all(now.profile != old.profile for old in before):
        yield f"has the profile {now.profile}"


def _baseline_additions(content: bytes | None, earlier: Iterable[bytes | None]) -> Iterator[str]:
    known = {entry.fingerprint for old in earlier for entry in baseline.parse(old)}
    if added := [entry for entry in baseline.parse(content) if entry.fingerprint not in known]:
        places = listed(dict.fromkeys(f"{entry.code} in {entry.path}" for entry in added), most=3)
        yield f"accepts {counted(len(added), 'more finding')}, {places}"
