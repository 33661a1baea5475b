"""What the engine offers to commands that bring inputs or sums of their own."""

import pytest

from agentguard.base.model import HARD, SOFT, Finding, Location, Rule, Status
from agentguard.engine import runner, targets
from agentguard.engine.declare import Check
from agentguard.engine.inputs import Input

RULE = Rule("Z-001", "sample.rule", HARD, "Nothing is wrong", remedy="Correct it.")
FINDINGS = [Finding(Location(path, 1), "wrong") for path in ("kept.py", "marked.py", "vendor/a.py")]
FILES = {"kept.py": "x\n", "marked.py": "x  # agentguard:allow\n", "vendor/a.py": "x\n"}


def project_with(folder, config=""):
    folder.write({**FILES, ".agentguard.toml": f'exclude = ["vendor/"]\n{config}'})
    return targets.on_disk(str(folder.path))


def test_an_input_has_its_default_until_it_is_provided(folder):
    answer, project = Input(0), project_with(folder)
    project.provide(answer, 7)
    assert (project.given(answer), project.given(Input(0))) == (7, 0)


def test_an_input_cannot_change_after_a_rule_has_read_it(folder):
    answer, project = Input(0), project_with(folder)
    project.given(answer)
    with pytest.raises(RuntimeError):
        project.provide(answer, 7)


def test_unexcused_findings_are_those_that_a_report_keeps(folder):
    project = project_with(folder, '[severity]\nZ = "soft"\n')
    (kept,) = runner.unexcused(project, RULE, FINDINGS)
    assert (kept.at.path, kept.severity, kept.remedy) == ("kept.py", SOFT, "Correct it.")
    check = Check(RULE._replace(severity=SOFT), lambda scope: [scope], lambda _: FINDINGS)
    assert runner.judge(project, [check]).results[0].findings == (kept,)


def test_a_rule_that_is_off_has_no_findings(folder):
    assert runner.unexcused(project_with(folder, '[severity]\nZ = "hard"\nZ-001 = "off"\n'), RULE, FINDINGS) == []


def test_without_excuses_every_finding_is_reported(folder):
    check = Check(RULE, lambda scope: [scope], lambda _: FINDINGS)
    report = runner.judge_without_excuses(project_with(folder).scope(""), [check])
    assert (report.status, len(report.results[0].findings), report.excused) == (Status.FAIL, 3, ())
