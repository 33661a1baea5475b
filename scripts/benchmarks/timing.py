"""Time whole processes, taking turns so that a busy moment slows each of them alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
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


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest single process

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:.0f} MB"


def medians(jobs: Mapping[str, Job], rounds: int) -> dict[str, Cost]:
    """The first round warms the caches, and does not count."""
    costs = [[_once(job) for job in jobs.values()] for _ in range(rounds + 1)][1:]
    return {
        name: Cost(statistics.median(cost.seconds for cost in column), max(cost.megabytes for cost in column))
        for name, column in zip(jobs, zip(*costs, strict=True), strict=True)
    }


def _once(job: Job) -> Cost:
    quiet, started = subprocess.DEVNULL, time.perf_counter()
    env = {**ENV, **job.env}
    process = subprocess.Popen(job.command.split(), cwd=job.folder, env=env, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    if process.returncode not in job.accepted:
        sys.exit(f"`{job.command}` exited with {process.returncode}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
