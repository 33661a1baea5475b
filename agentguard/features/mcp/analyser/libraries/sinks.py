"""The calls that are dangerous with an argument in them: shells, evaluators and the file system."""

from collections.abc import Iterator, Sequence

from agentguard.features.mcp.analyser import CODE, PATH, SHELL
from agentguard.features.mcp.analyser.evaluator import sanitizers
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    Arguments,
    External,
    Obj,
    Seq,
    Symbolic,
    Value,
    loaded,
    options,
    string,
    taints_of,
)
from agentguard.features.mcp.analyser.model import Flow
from agentguard.features.mcp.analyser.syntax.ir import Const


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


def inspect(machine: Machine, callee: Value | None, receiver: Value | None, name: str, arguments: Arguments) -> None:
    """Record what a library call, made while a handler is traced, does with the handler's arguments."""
    if not (trace := machine.trace):
        return
    if isinstance(callee, External):
        name = callee.dotted.removesuffix("()")
        reached = list(_sinks(callee, arguments))
        if _prints(name, arguments):
            trace.prints.append(arguments.at)
    else:
        is_path = isinstance(receiver, Symbolic) and name in _PATH_METHODS and arguments.at.path.endswith(".py")
        reached = [(PATH, [receiver])] if receiver and is_path else []
        name = f"Path.{name}"
    if not machine.catching and (reached or (isinstance(callee, External) and callee.package in _FALLIBLE_PACKAGES)):
        trace.uncaught = trace.uncaught or arguments.at
    for hazard, values in reached:
        for taint in taints_of(*values):
            machine.note_effect()
            weakness = sanitizers.shortfall(taint, hazard, machine.guards)
            if taint.trace is trace and weakness is not None:
                argument = ".".join(taint.source)
                trace.flows.append(Flow(hazard, argument, name, arguments.at, taint.trail, weakness, taint.doubt))


def _prints(name: str, arguments: Arguments) -> bool:
    if arguments.at.path.endswith(".py"):
        return name == "print" and "file" not in arguments.keywords and not arguments.rest
    return name in ("console.log", "console.info")


def _sinks(callee: External, arguments: Arguments) -> Iterator[tuple[str, Sequence[Value]]]:
    name, is_python = callee.dotted, arguments.at.path.endswith(".py")
    first = arguments.get(0, "args", "cmd", "command", "file", "path", "filename", "src", "name")
    if name in _SHELLS or name in _STRING_SHELLS:
        yield SHELL, [option for option in options(first) if isinstance(option, Symbolic)]
    elif name in _SPAWNERS:
        yield SHELL, _shell_text(first, arguments, is_python)
    elif name in (_PYTHON_EVALUATORS if is_python else _SCRIPT_EVALUATORS):
        yield CODE, arguments.positional if callee.name == "Function" else [first]
    elif name in _PYTHON_FILES if is_python else _is_fs_call(callee):
        yield PATH, [first, *arguments.positional[1 : 1 + (callee.name.removesuffix("Sync") in _TWO_PATHS)]]


def _is_fs_call(callee: External) -> bool:
    is_direct = callee.package in ("fs", "fs-extra", "graceful-fs") and "(" not in callee.dotted
    return is_direct and callee.name.removesuffix("Sync") in _FS_CALLS


def _shell_text(first: Value, arguments: Arguments, is_python: bool) -> list[Value]:
    """The values that a shell will read, when a program is started."""
    settings = [
        option.fields for value in arguments.positional[1:] for option in options(value) if isinstance(option, Obj)
    ]
    wishes = [loaded(found["shell"]) for found in (arguments.keywords, *settings) if "shell" in found]
    if any(all(isinstance(option, Const) and option.value for option in _stated(wish)) for wish in wishes):
        if is_python:  # with a list, only the first item is a command line
            return [
                value
                for option in options(first)
                for value in (option.items[:1] if isinstance(option, Seq) else [option])
            ]
        return [
            option for value in arguments.positional[:2] for option in options(value) if not isinstance(option, Obj)
        ]
    words = [word for value in arguments.positional for option in options(value) for word in _words(option)]
    programs = [(string(option) or "").rpartition("/")[2] for word in words[:1] for option in options(word)]
    if not _SHELL_PROGRAMS.intersection(programs):
        return []
    flags = [place for place, word in enumerate(words) if string(word) in ("-c", "-lc", "/c", "/C", "-Command")]
    return [word for place in flags for word in words[place + 1 : place + 2]]


def _stated(wish: Value) -> Sequence[Value]:
    """The options of a setting. One that is `true` unless something unseen changes it counts as true."""
    return [option for option in options(wish) if isinstance(option, Const)] or [wish]


def _words(value: Value) -> Sequence[Value]:
    return value.items if isinstance(value, Seq) else [value]
