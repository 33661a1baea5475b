"""The command line. Each command is a module with `EXAMPLE`, `configure(parser)` and `run(args)`, loaded on use."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from agentguard import __version__
from agentguard.base.errors import GitError, UnreadableError, UsageError

COMMANDS = {
    "init": "start a Trinity agent, with its .gitignore and hooks",
    "install": "guard this repository's commits and pushes",
    "uninstall": "remove the hooks, and restore what was there",
    "check": "check a folder, the index, a commit, history or a URL",
    "fix": "apply every safe fix",
    "allow": "accept findings into the baseline",
    "rules": "list the rules",
    "explain": "say why a rule exists and how to satisfy it",
    "state": "create or refresh STATE.md",
    "spec": "lint and draft skill contracts, and record evidence",
    "mcp": "score MCP servers from their source",
    "vet": "see what a stranger's skill, plugin or server would run",
    "doctor": "check this clone's set-up and its declared services",
    "report": "render or merge saved reports",
    "hook": "judge the commit being made; git and hook runners call this",
    "guard": "refuse a command that would skip the hook; coding agents call this",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a pipe in its legacy code page, which garbles most paths.
            encoding = "utf-8" if sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        code = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except (UsageError, GitError) as error:
        return _complain(str(error))
    except UnreadableError as error:
        return _complain(f"{error.at}: {error.cause}")
    except BrokenPipeError:
        return 141
    except OSError as error:
        return _complain(f"{error.filename or 'input or output failed'}: {error.strerror or type(error).__name__}")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("AGENTGUARD_TRACEBACK"):
            raise
        return _say(_crash(error))
    return code


def _dispatch(arguments: list[str]) -> int:
    if arguments == ["hook"]:  # every commit comes this way, and argparse would add a twentieth to its time
        from agentguard.cli import hook

        return hook.run(hook.defaults())
    if not arguments or arguments[0] not in COMMANDS:
        return _overview(arguments)
    from agentguard.base.docstrings import docstring
    from agentguard.cli.parser import Parser

    name, *rest = arguments
    command = import_module(f"{__name__}.{name}")
    parser = Parser(f"agentguard {name}", docstring(command), command.EXAMPLE)
    command.configure(parser)
    code: int = command.run(parser.parse_args(rest))
    return code


def _overview(arguments: list[str]) -> int:
    from agentguard.base.wording import suggestion
    from agentguard.cli.parser import Parser

    listing = "".join(f"\n  {name:<11}{summary}" for name, summary in COMMANDS.items())
    description = f"The git commit gate for AI-agent repositories.\n\ncommands:{listing}"
    parser = Parser("agentguard", description, "agentguard install\nagentguard check")
    parser.usage = "agentguard COMMAND [options]"
    parser.add_argument("--version", action="version", version=f"agentguard {__version__}")
    if arguments and not arguments[0].startswith("-"):
        parser.error(f"no command named {arguments[0]}{suggestion(arguments[0], COMMANDS)}")
    parser.parse_args(arguments)
    parser.print_help(sys.stderr)
    return 2


def _complain(message: str) -> int:
    try:
        from agentguard.report.faults import printable
        from agentguard.secrets.redaction import redact

        return _say(printable(redact(message)))
    except Exception as error:  # the message may quote a secret, so it is not shown unredacted
        return _say(_crash(error))


def _crash(error: Exception) -> str:
    """Needs nothing that could be the cause of the crash. An exception's own text may quote a secret."""
    if isinstance(error, ImportError) and error.name:
        return f"cannot load the Python module {error.name}; install agentguard again"
    return f"crashed with {type(error).__name__}; AGENTGUARD_TRACEBACK=1 shows where"


def _say(message: str) -> int:
    with suppress(OSError, ValueError):  # with nowhere to write, the exit code still tells
        print(f"agentguard: {message}", file=sys.stderr, flush=True)
    return 2
