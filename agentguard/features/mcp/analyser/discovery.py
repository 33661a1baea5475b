"""Find the packages that may hold a server, by file names and text alone. Every commit of source code runs this."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.decoding import UTF8, decode, encoding_of
from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.mcp import SOURCE_SUFFIXES
from agentguard.git.change import Change
from agentguard.git.snapshot import Snapshot

BUILT_FOLDERS = frozenset({"dist", "build", "out", "lib", "bin", "esm", "cjs"})
FOREIGN_FOLDERS = frozenset({"node_modules", "site-packages", ".venv", "venv", ".tox", "vendor", ".git"})
_ASIDES = frozenset({"example", "examples", "samples", "docs", "scripts"})
_TEST_ENDINGS = ("_test", ".test", ".spec", "-test", ".d", ".fixture")
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt")
_LIKELY_WORDS = ("mcp", "server", "tool", "main", "index", "app")
_LIKELY_NAMES = ("server.py", "mcp_server.py", "main.py", "server.ts", "index.ts", "server.js", "index.js")
_WORDS = (b"contextprotocol/sdk/server", b"contextprotocol/server", b"mcp.server", b"fastmcp", b"tools/list")
_WORD_PAIRS = ((b"from mcp import", b"server"), (b"serverInfo", b"protocolVersion"))
UNSUPPORTED = ("mcp-framework", "xmcp", "tmcp", "mcp-handler", "mcp-use", "mcp-lite", "@rekog/mcp-nest", "agents/mcp")
_SDK_DEPENDENCY = rb"""(?mx)
    @modelcontextprotocol/s                                     # sdk or server
  | (?: ^ | ["'] ) (?:fast)? mcp \s* (?: [\[<>=~"'] | $ )       # a requirement, with extras or a version
"""
_SDK_IMPORT = r"""(?x)
    @modelcontextprotocol/ (?:sdk/)? server
  | ["'] fastmcp ["']
  | (?: from | import ) [ ] (?: fastmcp | mcp\.server )
"""
_MOST_SEARCHED = 2000
_NEIGHBOURS = 32
_SUBFOLDERS = 8


class Package(NamedTuple):
    root: str
    sources: list[str]


@once
def packages(scope: Scope) -> list[Package]:
    """The packages with a file to check. In a commit, only those where a server may be near the change."""
    project, files = scope.project, scope.files
    base = paths.folder_of(project.focus) if files.mode(project.focus) else project.focus
    roots: dict[str, str] = {}
    groups: dict[str, list[str]] = {}

    def root_of(path: str) -> str:
        if (folder := paths.folder_of(path)) not in roots:
            roots[folder] = _root_of(files, path, scope.root)
        return roots[folder]

    change = project.change
    for path in project.judged_by_root.get(scope.root, []):
        if is_source(paths.below(path, base)) and not (change and _is_only_reported(change, path)):
            groups.setdefault(root_of(path), []).append(path)
    if not change:
        return [Package(root, sources) for root, sources in groups.items()]
    found = []
    for root, changed in groups.items():
        if change.is_reversed or _is_near_a_server(change, root, changed):
            sources = [path for path in files.under(root) if is_source(paths.below(path, base))]
            own = [path for path in scope.owned(sources) if root_of(path) == root]
            # In a huge package only the likeliest files are searched. What they import is still followed.
            found.append(Package(root, sorted({*filter(files.mode, changed), *_likeliest(own)[:_MOST_SEARCHED]})))
    return found


def _is_only_reported(change: Change, path: str) -> bool:
    """A parent is also checked where the commit has findings, but these came from the packages that it changes."""
    return change.is_reversed and path not in change.parents[0].patched and path not in change.aliases.links


def speaks_of_mcp(files: Snapshot, package: Package) -> bool:
    return any(is_marked(files, path) for path in _likeliest(package.sources))


def is_source(path: str) -> bool:
    """Code that may be a server's own: not a test, a fixture or someone else's package."""
    if not path.endswith(SOURCE_SUFFIXES):
        return False
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    is_test = (
        stem.startswith(("test_", "test-")) or stem.endswith(_TEST_ENDINGS) or stem in ("conftest", "test", "tests")
    )
    return not is_test and not any(map(paths.is_test_folder, folders)) and FOREIGN_FOLDERS.isdisjoint(folders)


def is_aside(path: str) -> bool:
    """Whether a file is an example or a helper script, and no part of what its package builds."""
    return not _ASIDES.isdisjoint(path.split("/"))


def is_aside_from(path: str, servers: Iterable[str]) -> bool:
    """Whether a file is no part of the servers in these files. If one of them is an example, any file may be."""
    return is_aside(path) and not any(map(is_aside, servers))


def _root_of(files: Snapshot, path: str, top: str) -> str:
    """The nearest folder with a manifest. A requirements.txt is too often found beside a mere script to count."""
    for folder in paths.enclosing(path):
        is_root = any(files.mode(paths.join(folder, name)) for name in _MANIFESTS[:-1])
        if folder == top or (is_root and paths.name_of(folder) not in BUILT_FOLDERS):
            return folder
    return top


def _is_near_a_server(change: Change, root: str, changed: list[str]) -> bool:
    """Whether a changed file could be a server or its helper, without reading the whole package."""
    files = change.snapshot
    if any(is_marked(files, path) for path in changed):
        return True
    folders = list(
        dict.fromkeys(folder for path in changed for folder in paths.enclosing(path) if paths.within(folder, root))
    )
    manifests = (content(files, paths.join(folder, name)) for folder in folders for name in _MANIFESTS)
    if any(_depends_on_an_sdk(manifest) for manifest in manifests):
        return True
    return any(is_marked(files, path) for path in _neighbours(change, folders, changed))


def _depends_on_an_sdk(manifest: bytes) -> bool:
    if b"mcp" not in manifest and b"@modelcontextprotocol/" not in manifest:
        return False
    return bool(re.search(_SDK_DEPENDENCY, manifest))


def _neighbours(change: Change, folders: list[str], changed: list[str]) -> list[str]:
    """A few files in the same language: those in the folders around the change, and likely ones in their subfolders."""
    files, revision = change.snapshot, change.parents[0].revision
    if not revision:
        return []  # the first commit changes every file
    wanted = [f"./{folder}/" if folder else "./" for folder in folders[:_NEIGHBOURS]]
    # Listing all that is under these folders would take most of a commit's time in a large repository.
    beside = paths.decode(files.repository.run("ls-tree", "-z", "--name-only", "--full-tree", revision, "--", *wanted))
    languages = {path.endswith(".py") for path in changed}
    names = beside.split("\0")[:-1]
    subfolders = _likeliest(name for name in names if "." not in paths.name_of(name))[:_SUBFOLDERS]
    names += [f"{folder}/{name}" for folder in subfolders for name in _LIKELY_NAMES]
    near = _likeliest(
        name for name in names if name.endswith(".py") in languages and name not in changed and is_source(name)
    )
    return list(islice(filter(files.mode, near), _NEIGHBOURS))


def _likeliest(candidates: Iterable[str]) -> list[str]:
    """The files, those first whose path suggests a server, and among equals the shallowest."""

    def unlikeliness(path: str) -> tuple[int, int]:
        ranks = (rank for rank, word in enumerate(_LIKELY_WORDS) if word in path.lower())
        return next(ranks, len(_LIKELY_WORDS)), path.count("/")

    return sorted(candidates, key=unlikeliness)


def names_an_sdk(text: str) -> bool:
    return ("mcp" in text or "@modelcontextprotocol/" in text) and bool(re.search(_SDK_IMPORT, text))


def is_bundle(text: str) -> bool:
    """Whether a bundler has copied the SDK into the file."""
    return "assertCapabilityForMethod" in text and "_requestHandlers" in text


def is_marked(files: Snapshot, path: str) -> bool:
    """Whether a file speaks of MCP."""
    return _has_marks(content(files, path))


def is_marked_text(text: str) -> bool:
    return _has_marks(text.encode(errors="replace"))


def _has_marks(text: bytes) -> bool:
    if any(word in text for word in _WORDS) or any(one in text and other in text for one, other in _WORD_PAIRS):
        return True
    named = (name for name in UNSUPPORTED if name.encode() in text) if b"mcp" in text else ()
    return any(f"{quote}{name}".encode() in text for name in named for quote in "'\"")


def content(files: Snapshot, path: str) -> bytes:
    """A file's bytes, in a form that ASCII words can be found in."""
    try:
        raw = files.raw(path) if files.is_file(path) else b""
    except UnreadableError:
        return b""  # the secret rules name a file that cannot be read
    return raw if encoding_of(raw) == UTF8 else decode(raw, "replace").encode()
