"""Real git repositories to test on, and credentials that are made at run time and open nothing."""

import contextlib
import io
import json
import os
import random
import shutil
import string
import subprocess
import zlib
from pathlib import Path
from typing import NamedTuple

import pytest

from agentguard.cli import main

PROJECT = Path(__file__).resolve().parent.parent
BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase

MANIFEST = 'name: scout\ndescription: Finds sales leads.\nresources:\n  cpu: "2"\n  memory: 4g\n'
AGENT_FILES = {
    "template.yaml": MANIFEST,
    "CLAUDE.md": "# Scout\n\nYou find sales leads.\n",
    ".gitignore": ".env\n.mcp.json\n.claude/projects/\n.trinity/*\n",
}


def github_token(seed=0):
    body = "".join(random.Random(seed).choices(BASE62, k=30))
    checksum = zlib.crc32(body.encode())
    return "ghp_" + body + "".join(BASE62[checksum // 62**place % 62] for place in reversed(range(6)))


def require(program):
    """The path of a program that a test needs. Without it the test skips, except under .ci/run, which installs it."""
    found = shutil.which(program)
    if not found:
        (pytest.fail if os.environ.get("AGENTGUARD_ALL_TESTS") else pytest.skip)(f"{program} is not installed")
    return found


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


class Folder:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def write(self, files, under=""):
        """Text is written as UTF-8 with its line ends untouched. None deletes the file."""
        for name, content in files.items():
            place = self.path / under / name
            if content is None:
                place.unlink()
            else:
                place.parent.mkdir(parents=True, exist_ok=True)
                place.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def run(self, *command, env=None, stdin=""):
        done = subprocess.run(
            command, cwd=self.path, env=os.environ | (env or {}), input=stdin.encode(), capture_output=True, timeout=600
        )
        return Run(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))

    def agentguard(self, *arguments):
        """Run the command line in this process, which is many times quicker than starting Python."""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.chdir(self.path), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                code = main([str(argument) for argument in arguments])
            except SystemExit as stop:
                code = stop.code
        return Run(code, out.getvalue(), err.getvalue())

    def checks(self, *arguments):
        run = self.agentguard(*arguments, "--format", "json")
        assert run.code in (0, 1), run.text
        return json.loads(run.out)["checks"]

    def result(self, code, *arguments, command="check"):
        """The doctor.v1 check of one rule, in a folder with one agent or none."""
        (check,) = self.checks(command, "--select", code, *arguments)
        return check

    def findings(self, code, *arguments, command="check"):
        checks = self.checks(command, "--select", code, *arguments)
        assert not [check["message"] for check in checks if "crashed" in check["message"]]
        return [finding for check in checks for finding in check["evidence"]["findings"]]

    def places(self, code, *arguments, command="check"):
        """Where one rule fires, as `path:line`, or `path` for a whole file."""
        found = self.findings(code, *arguments, command=command)
        return [f"{it['path']}:{it['line']}" if it["line"] else it["path"] for it in found]


class Repo(Folder):
    def init(self, *options):
        self.git("init", "-q", "-b", "main", *options)
        return self

    def git(self, *arguments):
        run = self.run("git", *map(str, arguments))
        assert run.code == 0, run.text
        return run.out.strip()

    def stage(self, files=None, under=""):
        self.write(files or {}, under)
        self.git("add", "-A")
        return self

    def commit(self, files=None, under="", message="change"):
        """Commit without hooks, and give the commit's id."""
        self.stage(files, under)
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def try_commit(self, *arguments, env=None):
        """A real commit, through whatever hooks are installed."""
        return self.run("git", "commit", "-q", "-m", "change", *arguments, env=env)
