"""What rules are handed: a snapshot with its config, divided among the agents in it."""

from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from agentguard.base import config, limits, paths
from agentguard.base.errors import Skip, UnreadableError, UsageError
from agentguard.base.model import GENERIC, Location, Provenance
from agentguard.engine import baseline
from agentguard.engine.inputs import Input
from agentguard.engine.profiles import DEFAULT_RUNTIME, agent_profile
from agentguard.git.change import Change
from agentguard.git.ignore import PathSet
from agentguard.git.snapshot import Snapshot
from agentguard.git.stored import StoredSnapshot

if TYPE_CHECKING:
    from agentguard.engine.renames import Renames


class _Remembers(Protocol):
    memo: dict[object, Any]  # for `once` alone


Owner = TypeVar("Owner", bound=_Remembers)
Value = TypeVar("Value")


def once(read: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """Run a reader once for each Scope or Project, however many rules need it. A refusal is remembered too."""

    @wraps(read)
    def remembered(owner: Owner) -> Value:
        if read not in owner.memo:
            try:
                owner.memo[read] = read(owner)
            except (Skip, UnreadableError) as refusal:
                owner.memo[read] = refusal
        value: Value = owner.memo[read]
        if isinstance(value, Skip | UnreadableError):
            raise value
        return value

    return remembered


class Project:
    """`change` is set when a commit is judged. `focus` is the folder or file that the user asked about.

    Without `honours_excuses`, the project's config, baseline and allow markers count for nothing.
    """

    def __init__(
        self,
        files: Snapshot,
        change: Change | None = None,
        focus: str = "",
        profile: str = "",
        honours_excuses: bool = True,
    ) -> None:
        self.honours_excuses = honours_excuses
        self.files = files
        self.change = change
        self.focus = focus
        self.memo: dict[object, Any] = {}
        self.profile = agent_profile()
        self._forced_profile = profile
        self._inputs: dict[Input[Any], object] = {}
        self._is_agent: dict[str, bool] = {}
        self._roots: dict[str, str] = {}
        self._scopes: dict[str, Scope] = {}

    def provide(self, key: Input[Value], value: Value) -> None:
        """Give the rules an input. Readers remember their results, so it cannot change once it is set or read."""
        if key in self._inputs:
            raise RuntimeError("an input was provided twice, or after a rule had read it")
        self._inputs[key] = value

    def given(self, key: Input[Value]) -> Value:
        return cast(Value, self._inputs.setdefault(key, key.default))

    @cached_property
    def config(self) -> config.Config:
        return config.parse(self._setting_file(config.CONFIG_FILE))

    @cached_property
    def exclude(self) -> PathSet:
        """The paths that the config leaves out."""
        return PathSet(self.config.exclude)

    @cached_property
    def accepted(self) -> frozenset[str]:
        """The fingerprints in the baseline."""
        return frozenset(entry.fingerprint for entry in baseline.parse(self._setting_file(config.BASELINE_FILE)))

    @cached_property
    def renames(self) -> "Renames | None":
        """The other names of the files in the baseline, if there is one."""
        if not (entries := baseline.parse_both_sides(self._setting_file(config.BASELINE_FILE))):
            return None
        from agentguard.engine.renames import Renames

        return Renames(self.files, entries)

    @property
    def provenance(self) -> Provenance:
        files, repository = self.files, self.files.repository
        if files.revision or not repository:
            return Provenance(files.name, files.revision)
        return Provenance(files.name, repository.head, "staged" if isinstance(files, StoredSnapshot) else "on disk")

    @property
    def base(self) -> str:
        """The folder that a report's paths start from."""
        return paths.folder_of(self.focus) if self.focus and self.files.mode(self.focus) else self.focus

    @cached_property
    def judged(self) -> list[str]:
        """The paths to check: those that the commit changes or deletes, with links to them, or else all in focus."""
        return self.included(self._in_focus)

    @property
    def excluded(self) -> list[str]:
        """The files that would be checked but for `exclude`."""
        if not self.exclude:
            return []
        judged = set(self.judged)
        return [path for path in self._in_focus if path not in judged and self.files.mode(path)]

    @cached_property
    def _in_focus(self) -> list[str]:
        if self.change:
            touched = self.change.paths | self.change.aliases.links
            return sorted(path for path in touched if paths.within(path, self.focus))
        return [self.focus] if self.files.mode(self.focus) else self.files.under(self.focus)

    @cached_property
    def scopes(self) -> list["Scope"]:
        """The folder in focus, or the agent around it, and each agent that has a path to check."""
        roots = {self.root_of(paths.join(self.focus, self.profile.manifest)), *self.judged_by_root}
        return [self.scope(root) for root in sorted(roots)]

    @cached_property
    def judged_by_root(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path in self.judged:
            groups.setdefault(self.root_of(path), []).append(path)
        return groups

    @cached_property
    def parents(self) -> list["Project"]:
        """The project as it was before the commit, under today's config."""
        return [self._alike(files, None) for files in self.change.parents] if self.change else []

    def derived(self, change: Change) -> "Project":
        """Another commit, judged under this project's settings."""
        return self._alike(change.snapshot, change)

    def _alike(self, files: Snapshot, change: Change | None) -> "Project":
        other = Project(files, change, self.focus, self._forced_profile, self.honours_excuses)
        other.config, other.exclude, other.accepted = self.config, self.exclude, self.accepted
        other.renames = self.renames
        return other

    def _setting_file(self, path: str) -> bytes | None:
        try:
            return self.files.read(path) if self.honours_excuses else None
        except UnreadableError as error:
            raise UsageError(f"cannot read {path}: {error.cause}") from None

    def included(self, candidates: Iterable[str]) -> list[str]:
        exclude = self.exclude
        return [path for path in candidates if path not in exclude] if exclude else list(candidates)

    def scope(self, root: str) -> "Scope":
        if root not in self._scopes:
            self._scopes[root] = Scope(self, root)
        return self._scopes[root]

    def root_of(self, path: str) -> str:
        """The nearest agent around a path, or the top."""
        if (folder := paths.folder_of(path)) not in self._roots:
            self._roots[folder] = next(filter(self.is_agent, paths.enclosing(path)), "")
        return self._roots[folder]

    def is_agent(self, root: str) -> bool:
        if root not in self._is_agent:
            self._is_agent[root] = self._decide_agent(root)
        return self._is_agent[root]

    def _decide_agent(self, root: str) -> bool:
        chosen, manifest = self._forced_profile or self.config.profile, paths.join(root, self.profile.manifest)
        if chosen == GENERIC or manifest in self.exclude:
            return False
        if chosen == self.profile.name:
            forced_root = self.focus if self._forced_profile and not self.files.mode(self.focus) else ""
            if self.files.mode(manifest) or (root == forced_root and not self._only_holds_agents(root)):
                return True
        if self.profile.is_agent(self.files, root):
            return True
        # A commit that deletes or wrecks the manifest breaks the agent, unless the rest of it goes too.
        return bool(
            self.change
            and not self.change.is_reversed
            and manifest in self.change.paths
            and (self.files.mode(manifest) or self.profile.has_agent_files(self.files, root))
            and any(self.profile.is_agent(parent, root) for parent in self.change.parents)
        )

    def _only_holds_agents(self, root: str) -> bool:
        """Whether a folder has manifests below it, and no instructions of its own."""
        nested = any(paths.within(path, root) for path in self.included(self.files.named(self.profile.manifest)))
        return nested and not self.files.mode(paths.join(root, self.profile.instructions))


class Scope:
    """One agent, or the part of a repository that no agent owns. `name` is a path from its root."""

    def __init__(self, project: Project, root: str) -> None:
        self.project = project
        self.files = project.files
        self.root = root
        self.is_agent = project.is_agent(root)
        self.memo: dict[object, Any] = {}

    @property
    def profile_name(self) -> str:
        return self.project.profile.name if self.is_agent else GENERIC

    @property
    def manifest(self) -> str:
        """The path of the agent's manifest, whether or not the file is there."""
        return self.path(self.project.profile.manifest)

    @property
    def runtime(self) -> str:
        """The coding agent that runs this agent."""
        return self.project.profile.runtime(self) if self.is_agent else DEFAULT_RUNTIME

    def path(self, name: str) -> str:
        return paths.join(self.root, name)

    def at(self, name: str, line: int = 0) -> Location:
        return Location(self.path(name), line)

    def has(self, name: str) -> bool:
        return self.files.is_file(self.path(name))

    def read(self, name: str, limit: int = limits.TEXT_BYTES) -> bytes | None:
        return self.files.read(self.path(name), limit)

    @cached_property
    def judged(self) -> list[str]:
        """This scope's files to check. A rule about single files reads no others."""
        judged = self.project.judged_by_root.get(self.root, [])
        return [path for path in judged if self.files.mode(path)] if self.project.change else judged

    def under(self, name: str) -> list[str]:
        """This scope's paths in a folder, staged or not."""
        return self.owned(self.files.under(self.path(name)))

    def named(self, file_name: str) -> list[str]:
        """This scope's paths with this last part, staged or not."""
        return self.owned(paths.sorted_under(self.files.named(file_name), self.root))

    def owned(self, candidates: Iterable[str]) -> list[str]:
        """Those that are neither excluded nor another agent's."""
        return [path for path in self.project.included(candidates) if self.project.root_of(path) == self.root]
