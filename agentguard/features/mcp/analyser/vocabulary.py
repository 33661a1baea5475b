"""The names and patterns that the analyser looks for."""

import re

from agentguard.base import paths


def names(listing: str) -> frozenset[str]:
    """`os: remove rmdir; open` is os.remove, os.rmdir and open."""
    groups = (group.rpartition(":") for group in listing.split(";"))
    return frozenset(f"{owner.strip()}.{name}".lstrip(".") for owner, _, listed in groups for name in listed.split())


SHELLS = names(
    "child_process: exec execSync; shelljs: exec; os: system popen; subprocess: getoutput getstatusoutput;"
    "asyncio: create_subprocess_shell; asyncio.subprocess: create_subprocess_shell; child-process-promise: exec"
)
# These start a program directly, unless they are told to use a shell or the program is one.
SPAWNERS = names(
    "child_process: spawn spawnSync execFile execFileSync; execa: execa execaSync execaCommand execaCommandSync;"
    "execa cross-spawn; cross-spawn: spawn sync; subprocess: run call check_call check_output Popen;"
    "asyncio: create_subprocess_exec"
)
STRING_SHELLS = names("anyio: run_process open_process")  # a string goes to a shell, and a list does not
SHELL_PROGRAMS = frozenset({"sh", "bash", "zsh", "dash", "cmd", "cmd.exe", "powershell", "powershell.exe", "pwsh"})
WRAPPER_PROGRAMS = names("sudo doas env nohup nice")  # they start the program that their next word names
READS_OF_THE_ENVIRONMENT = ("os.environ.get()", "os.getenv()")
PYTHON_EVALUATORS = names("eval exec; builtins: eval exec")
SCRIPT_EVALUATORS = names(
    "eval Function; globalThis: eval Function; global: eval;"
    "vm: runInContext runInNewContext runInThisContext compileFunction Script"
)
PYTHON_FILES = names(
    "open; io: open; codecs: open; gzip: open; tarfile: open; zipfile: ZipFile; aiofiles: open; anyio: open_file;"
    "os: open remove unlink rmdir removedirs mkdir makedirs listdir scandir walk rename replace chmod symlink;"
    "shutil: copy copy2 copyfile copytree move rmtree; sqlite3: connect; git: Repo; git.Repo: init;"
    "openpyxl: load_workbook; docx: Document; pptx: Presentation; PIL.Image: open; fitz: open; pymupdf: open;"
    "pypdf: PdfReader; PyPDF2: PdfReader; pdfplumber: open; pandas: read_csv read_excel read_json read_parquet"
)
FS_CALLS = names(
    "readFile writeFile appendFile open readdir opendir mkdir rm rmdir unlink rename copyFile cp truncate symlink chmod"
    " createReadStream createWriteStream readJson writeJson outputFile remove copy move ensureDir emptyDir"
)
TWO_PATHS = names("rename replace copy copy2 copyfile copyFile copytree cp move symlink")
PATH_METHODS = names("read_text read_bytes write_text write_bytes open unlink rmdir mkdir iterdir glob rglob touch")
FALLIBLE_PACKAGES = names(
    "fs fs-extra child_process fetch node-fetch undici axios got ky open subprocess shutil requests httpx aiohttp"
    " urllib"
)
# A pattern that starts with fixed text is searched ten times as fast, so these are not joined into one.
_MAKES = (
    r"(?x) Server (?: \[\w*\] )? \(",  # a constructor, perhaps of a generic class
    r"(?x) FastMCP (?: \[\w*\] | \.\w+ )? \(",  # also FastMCP.from_openapi(
)
_OWN_DECORATOR = r"@\w*tool\b"
_DECLARES = r"""(?x)
    \. (?<! inquirer\. )  # whose `prompt` asks a person
       (?: tool | resource | prompt | list_tools | call_tool | setRequestHandler | mount | import_server
         | register (?: Tool | Resource | Prompt | Capabilities ) \w*
         | add _? (?: [Tt]ool | [Rr]esource | [Pp]rompt | request_handler ) \w*
       ) [(<\n]
"""
_REQUESTS = (".list_tools", ".call_tool")  # a client has these methods too
_RUNS_A_TOOL = r"\.tool\(\w+(?:, \w+)?\);"  # a declaration has a name in quotes, or more arguments
_DESCRIBES = r"""description['"]?\s*[:=]"""
_ENTRY_FILES = ("index", "main", "__main__", "cli", "server", "bin", "stdio", "app")
ENTRY_FUNCTIONS = ("main", "serve", "cli", "run", "run_server")
CONSTRUCTORS = ("constructor", "__init__")
NUMBER_FORMATS = tuple("bdeEfFgGinoxX%")  # a format that ends in one of these fails for anything but a number

# The flags after which each interpreter takes its program as an argument.
INLINE_CODE_FLAGS = {
    **dict.fromkeys(("python", "pypy", "py"), ("-c",)),
    **dict.fromkeys(("node", "bun", "tsx"), ("-e", "--eval", "-p", "--print")),
    **dict.fromkeys(("ruby", "perl", "osascript", "lua", "Rscript"), ("-e",)),
    "php": ("-r",),
    "deno": ("eval",),
}
_PRINTING_WORDS = ("console.", "print(", "stdout", "echo(", "dotenv")

# How a server is served is read from the text, since that is often chosen at run time and in another file.
TRANSPORTS = {
    "stdio": "StdioServerTransport( stdio_server( serveStdio run_stdio 'stdio' \"stdio\" sys.stdin process.stdin",
    "http": "StreamableHTTPServerTransport( StreamableHTTPSessionManager( streamable-http http_app( createMcpHandler "
    "run_http run_streamable_http httpStream transport='http' transport=\"http\"",
    "sse": "SSEServerTransport( SseServerTransport( sse_app( run_sse 'sse' \"sse\"",
}
OTHER_TRANSPORTS = (".connect(", ".start(", ".listen(", ".run(", ".run_async(", ".serve_forever(")
REDIRECTS = ("console.log =", "redirect_stdout", "sys.stdout =", "stdout.write =")
QUIET_DOTENV = "DOTENV_CONFIG_QUIET"
ZOD_4 = "zod/v4"
VERSION_NUMBER = r"\d+\.\d+\.\d+(?:[.+-]?[a-z][\w.]*)?"  # no finding of a commit rests on one


def serving_words(text: str) -> set[str]:
    """The words that count wherever in a file they stand."""
    words = (*" ".join(TRANSPORTS.values()).split(), *OTHER_TRANSPORTS, *REDIRECTS, QUIET_DOTENV, ZOD_4)
    return {word for word in words if word in text}


def is_named_as_an_entry(path: str) -> bool:
    return paths.name_of(path).split(".")[0] in _ENTRY_FILES


def may_make_a_server(text: str) -> bool:
    return any(re.search(pattern, text) for pattern in _MAKES)


def may_declare(text: str) -> bool:
    """Whether the text may declare something to a server."""
    for found in re.finditer(_DECLARES, text):
        before = text[max(found.start() - 80, 0) : found.start()]
        is_a_clients_request = found[0].startswith(_REQUESTS) and re.search(r"\bawait [\w.]+\Z", before)
        is_a_field = found[0].endswith("\n") and not re.search(r"@[\w.]+\Z", before)  # and no bare decorator
        is_short = re.compile(_RUNS_A_TOOL).match(text, found.start())
        is_a_tools_call = is_short and re.search(r"\b(?:await|return) [\w.]+\Z", before)
        if not (is_a_clients_request or is_a_field or is_a_tools_call):
            return True
    return bool(re.search(_OWN_DECORATOR, text))


def has_a_description(text: str) -> bool:
    return bool(re.search(_DESCRIBES, text))


def may_print(text: str) -> bool:
    return any(word in text for word in _PRINTING_WORDS)


def may_describe_tools(text: str) -> bool:
    return "description" in text and bool(re.search(r"chema\b|parameters\b", text))
