"""The calls that are dangerous with an argument in them: shells, evaluators and the file system."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agentguard.features.mcp.analyser import CODE, PATH, SHELL
from agentguard.features.mcp.analyser.evaluator import guards
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    Data,
    Foreign,
    Obj,
    Seq,
    Value,
    options,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.picture import Flow
from agentguard.features.mcp.analyser.syntax.form import Const

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.evaluator.machine import Machine


def _names(listing: str) -> frozenset[str]:
    """`os: remove rmdir; open` is os.remove, os.rmdir and open."""
    groups = (group.rpartition(":") for group in listing.split(";"))
    return frozenset(f"{owner.strip()}.{name}".lstrip(".") for owner, _, names in groups for name in names.split())


_SHELLS = _names(
    "child_process: exec execSync; shelljs: exec; os: system popen; subprocess: getoutput getstatusoutput;"
    "asyncio: create_subprocess_shell; asyncio.subprocess: create_subprocess_shell; child-process-promise: exec"
)
# These start a program directly, unless they are told to use a shell or the program is one.
_SPAWNERS = _names(
    "child_process: spawn spawnSync execFile execFileSync; execa: execa execaSync execaCommand execaCommandSync;"
    "execa cross-spawn; cross-spawn: spawn sync; subprocess: run call check_call check_output Popen;"
    "asyncio: create_subprocess_exec"
)
_STRING_SHELLS = _names("anyio: run_process open_process")  # a string goes to a shell, and a list does not
_SHELL_PROGRAMS = frozenset({"sh", "bash", "zsh", "dash", "cmd", "cmd.exe", "powershell", "powershell.exe", "pwsh"})
_PYTHON_EVALUATORS = _names("eval exec; builtins: eval exec")
_SCRIPT_EVALUATORS = _names(
    "eval Function; globalThis: eval Function; global: eval;"
    "vm: runInContext runInNewContext runInThisContext compileFunction Script"
)
_PYTHON_FILES = _names(
    "open; io: open; codecs: open; gzip: open; tarfile: open; zipfile: ZipFile; aiofiles: open; anyio: open_file;"
    "os: open remove unlink rmdir removedirs mkdir makedirs listdir scandir walk rename replace chmod symlink;"
    "shutil: copy copy2 copyfile copytree move rmtree; sqlite3: connect; git: Repo; git.Repo: init;"
    "openpyxl: load_workbook; docx: Document; pptx: Presentation; PIL.Image: open; fitz: open; pymupdf: open;"
    "pypdf: PdfReader; PyPDF2: PdfReader; pdfplumber: open; pandas: read_csv read_excel read_json read_parquet"
)
_FS_CALLS = _names(
    "readFile writeFile appendFile open readdir opendir mkdir rm rmdir unlink rename copyFile cp truncate symlink chmod"
    " createReadStream createWriteStream readJson writeJson outputFile remove copy move ensureDir emptyDir"
)
_TWO_PATHS = _names("rename replace copy copy2 copyfile copyFile copytree cp move symlink")
_PATH_METHODS = _names("read_text read_bytes write_text write_bytes open unlink rmdir mkdir iterdir glob rglob touch")
_FALLIBLE_PACKAGES = _names(
    "fs fs-extra child_process fetch node-fetch undici axios got ky open subprocess shutil requests httpx aiohttp"
    " urllib"
)


def inspect(machine: Machine, callee: Value, receiver: Value, name: str, arguments: Arguments) -> None:
    """Record what a library call, made while a handler is traced, does with the handler's arguments."""
    if not (trace := machine.trace):
        return
    if isinstance(callee, Foreign):
        name = callee.dotted.removesuffix("()")
        reached = list(_sinks(callee, arguments))
        if _prints(name, arguments):
            trace.prints.append(arguments.at)
    else:
        is_path = isinstance(receiver, Data) and name in _PATH_METHODS and arguments.at.path.endswith(".py")
        reached, name = [(PATH, [receiver])] * is_path, f"Path.{name}"
    if not machine.catching and (reached or (isinstance(callee, Foreign) and callee.package in _FALLIBLE_PACKAGES)):
        trace.uncaught = trace.uncaught or arguments.at
    for hazard, values in reached:
        for taint in taints_of(*values):
            machine.effects += 1
            weakness = guards.shortfall(taint, hazard, machine.marks)
            if taint.trace is trace and weakness is not None:
                argument = ".".join(taint.source)
                trace.flows.append(Flow(hazard, argument, name, arguments.at, taint.trail, weakness, taint.doubt))


def _prints(name: str, arguments: Arguments) -> bool:
    if arguments.at.path.endswith(".py"):
        return name == "print" and "file" not in arguments.keywords and not arguments.rest
    return name in ("console.log", "console.info")


def _sinks(callee: Foreign, arguments: Arguments) -> Iterator[tuple[str, Sequence[Value]]]:
    name, is_python = callee.dotted, arguments.at.path.endswith(".py")
    first = arguments.get(0, "args", "cmd", "command", "file", "path", "filename", "src", "name")
    if name in _SHELLS or name in _STRING_SHELLS:
        yield SHELL, [it for it in options(first) if isinstance(it, Data)]
    elif name in _SPAWNERS:
        yield SHELL, _shell_text(first, arguments, is_python)
    elif name in (_PYTHON_EVALUATORS if is_python else _SCRIPT_EVALUATORS):
        yield CODE, arguments.positional if callee.name == "Function" else [first]
    elif name in _PYTHON_FILES if is_python else _is_fs_call(callee):
        yield PATH, [first, *arguments.positional[1 : 1 + (callee.name.removesuffix("Sync") in _TWO_PATHS)]]


def _is_fs_call(callee: Foreign) -> bool:
    is_direct = callee.package in ("fs", "fs-extra", "graceful-fs") and "(" not in callee.dotted
    return is_direct and callee.name.removesuffix("Sync") in _FS_CALLS


def _shell_text(first: Value, arguments: Arguments, is_python: bool) -> list[Value]:
    """The values that a shell will read, when a program is started."""
    settings = [it.fields for value in arguments.positional[1:] for it in options(value) if isinstance(it, Obj)]
    wishes = [found["shell"] for found in (arguments.keywords, *settings) if "shell" in found]
    if any(all(isinstance(it, Const) and it.value for it in _stated(wish)) for wish in wishes):
        if is_python:  # with a list, only the first item is a command line
            return [value for it in options(first) for value in (it.items[:1] if isinstance(it, Seq) else [it])]
        return [it for value in arguments.positional[:2] for it in options(value) if not isinstance(it, Obj)]
    words = [word for value in arguments.positional for it in options(value) for word in _words(it)]
    programs = [(string(it) or "").rpartition("/")[2] for word in words[:1] for it in options(word)]
    if not _SHELL_PROGRAMS.intersection(programs):
        return []
    flags = [place for place, word in enumerate(words) if string(word) in ("-c", "-lc", "/c", "/C", "-Command")]
    return [word for place in flags for word in words[place + 1 : place + 2]]


def _stated(wish: Value) -> Sequence[Value]:
    """The options of a setting. One that is `true` unless something unseen changes it counts as true."""
    return [it for it in options(wish) if isinstance(it, Const)] or [wish]


def _words(value: Value) -> Sequence[Value]:
    return value.items if isinstance(value, Seq) else [value]
