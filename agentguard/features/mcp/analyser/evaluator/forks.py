"""Run several paths from one state, and merge what they did."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentguard.features.mcp.analyser.evaluator.branches import Branch
from agentguard.features.mcp.analyser.evaluator.state import State
from agentguard.features.mcp.analyser.evaluator.values import (
    HAZARDS,
    Frame,
    Guard,
    Stored,
    Value,
    either,
    loaded,
    sanitized,
)
from agentguard.features.mcp.analyser.evaluator.verdicts import with_proof
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Node

_NONE: frozenset[Guard] = frozenset()
_ALL_PASSED = frozenset(Guard((), hazard) for hazard in HAZARDS)  # with no source, a guard is on every argument
_VARIABLES_IN_A_STEP = 50  # copying them takes time too


class _Path(NamedTuple):
    value: Value
    left: str
    changes: list[dict[str, Stored]]
    guards: frozenset[Guard]
    assumed: frozenset[Guard]


class Fork:
    """Runs several paths from one state. Only local variables are kept apart; objects are shared."""

    def __init__(self, machine: State, frame: Frame) -> None:
        self.machine = machine
        self.frame = frame
        self.frames = _local_frames(frame)
        self.before = [frame.variables.copy() for frame in self.frames]
        self.stores = [frame.stores for frame in self.frames]
        self.paths: list[_Path] = []
        machine.steps += sum(map(len, self.before)) // _VARIABLES_IN_A_STEP

    def take(
        self, body: Node, assumed: frozenset[Guard] = _NONE, test: Node | None = None, is_aside: bool = False
    ) -> None:
        machine, activation = self.machine, self.machine.activation
        guards, outer, branch = machine.guards, activation.assumed, machine.branch
        gained = assumed - guards if assumed else _NONE
        if gained:
            machine.guards, activation.assumed = guards | gained, outer | gained
        side = branch
        if not machine.trace:
            side = machine.branch = Branch(branch, fork=self, test=test)
            side.is_aside = is_aside
        value = machine.evaluate(body, self.frame)
        if side is not branch:
            side.has_left |= activation.left in ("return", "throw")
        self.paths.append(_Path(sanitized(value, assumed), activation.left, self._undone(), machine.guards, gained))
        machine.guards, machine.branch, activation.assumed, activation.left = guards, branch, outer, ""

    def _undone(self) -> list[dict[str, Stored]]:
        """Put the variables back as they were. Returns those that the path changed, for each frame."""
        changes: list[dict[str, Stored]] = []
        for position, frame in enumerate(self.frames):
            if frame.stores == self.stores[position]:
                changes.append({})
                continue
            variables, before = frame.variables, self.before[position]
            changes.append({name: value for name, value in variables.items() if value is not before.get(name)})
            variables.update(before)
        return changes

    def merge(self) -> Value:
        machine = self.machine
        continuing = [path for path in self.paths if path.left in ("", "jump")]
        here = [path for path in continuing if not path.left]
        if not here:
            machine.activation.left = "jump" if continuing else self.paths[0].left
        if not continuing:
            return NOTHING
        if not machine.trace and any(path.left == "return" for path in self.paths):
            machine.branch = machine.branch.aside()  # the rest of this function runs only if it did not return
        for position, frame in enumerate(self.frames):
            if changed := [name for path in continuing for name in path.changes[position]]:
                frame.variables.update(self._merged(position, changed, continuing))
        here = here or continuing
        if any(path.guards is not machine.guards for path in continuing):
            # A check counts if any path made it, since many are optional. What a test proved counts only on its path.
            made = _NONE.union(*(path.guards - path.assumed for path in continuing))
            machine.guards = made | frozenset.intersection(*(path.assumed for path in here))
        return either([path.value for path in here])

    def note_empty(self, path: _Path, names: Iterable[str]) -> None:
        """These variables are empty on this path. That matters where another has changed one, as by quoting it."""
        for name in names:
            for position, before in enumerate(self.before):
                if name in before and any(name in other.changes[position] for other in self.paths):
                    path.changes[position].setdefault(name, sanitized(loaded(before[name]), _ALL_PASSED))

    def results(self, path: _Path) -> Iterator[Stored]:
        """A path's value, and what it leaves in the variables that any path has changed."""
        yield path.value
        for position, before in enumerate(self.before):
            for name in (name for other in self.paths for name in other.changes[position]):
                yield path.changes[position].get(name) or before.get(name, NOTHING)

    def _merged(self, position: int, changed: list[str], paths: list[_Path]) -> dict[str, Stored]:
        before, merged = self.before[position], {}
        for name in dict.fromkeys(changed):
            held = [(value, path) for path in paths if (value := path.changes[position].get(name) or before.get(name))]
            values = [value for value, _ in held]
            if all(value is values[0] for value in values):
                merged[name] = values[0]
            else:
                merged[name] = either([as_left(loaded(value), path.assumed, values) for value, path in held])
        return merged


def as_left(value: Value, guards: frozenset[Guard], rivals: Sequence[Stored]) -> Value:
    """A value as one of several paths leaves it, with what that path's tests proved."""
    return with_proof(sanitized(value, guards), guards, rivals) if guards else value


def _local_frames(frame: Frame) -> list[Frame]:
    frames = [frame]
    while frame is not frame.home and frame.parent:
        frame = frame.parent
        frames.append(frame)
    return frames
