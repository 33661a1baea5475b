import pytest

from agentguard.base.limits import TEXT_BYTES
from tests.features.contracts.samples import ACCEPTANCE_LINE, SKILL, skill, spec

CHINESE = """\
# 规格
## 一、目的
说明磁盘占用。
## 2 输入 / 输出
目录与表格。
## 步骤
1. 逐个测量。
## 4.验收标准
- 6/6 个目录已扫描
- [ ] 每个目录都有一行
## 红线
- 不删除文件。
## 6. 已知局限
无法读取其他用户的目录。也不统计目录下的散落文件。
"""


def found(folder, contract, code="SP"):
    findings = folder.write(skill(contract)).findings(code)
    return [(finding["line"], finding["severity"], finding["message"]) for finding in findings]


@pytest.mark.parametrize(
    "contract",
    [
        *map(
            spec, ["## {name}", "## {number} {name} (more)", "### {number}) **{name}**", "## 🎯 {name}", "{name}\n---"]
        ),
        spec().upper(),
        spec(procedure="### First\n\n```sh\n# Acceptance\ndu -sk\n```"),
        "\ufeff" + spec().replace("\n", "\r\n").rstrip(),
        spec().encode("utf-16"),
        CHINESE,
    ],
)
def test_a_complete_contract_passes_however_it_is_written(folder, contract):
    statuses = [check["status"] for check in folder.write(skill(contract)).checks("check", "--select", "SP")]
    assert statuses == ["pass", "skip", "pass", "pass", "pass", "pass"]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("# Report\n", 1, "no frontmatter"),
        ("---\nname: report\n---\n", 1, "no description"),
        ('---\nname: report\ndescription: " "\n---\n', 3, "no description"),
        ("---\nname:\ndescription: >\n  Writes.\n---\n", 2, "no name"),
        ("---\nname: a\n- b\n---\n", 3, "does not load"),
    ],
)
def test_frontmatter_needs_real_values_and_is_reported_once(folder, content, line, cause):
    (finding,) = folder.write({**skill(), "SKILL.md": content}).findings("SP-001")
    assert (finding["path"], finding["line"]) == ("SKILL.md", line) and cause in finding["message"]
    assert folder.agentguard("check", "--select", "SP-001,P-001,P-002").out.count("SKILL.md:") == 1


def test_frontmatter_that_claude_code_loads_does_not_block(folder):
    content = "\ufeff---\r\nname: report\r\ndescription: Use when: asked\r\nargument-hint: [a] [b]\r\n---\r\n"
    assert folder.write({**skill(), "SKILL.md": content}).result("SP-001")["status"] == "pass"


@pytest.mark.parametrize(
    "files",
    [
        {"SKILL.md": "no frontmatter"},
        {"SKILL.md": "no frontmatter", "SPEC.md": "# Design\n## Purpose\n## Acceptance\nworks well\n## Risks\n"},
        {"SPEC.md": spec(guards=None)},
    ],
)
def test_only_a_contract_beside_a_skill_is_judged(repo, files):
    repo.stage(files, under="skills/report")
    assert {check["status"] for check in repo.checks("check", "--select", "SP")} == {"skip"}
    assert repo.findings("SP", command="hook") == []


def test_config_can_ask_for_a_spec(repo):
    repo.commit({".agentguard.toml": "contracts.require_spec = true", "old/SKILL.md": SKILL})
    repo.commit(skill(), under="report")
    repo.stage({"new/SKILL.md": SKILL, "report/SPEC.md": None})
    assert repo.places("SP-002", command="hook") == ["new/SKILL.md:1", "report/SPEC.md"]
    assert repo.write({"report/SPEC.md": "# Notes\n"}).places("SP-002")[1:] == ["old/SKILL.md:1", "report/SPEC.md:1"]


def test_a_commit_answers_only_for_what_it_changes(repo):
    repo.commit(skill(spec(guards=None)), under="old")
    assert repo.stage({"old/SKILL.md": SKILL + "More.\n"}).agentguard("hook").code == 0
    run = repo.stage(skill(spec(acceptance="- [ ] It works well.")), under="new").agentguard("hook")
    assert run.code == 1 and f"new/SPEC.md:{ACCEPTANCE_LINE}: SP-004" in run.out and "old/" not in run.out


@pytest.mark.parametrize(
    "stand_in",
    ["```\n## 5. Guards\nx\n```", "````\n```\n## Guards\nx\n````", "~~~\n## Guards\nx\n~~~", "<!--\n## Guards\n-->"],
)
def test_a_heading_in_a_fence_or_comment_does_not_count(folder, stand_in):
    contract = spec(guards=None, purpose=f"Shows space.\n\n{stand_in}")
    assert found(folder, contract) == [(1, "required", "the contract has no Guards section")]


@pytest.mark.parametrize("body", ["", "<!-- later -->", "-\n\n---", "### Details"])
def test_a_section_must_say_something(folder, body):
    assert found(folder, spec(purpose=body)) == [(3, "required", "the Purpose section is empty")]


@pytest.mark.parametrize(
    "item",
    [
        "- [ ] The output Works Well.",
        "* [x] 6/6 folders are scanned and the table looks\n  good.",
        "1. The report is **high-quality**.",
        "\nAll in all it is user friendly.",
        "- [ ] Output:\n  - retried as needed",
        "- [ ] 输出效果良好",
        "- [ ] 按需重试",
    ],
)
def test_a_vague_item_fails_whatever_stands_beside_it(folder, item):
    ((line, severity, message),) = found(folder, spec(acceptance=f"- [ ] Exit code 0.\n{item}"))
    assert (line, severity) == (ACCEPTANCE_LINE + 1 + item.startswith("\n"), "required") and "too vague" in message


@pytest.mark.parametrize(
    "item",
    [
        "- Handles edge cases.",
        "- Ships by 12/25.",
        "- Reviewed 12/25 with the team.",
        "- Signed off on 2026-03-04, or on March 5.",
        "- Step 3 is done with v2 in UTF-8.",
        "- 在 12/25 前完成",
        "- [ ] The summary is helpful.",
        "- [ ] 内容合理",
    ],
)
def test_one_good_item_does_not_clear_the_next(folder, item):
    ((line, severity, _),) = found(folder, spec(acceptance=f"- [ ] Exit code 0.\n{item}"))
    assert (line, severity) == (ACCEPTANCE_LINE + 1, "recommended")


@pytest.mark.parametrize(
    "acceptance",
    [
        "- 6/6 directories scanned\n- 12/25 cases pass\n- Scores at least 9/10\n- Coverage is given as N/N",
        "- Latency <200ms\n- Accuracy ≥ 0.9\n- At most 2048 bytes\n- Exactly one file is written",
        "- Exit code is zero\n- Totals must match the source\n- `report.md` exists\n- 退出码为零",
        'Each of these must hold:\n\n- [X] The text never says "looks good" or `as needed`.',
        "- 9/10 succeed\n- Runs in under five seconds\n- Exits non-zero on bad input\n- 耗时不超过五秒",
        "- Output:\n  - [ ] Has a title.\n  - [ ] Has a date.",
        "- [ ] No TODO comments remain, and TODO.md is empty.\n  - in any file",
        "| Check | Result |\n|---|---|\n| Rows | 6/6 |",
        "The command ends with exit code 0.",
        "- [ ] The log is written. <!-- looks good -->\n\n```\n- it works well\n```",
    ],
)
def test_checkable_items_pass(folder, acceptance):
    assert found(folder, spec(acceptance=acceptance)) == []


@pytest.mark.parametrize("acceptance", ["The skill does its job.", "```\n- [ ] an example\n```"])
def test_acceptance_without_a_checkable_item_warns(folder, acceptance):
    assert [severity for _, severity, _ in found(folder, spec(acceptance=acceptance))] == ["recommended"]


@pytest.mark.parametrize("limits", ["None.", "x" * 40, "No known limitations at this time, in any environment at all."])
def test_limits_must_be_stated_in_the_body(folder, limits):
    contract = spec("## {name} (a long remark that is no part of the text below it)", limits=limits)
    assert folder.write(skill(contract)).places("SP-005") == ["SPEC.md:24"]
    assert found(folder, spec(limits="None of the sizes is checked against a second tool.")) == []


@pytest.mark.parametrize(
    ("contract", "line"),
    [
        (spec().replace("\n", "\n> Status: DRAFT (generated) · Version: 0.0-draft\n", 1), 2),
        (spec().replace("\n", "\n> Status: ACTIVE | DRAFT\n", 1), 2),
        ("---\nstatus: draft\n---\n" + spec(), 2),
        (spec(purpose="TODO"), 5),
        (spec(interface="```\ntype: TODO\n```"), 10),
        (spec(acceptance="- TODO - write the items", limits="TODO"), ACCEPTANCE_LINE),
    ],
)
def test_a_draft_gets_one_warning(folder, contract, line):
    ((at, severity, message),) = found(folder, contract)
    assert (at, severity) == (line, "recommended") and "is a draft" in message


def test_a_contract_may_speak_of_drafts(folder):
    contract = spec(interface="- Status: draft or sent\n- TODO list of the user").replace(
        "\n", "\n> Status: ACTIVE\n", 1
    )
    assert found(folder, contract) == []


def test_a_spec_that_cannot_be_read_is_not_passed_over(folder):
    assert folder.write(skill("x" * (TEXT_BYTES + 1))).result("SP-003")["status"] == "error"
