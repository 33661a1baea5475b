"""Run a program with a time limit, after which it is ended with all that it started."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

_GRACE_SECONDS = 1


def exit_code(command: str, folder: str, seconds: float) -> int:
    """Run a line of shell. Its output is dropped, since a build log can hold anything."""
    return _finish(command, folder, seconds, subprocess.DEVNULL)[0]


def output(arguments: Sequence[str], folder: str, seconds: float) -> str | None:
    """What a program prints, or None if it fails."""
    code, printed = _finish(arguments, folder, seconds, subprocess.PIPE)
    return None if code else printed.decode(errors="replace")


def _finish(command: str | Sequence[str], folder: str, seconds: float, stdout: int) -> tuple[int, bytes]:
    """Raises TimeoutError when the time is up."""
    quiet, shell = subprocess.DEVNULL, isinstance(command, str)
    with (
        _interruptible(),
        subprocess.Popen(
            command, shell=shell, cwd=folder, stdin=quiet, stdout=stdout, stderr=quiet, start_new_session=True
        ) as process,
    ):
        try:
            printed = process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            _end(process)
            raise TimeoutError from None
        except BaseException:  # Ctrl-C does not reach another session
            _end(process)
            raise
    return process.returncode, printed


@contextmanager
def _interruptible() -> Iterator[None]:
    """Take SIGTERM as Ctrl-C, so that a cancelled job leaves nothing running."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(("taskkill", "/T", "/F", "/PID", str(process.pid)), capture_output=True)
        return
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, ending)
            process.wait(_GRACE_SECONDS)
