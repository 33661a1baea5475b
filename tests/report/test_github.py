import re

from hypothesis import given

from agentguard.report.formats import render
from tests.report.samples import CRON, fleet, found, hostile_text, report_of, result, saying
from tests.support import github_token

COMMAND = r"::(error|warning|notice) (file=[^,:]*,)?(line=\d+,)?title=[^,:]*::.*"


def test_levels_places_and_remedies():
    lines = render(fleet(), "github").splitlines()
    assert [line.split("title=")[0] for line in lines[:-1]] == [
        "::error ",
        "::notice ",
        "::error file=scout/CLAUDE.md,line=12,",
        "::error file=scout/.gitignore,",
        "::warning file=sage/template.yaml,line=9,",
        "::warning file=scout/template.yaml,line=7,",
        "::notice file=sage/README.md,",
    ]
    assert lines[4].endswith("::sage/template.yaml:9: A-002 hour 25 does not exist%0ACorrect the expression.")


def test_a_warning_is_an_error_under_strict_and_names_are_encoded():
    report = report_of(result(CRON, ".", found(CRON, "a,b:100%.md")), strict=True)
    assert render(report, "github").startswith("::error file=a%2Cb%3A100%25.md,")


def test_paths_start_at_the_repository_wherever_the_check_runs(repo):
    repo.commit({"agents/scout/notes.md": f"token: {github_token()}\n"})
    inside = type(repo)(repo.path / "agents")
    outside = type(repo)(repo.path.parent)
    for place, targets in (
        (repo, ["agents/scout"]),
        (inside, []),
        (outside, ["repo/agents"]),
        (inside, ["scout", "."]),
    ):
        run = place.agentguard("check", *targets, "--select", "S-003", "--format", "github")
        assert run.out.startswith("::error file=agents/scout/notes.md,line=1,")
    inside.agentguard("check", "--select", "S-003", "--format", "json", "-o", outside.path / "saved.json")
    for place in (inside, outside):
        run = place.agentguard("report", outside.path / "saved.json", "--format", "github")
        assert run.out.startswith("::error file=agents/scout/notes.md,line=1,")


@given(hostile_text)
def test_text_adds_no_command_or_property(text):
    lines = render(saying(text), "github").splitlines()
    assert len(lines) == len(render(saying("a"), "github").splitlines())
    assert all(re.fullmatch(COMMAND, line) and line.isprintable() for line in lines[:-1])
