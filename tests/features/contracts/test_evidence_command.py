import sys

import pytest

from tests.features.contracts.samples import SKILL, skill, spec
from tests.support import github_token

ITEMS = "- [x] Takes under 5\n* [ ] Takes under 5 on a\n  cold start\n- 6/6 folders are listed"
# Format 1 as it was first written, which must pass for good.
STORED = """\
# Evidence: report, RUN-20260102-030405-0a1b2c3d

- format: agentguard-evidence/1
- run id: RUN-20260102-030405-0a1b2c3d
- spec sha256: 9670fb64dede1f6b829b3b7736296086cee7b11ddb67157936b7d029dfc7a001

## Acceptance checklist

- [x] Takes under 5
  - Evidence: 3.2 s
- [x] Takes under 5 on a cold start
  - Evidence: 4.1 s
- [x] 6/6 folders are listed
  - Evidence: out/report.md
"""


@pytest.fixture
def report(folder):
    return folder.write(skill(spec(acceptance=ITEMS)), under="report")


def generate(folder, *options):
    run = folder.agentguard("spec", "evidence", "gen", "report", *options)
    assert run.code == 0, run.text
    return run.out.split()[1]


def check(folder, content):
    return folder.write({"report/evidence/RUN-1.md": content}).agentguard(
        "spec", "evidence", "check", "report/evidence/RUN-1.md"
    )


def test_a_run_passes_once_it_is_ticked_and_proved(report):
    blank = report.read(generate(report, "--note", f"weekly\n- [x] {github_token()}"))
    assert "- note: weekly - [x] [redacted" in blank
    assert check(report, blank).out.count("not ticked") == 3
    ticked = blank.replace("- [ ]", "- [X]")
    assert check(report, ticked).out.count("without evidence") == 3
    run = check(report, ticked.replace("- Evidence:", "- Evidence: see out.log"))
    assert run.code == 0 and "3/3" in run.out


def test_runs_in_one_second_do_not_collide_and_all_are_checked(report):
    names = {generate(report) for _ in range(3)}
    assert len(names) == 3 and check(report, STORED).code == 0
    run = report.agentguard("spec", "evidence", "check", "report/evidence/RUN-*.md")
    assert (run.code, run.out.count("Failed"), run.out.count("Passed")) == (1, 3, 1)


@pytest.mark.parametrize(
    "proof",
    [
        ": out/report.md",
        "\n  saw 6",
        "\n  - Evidence:\n\n```\n- [ ] raw output\n```",
        "\n\n**Evidence:** 6",
        "\n  > 六个",
    ],
)
def test_evidence_may_stand_on_the_line_or_under_it(report, proof):
    assert check(report, STORED.replace("\n  - Evidence: out/report.md", proof)).code == 0


@pytest.mark.parametrize("proof", ["", "TODO", "n/a", "...", "✅", "<!-- later -->", "\n\nAll done.", "\n## Notes\nx"])
def test_a_placeholder_or_a_closing_remark_is_no_evidence(report, proof):
    run = check(report, STORED.replace("out/report.md", proof))
    assert run.code == 1 and "RUN-1.md:13: ticked without evidence: 6/6" in run.out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("- [x] Takes under 5\n  - Evidence: 3.2 s\n", "", "removed or reworded: Takes under 5\n"),
        ("under 5\n", "under 50\n", "removed or reworded"),
        ("- [x] 6/6 folders are listed\n  - Evidence: out/report.md", "- [x] Takes under 5: again", "removed"),
        ("- [x] 6/6 folders are listed", "<!--\n- [x] 6/6 folders are listed\n-->", "removed"),
        ("out/report.md\n", "out/report.md\n- [ ] One more\n", "not ticked: One more"),
        ("- spec sha256", "- other", "nothing shows that SPEC.md is unchanged"),
    ],
)
def test_an_edited_list_fails(report, old, new, cause):
    run = check(report, STORED.replace(old, new))
    assert run.code == 1 and cause in run.out


def test_any_change_to_the_spec_fails_but_saving_it_another_way_does_not(report):
    report.write({"report/SPEC.md": "\ufeff" + spec(acceptance=ITEMS).replace("\n", " \r\n").rstrip()})
    assert check(report, STORED.replace("\n", "\r\n").encode("utf-16")).code == 0
    run = check(report.write({"report/SPEC.md": spec(acceptance=ITEMS, guards="- None.")}), STORED)
    assert run.code == 1 and "RUN-1.md:5: SPEC.md has changed" in run.out


def test_a_file_from_skill_spec_is_read_and_told_what_it_lacks(report):
    run = check(report, "# Evidence\n\n- run id: RUN-1\n\n## Acceptance checklist\n\n- [x] Takes under 5\n")
    assert run.code == 1 and "no `spec sha256`" in run.out and "without evidence" in run.out and "0/3" in run.out


@pytest.mark.parametrize(("content", "cause"), [("", "not a run file"), (STORED.replace("/1", "/2"), "newer")])
def test_a_file_that_cannot_be_read_is_an_error(report, content, cause):
    run = check(report, content)
    assert run.code == 2 and cause in run.err


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"SKILL.md": SKILL}, "no SPEC.md"),
        (skill(spec(acceptance="Prose only.")), "no acceptance list"),
        (skill(spec(acceptance="- [ ] TODO")), "still a draft"),
        ({"a/SKILL.md": SKILL}, "one skill"),
    ],
)
def test_gen_needs_one_skill_with_a_real_list(folder, files, cause):
    run = folder.write(files).agentguard("spec", "evidence", "gen", ".")
    assert run.code == 2 and cause in run.err and not (folder.path / "evidence").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need extra rights")
def test_gen_writes_through_no_symlink(report, tmp_path):
    (report.path / "report/evidence").symlink_to(tmp_path)
    assert report.agentguard("spec", "evidence", "gen", "report").code == 2
    assert not list(tmp_path.glob("RUN-*"))
