import json

from hypothesis import given
from jsonschema import Draft202012Validator

from agentguard.base.model import Result, Status
from agentguard.report.formats import render
from tests.report.samples import CRON, fleet, hostile_text, report_of, saying
from tests.support import PROJECT, github_token

SCHEMA = json.loads((PROJECT / "agentguard/report/schemas/doctor.v1.schema.json").read_bytes())


def test_a_real_run_fits_the_shipped_schema(agent):
    agent.write({"notes.md": f"token: {github_token()}\n"})
    document = json.loads(agent.agentguard("check", "--format", "json").out)
    Draft202012Validator.check_schema(SCHEMA)
    Draft202012Validator(SCHEMA).validate(document)
    assert document["status"] == "fail"
    assert sum(document["summary"].values()) == len(document["checks"])


def test_severities_and_redactions():
    checks = json.loads(render(fleet(), "json"))["checks"]
    assert (checks[0]["severity"], checks[0]["redactions"]) == ("required", ["github-token"])
    assert checks[1]["evidence"]["findings"][0]["line"] is None


def test_a_check_without_findings_can_name_a_redaction():
    report = report_of(Result(CRON, ".", Status.PASS, "ready", facts={"redactions": ["password"]}))
    (check,) = json.loads(render(report, "json"))["checks"]
    assert check["redactions"] == ["password"]
    assert "redactions" not in check["evidence"]


@given(hostile_text)
def test_text_is_kept_exactly_and_is_safe_in_a_log(text):
    rendered = render(saying(text), "json")
    assert rendered.isascii() and "##[" not in rendered
    assert json.loads(rendered)["checks"][0]["evidence"]["findings"][0]["path"] == text
