"""The Action's shell steps, run as a runner would run them, and the workflows, linted."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import PROJECT, Repo, github_token, require

ACTION = yaml.safe_load((PROJECT / "action.yml").read_bytes())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}
GITLAB = PROJECT / "examples/ci/gitlab-ci.yml"
WORKFLOWS = [it for it in (*PROJECT.glob(".github/workflows/*"), *PROJECT.glob("examples/ci/*")) if it != GITLAB]

needs_bash = pytest.mark.skipif(os.name == "nt", reason="`bash` may be WSL; the workflow runs the Action on Windows")


class Runner:
    def __init__(self, workspace, temp):
        self.workspace, self.temp = workspace, temp
        self.context = {f"inputs.{name}": it["default"] for name, it in ACTION["inputs"].items()}
        self.context["steps.python.outputs.python-path"] = sys.executable
        self.context["steps.install.outputs.program"] = require("agentguard")

    def pull_request(self, base, head):
        self.context |= {"github.event.pull_request.base.sha": base, "github.event.pull_request.head.sha": head}

    def step(self, name, **inputs):
        self.context |= {f"inputs.{key}": value for key, value in inputs.items()}
        self.temp.write({"output": "", "summary": ""})
        env = {key: self._value(expression) for key, expression in STEPS[name]["env"].items()} | {
            "RUNNER_TEMP": str(self.temp.path),
            "GITHUB_ACTION_PATH": str(PROJECT),
            "GITHUB_WORKSPACE": str(self.workspace.path),
            "GITHUB_OUTPUT": str(self.temp.path / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp.path / "summary"),
        }
        run = self.workspace.run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"], env=env)
        self.outputs = dict(line.split("=", 1) for line in self.temp.read("output").splitlines())
        self.context |= {f"steps.{name}.outputs.{key}": value for key, value in self.outputs.items()}
        return run

    def _value(self, expression):
        return next(filter(None, map(self.context.get, re.findall(r"[\w.-]+", expression))), "")


@pytest.fixture
def runner(repo, folder):
    return Runner(repo, folder)


@needs_bash
@pytest.mark.parametrize("path", [".", "my agents"])
def test_a_secret_that_a_pull_request_adds_and_removes_fails_it(runner, repo, path):
    base = repo.commit({"my agents/old.md": f"token: {github_token(1)}\n"})
    repo.commit({"my agents/new.md": f"token: {github_token()}\n"})
    runner.pull_request(base, repo.commit({"my agents/new.md": "gone\n"}))
    run = runner.step("check", path=path)
    assert run.code == 1
    assert re.findall(r"^::error file=([^,]*)", run.out, re.M) == ["my agents/new.md"]
    assert runner.temp.read("summary").startswith("## agentguard: failed")
    saved = {file.suffix: file.read_text("utf-8") for file in Path(runner.outputs["folder"]).glob("latest.*")}
    assert sorted(saved) == [".html", ".json", ".md", ".sarif"]
    assert '"uri": "my%20agents/new.md"' in saved[".sarif"]
    assert github_token() not in run.text + "".join(saved.values())
    assert repo.git("status", "--porcelain", "--ignored") == ""


@needs_bash
def test_an_old_fault_fails_only_a_check_of_every_file(runner, repo):
    base = repo.commit({"old.md": f"token: {github_token()}\n"})
    head = repo.commit({"new.md": "Hello.\n"})
    assert runner.step("check").code == 1
    runner.pull_request(base, head)
    assert runner.step("check", strict="true").code == 0
    assert json.loads(Path(runner.outputs["folder"], "latest.json").read_bytes())["scope"] == "strict"
    assert runner.step("check", range="none").code == 1


@needs_bash
def test_a_shallow_clone_is_refused(repo, folder, tmp_path):
    base, head = repo.commit(), repo.commit()
    repo.git("clone", "-q", "--depth", "2", repo.path.as_uri(), tmp_path / "shallow")
    runner = Runner(Repo(tmp_path / "shallow"), folder)
    runner.pull_request(base, head)
    run = runner.step("check")
    assert run.code == 2 and "fetch-depth: 0" in run.out


@needs_bash
@pytest.mark.parametrize("name", ["path", "range", "strict", "select"])
def test_an_input_is_never_shell_text(runner, repo, name):
    assert runner.step("check", **{name: '"; touch ran; $(touch ran)'}).code == 2
    assert not (repo.path / "ran").exists() and not runner.outputs


@needs_bash
@pytest.mark.skipif(not os.environ.get("AGENTGUARD_ALL_TESTS"), reason="it downloads packages; .ci/run includes it")
def test_it_installs_from_its_checkout_and_runs_nothing_from_the_workspace(runner, repo):
    repo.commit(dict.fromkeys(("venv.py", "pip.py"), "raise SystemExit(9)\n"))
    install = runner.step("install")
    assert install.code == 0, install.text
    assert runner.step("check").code == 0
    assert "<style>" in Path(runner.outputs["folder"], "latest.html").read_text()


def test_zizmor_finds_nothing(folder):
    filled = {f".github/workflows/{it.name}": it.read_text().replace("@COMMIT", "@" + "1" * 40) for it in WORKFLOWS}
    folder.write(filled | {"action.yml": (PROJECT / "action.yml").read_text()})
    run = folder.run(require("zizmor"), "--offline", "--strict-collection", ".")
    assert run.code == 0, run.text


@pytest.mark.parametrize(
    ("schema", "files"),
    [("github-actions", [PROJECT / "action.yml"]), ("github-workflows", WORKFLOWS), ("gitlab-ci", [GITLAB])],
)
def test_files_fit_their_vendors_schema(folder, schema, files):
    run = folder.run(require("check-jsonschema"), "--builtin-schema", f"vendor.{schema}", *files)
    assert run.code == 0, run.text
