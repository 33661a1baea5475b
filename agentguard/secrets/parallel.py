"""Share work with one forked process. `multiprocessing` takes longer to start than most scans take to finish."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

Value = TypeVar("Value")


def on_two_cores(work: Callable[[str], Value], items: Sequence[str], clean_up: Callable[[], None]) -> dict[str, Value]:
    """The results that could be had this way: none where forking is impossible or unsafe, half if the child fails."""
    if not hasattr(os, "fork") or (os.cpu_count() or 1) < 2 or threading.active_count() > 1:
        return {}
    reading, writing = os.pipe()
    with open(reading, "rb") as replies:
        try:
            if not (child := os.fork()):
                _serve(work, items[1::2], clean_up, writing)
        except OSError:
            return {}
        finally:
            os.close(writing)
        try:
            results = {item: work(item) for item in items[::2]}
            reply = replies.read()
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            status = os.waitpid(child, 0)[1]
    return results | (pickle.loads(reply) if status == 0 else {})


def _serve(work: Callable[[str], Value], items: Sequence[str], clean_up: Callable[[], None], pipe: int) -> NoReturn:
    status = 1
    try:
        with open(pipe, "wb") as replies:
            pickle.dump({item: work(item) for item in items}, replies)
        clean_up()
        status = 0
    finally:
        os._exit(status)  # the parent meets any error again, and reports it
