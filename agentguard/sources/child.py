"""Start a program with a pipe on each stream. Importing `subprocess` would take a tenth of a small commit's time."""

import os
import select
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Protocol

_SIGKILL, _SIGPIPE = 9, 13  # the same on every POSIX system; `signal` is slow to import too


class Child(Protocol):
    """The part of `subprocess.Popen` that is needed."""

    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    returncode: int

    def communicate(self, feed: bytes = b"", /) -> tuple[bytes, bytes]: ...

    def kill(self) -> None: ...


def start(command: Sequence[str], env: Mapping[str, str]) -> Child:
    # A stream that was closed at start-up lends its number to a new pipe, which only `subprocess` untangles.
    if hasattr(os, "posix_spawnp") and hasattr(select, "poll") and all((sys.__stdin__, sys.__stdout__, sys.__stderr__)):
        return _Spawned(command, env)
    from subprocess import PIPE, Popen

    return Popen(command, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE)


class _Spawned:
    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        (their_input, requests), (replies, their_output), (complaints, their_errors) = os.pipe(), os.pipe(), os.pipe()
        self._streams = open(requests, "wb"), open(replies, "rb"), open(complaints, "rb")  # noqa: SIM115
        self.stdin: IO[bytes] | None = self._streams[0]
        self.stdout: IO[bytes] | None = self._streams[1]
        self.returncode = 0
        theirs = (their_input, their_output, their_errors)
        plumbing = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(theirs)]
        try:
            self._id = os.posix_spawnp(command[0], list(command), env, file_actions=plumbing, setsigdef=[_SIGPIPE])
        except BaseException:
            self._close()
            raise
        finally:
            for end in theirs:
                os.close(end)

    def communicate(self, feed: bytes = b"", /) -> tuple[bytes, bytes]:
        """Serve all three pipes in one loop, since the program may wait on any of them."""
        requests, replies, complaints = (stream.fileno() for stream in self._streams)
        received: dict[int, list[bytes]] = {replies: [], complaints: []}
        pipes, unsent, open_outputs = select.poll(), memoryview(feed), len(received)
        for pipe in (requests, replies, complaints):
            pipes.register(pipe, select.POLLOUT if pipe == requests else select.POLLIN)
        while open_outputs:
            for pipe, _ in pipes.poll():
                if pipe == requests:
                    if not (unsent := _after_writing(pipe, unsent)):
                        pipes.unregister(pipe)
                        self._close_input()
                elif piece := os.read(pipe, 2**16):
                    received[pipe].append(piece)
                else:
                    pipes.unregister(pipe)
                    open_outputs -= 1
        self._close()
        with suppress(ChildProcessError):  # whoever started Python may have told the system to keep no exit codes
            self.returncode = os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1])
        return b"".join(received[replies]), b"".join(received[complaints])

    def kill(self) -> None:
        if not self._streams[1].closed:  # after that, the id may be another process's
            with suppress(ProcessLookupError):
                os.kill(self._id, _SIGKILL)

    def _close_input(self) -> None:
        with suppress(BrokenPipeError):
            self._streams[0].close()

    def _close(self) -> None:
        self._close_input()
        for stream in self._streams[1:]:
            stream.close()


def _after_writing(pipe: int, unsent: memoryview) -> memoryview:
    """Write no more than a ready pipe is sure to take."""
    try:
        return unsent[os.write(pipe, unsent[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return unsent[:0]
