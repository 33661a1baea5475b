"""Run a program with a time limit, after which it is ended with all that it started."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

_GRACE_SECONDS = 1
_POLL_SECONDS = 0.1


def exit_code(command: str, folder: str, seconds: float) -> int:
    """Run a line of shell. Its output is dropped, since a build log can hold anything."""
    return _finish(command, folder, seconds, subprocess.DEVNULL, subprocess.DEVNULL)[0]


def output(arguments: Sequence[str], folder: str, seconds: float, with_errors: bool = False) -> str | None:
    """What a program prints, or None if it fails."""
    stderr = subprocess.STDOUT if with_errors else subprocess.DEVNULL
    code, printed = _finish(arguments, folder, seconds, subprocess.PIPE, stderr)
    return None if code else printed.decode(errors="replace")


def _finish(command: str | Sequence[str], folder: str, seconds: float, stdout: int, stderr: int) -> tuple[int, bytes]:
    """Raises TimeoutError when the time is up."""
    quiet, shell, deadline = subprocess.DEVNULL, isinstance(command, str), time.monotonic() + seconds
    with (
        _deferred_interrupts() as interrupts,
        subprocess.Popen(
            command, shell=shell, cwd=folder, stdin=quiet, stdout=stdout, stderr=stderr, start_new_session=True
        ) as process,
    ):
        while not interrupts and (left := deadline - time.monotonic()) > 0:
            with suppress(subprocess.TimeoutExpired):
                printed = process.communicate(timeout=min(left, _POLL_SECONDS))[0]
                return process.returncode, printed
        _end(process)
    raise TimeoutError


@contextmanager
def _deferred_interrupts() -> Iterator[list[int]]:
    """Ctrl-C does not reach another session, and raised at once it could strike before the child's id is known."""
    received: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        raise KeyboardInterrupt


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(("taskkill", "/T", "/F", "/PID", str(process.pid)), capture_output=True)
        return
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, ending)
            process.wait(_GRACE_SECONDS)
