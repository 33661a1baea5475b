"""Measure agentguard on generated repositories. Peers run with validation and update checks off. Linux and macOS."""

import argparse
import os
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import inputs
from timing import ENV, Job, measure, medians

HOOK = "agentguard hook"
KINGFISHER = "kingfisher scan . --no-validate --no-update-check --redact --quiet"
LEAKS_OPTIONS = "--redact --no-banner --exit-code 0"  # by default, a finding and a failure both exit with 1
PEERS_ON_COMMIT = {
    "betterleaks": f"betterleaks git . --staged {LEAKS_OPTIONS}",
    "gitleaks": f"gitleaks git . --staged {LEAKS_OPTIONS}",
    "kingfisher": f"{KINGFISHER} --staged",
}
PEERS_ON_FOLDER = {
    "betterleaks": f"betterleaks fs . {LEAKS_OPTIONS}",
    "gitleaks": f"gitleaks dir . {LEAKS_OPTIONS}",
    "kingfisher": KINGFISHER,
}
FOUND_OR_NOT = (0, 1)
PEER_FOUND_OR_NOT = (0, 200)  # 200 is how kingfisher reports a finding


def compare(title: str, jobs: Mapping[str, Job], rounds: int, against: str = "betterleaks") -> None:
    times = medians(jobs, rounds)
    print(f"\n{title} (median of {rounds})")
    for name, seconds in times.items():
        ratio = f"{seconds / times[against]:6.2f} x {against}" if against in times else ""
        print(f"  {name:<20}{seconds * 1000:>8,.0f} ms  {ratio}".rstrip(), flush=True)


def peers(commands: Mapping[str, str], folder: Path) -> dict[str, Job]:
    return {name: Job(command, folder, PEER_FOUND_OR_NOT) for name, command in commands.items() if shutil.which(name)}


def commits(work: Path) -> None:
    small = inputs.stage_edits(inputs.agent(work / "small"), "CLAUDE.md")
    subprocess.run(["agentguard", "install", "--native"], cwd=small, env=ENV, check=True, capture_output=True)
    in_commit = {"GIT_INDEX_FILE": ".git/index", "PRE_COMMIT_HOME": str(work / "pre"), "PREK_HOME": str(work / "prek")}
    ways = {
        "as a native hook": "sh .git/hooks/pre-commit",
        "under pre-commit": "pre-commit run",
        "under prek": "prek run",
    }
    wrapped = {name: Job(command, small, env=in_commit) for name, command in ways.items()}
    compare("One line in CLAUDE.md", {HOOK: Job(HOOK, small), **wrapped, **peers(PEERS_ON_COMMIT, small)}, 15)

    both = inputs.stage_edits(inputs.agent(work / "both"), "template.yaml", ".claude/skills/task-0/SKILL.md")
    compare("template.yaml and a skill", {HOOK: Job(HOOK, both), **peers(PEERS_ON_COMMIT, both)}, 15)

    big = inputs.stage_edits(inputs.agent(work / "big", tracked=100_000), "CLAUDE.md")
    compare("One line, by tracked files", {"73": Job(HOOK, small), "100,000": Job(HOOK, big)}, 15, against="73")


def servers(work: Path) -> None:
    server = inputs.mcp_server(work / "server")
    jobs = {
        HOOK: Job(HOOK, server, before=inputs.edit_a_helper),
        "agentguard mcp": Job("agentguard mcp .", server),
        **peers(PEERS_ON_COMMIT, server),
    }
    compare("One helper of an MCP server with 200 tools", jobs, 9)


def scans(work: Path) -> None:
    tree = inputs.standard_library(work / "library")
    ours = {"agentguard": Job("agentguard check . --select S-003", tree, FOUND_OR_NOT)}
    compare(f"Python's standard library, {inputs.size_of(tree) / 1e6:.0f} MB", ours | peers(PEERS_ON_FOLDER, tree), 5)
    compare("Contracts", {"500 skills": Job("agentguard spec lint .", inputs.contracts(work / "skills", 500))}, 5)


def growth(work: Path) -> None:
    def tenfold(title: str, command: str, make: Callable[[Path, int], Path], usual: int = 1_000) -> None:
        jobs = {f"{size:,}": Job(command, make(work / f"{make.__name__}-{size}", size)) for size in (usual, 10 * usual)}
        compare(title, jobs, 3, against=f"{usual:,}")

    tenfold("An agent, by lines in each file", "agentguard check", inputs.long_files, 300)
    tenfold("A commit, by files added", HOOK, inputs.large_commit)
    tenfold("History, by commits", "agentguard check --history", inputs.long_history)
    cost = measure(Job("agentguard check .", inputs.gigabyte(work / "huge"), FOUND_OR_NOT))
    print(f"\nA 1 GB tree, all rules: {cost.seconds:.0f} s, at most {cost.megabytes:.0f} MB in one process")


def main() -> None:
    parts = {part.__name__: part for part in (commits, servers, scans, growth)}
    parser = argparse.ArgumentParser(
        "scripts/benchmark", description=__doc__, epilog="example: %(prog)s --only commits"
    )
    parser.add_argument("--only", choices=parts, action="append", help="default: all, which takes a few minutes")
    chosen = parser.parse_args().only or parts
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in chosen:
        with tempfile.TemporaryDirectory() as work:
            parts[name](Path(work))


if __name__ == "__main__":
    main()
