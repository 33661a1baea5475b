"""Time whole processes, taking turns so that a busy moment slows each of them alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

ENV = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PRE_COMMIT", "SKIP"))} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Benchmark" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "benchmark@example.invalid" for who in ("AUTHOR", "COMMITTER")},
}


class Job(NamedTuple):
    command: str
    folder: Path
    accepted: tuple[int, ...] = (0,)
    env: Mapping[str, str] = {}
    before: Callable[[Path], None] | None = None  # not timed


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # an upper bound, since a child's peak starts at the size of the process that forked it


def medians(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    """The first round warms the caches, and does not count."""
    turns = [{name: measure(job).seconds for name, job in jobs.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(turn[name] for turn in turns) for name in jobs}


def measure(job: Job) -> Cost:
    if job.before:
        job.before(job.folder)
    quiet, started = subprocess.DEVNULL, time.perf_counter()
    env = {**ENV, **job.env}
    process = subprocess.Popen(job.command.split(), cwd=job.folder, env=env, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    if process.returncode not in job.accepted:
        sys.exit(f"`{job.command}` exited with {process.returncode}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
