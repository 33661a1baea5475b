"""Share work with one forked process. `multiprocessing` takes longer to start than most scans take to finish."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, NoReturn, TypeVar

Value = TypeVar("Value")
_BATCHES = 256  # each is named by one byte


def on_two_cores(work: Callable[[str], Value], items: Sequence[str], clean_up: Callable[[], None]) -> dict[str, Value]:
    """The results that could be had this way: none where forking is impossible or unsafe, some if the child fails."""
    if not hasattr(os, "fork") or (os.cpu_count() or 1) < 2 or threading.active_count() > 1:
        return {}
    with _queue() as queue:
        return _shared(work, _taken(queue, items), clean_up)


def _queue() -> BinaryIO:
    """Each process takes the next batch when it is free, since one archive can cost as much as a thousand files."""
    reading, writing = os.pipe()
    os.write(writing, bytes(range(_BATCHES)))
    os.close(writing)
    return open(reading, "rb", buffering=0)


def _taken(queue: BinaryIO, items: Sequence[str]) -> Iterator[str]:
    size = len(items) // _BATCHES + 1
    while batch := queue.read(1):
        yield from items[batch[0] * size : (batch[0] + 1) * size]


def _shared(work: Callable[[str], Value], items: Iterator[str], clean_up: Callable[[], None]) -> dict[str, Value]:
    reading, writing = os.pipe()
    with open(reading, "rb") as replies:
        try:
            if not (child := os.fork()):
                _serve(work, items, clean_up, writing)
        except OSError:
            return {}
        finally:
            os.close(writing)
        try:
            results = {item: work(item) for item in items}
            reply = replies.read()
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            status = os.waitpid(child, 0)[1]
    return results | (pickle.loads(reply) if status == 0 else {})


def _serve(work: Callable[[str], Value], items: Iterator[str], clean_up: Callable[[], None], pipe: int) -> NoReturn:
    status = 1
    try:
        with open(pipe, "wb") as replies:
            pickle.dump({item: work(item) for item in items}, replies)
        clean_up()
        status = 0
    finally:
        os._exit(status)  # the parent meets any error again, and reports it
