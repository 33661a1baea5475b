import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentguard.base.errors import UnreadableError
from agentguard.report.formats import FORMATS, render
from agentguard.report.saved_report import parse
from tests.report.samples import fleet, foreign
from tests.support import github_token

KEYS = st.sampled_from(["code", "root", "findings", "rule", "run", "notes", "path", "line", "message", "severity", "x"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


def read(document):
    return parse("saved.json", json.dumps(document).encode())


@pytest.mark.parametrize("form", [name for name in FORMATS if name != "json"])
def test_a_saved_report_renders_as_the_original(form):
    report = fleet()._replace(strict=True)
    saved = render(report, "json")
    dated = report._replace(date=json.loads(saved)["generated_at"])
    assert render(parse("saved.json", saved.encode()), form) == render(dated, form)


def test_saving_again_changes_no_check():
    saved = json.loads(render(fleet(), "json"))
    assert json.loads(render(read(saved), "json"))["checks"] == saved["checks"]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_file_as_powershell_redirects_it(codec):
    content = json.dumps(foreign(), indent=1).replace("\n", "\r\n").encode(codec)
    assert parse("saved.json", content) == read(foreign())


def test_another_tools_check_loses_nothing():
    changes = {"component": "tools", "redactions": ["token"], "evidence": {"code": 127, "target": "localhost"}}
    check = json.loads(render(read(foreign(**changes)), "json"))["checks"][1]
    assert (check["id"], check["component"], check["redactions"]) == ("repo.gh", "tools", ["token"])
    assert (check["evidence"]["original_code"], check["evidence"]["target"]) == (127, "localhost")


@settings(max_examples=30)
@given(st.dictionaries(KEYS, ANYTHING), st.dictionaries(KEYS, ANYTHING), st.booleans())
def test_any_evidence_renders(evidence, extras, looks_like_ours):
    if looks_like_ours:
        evidence |= {"code": "X-1", "root": ".", "findings": [extras | {"path": "a", "message": "gh is missing"}]}
    report = read(foreign(evidence=evidence))
    assert all("gh is missing" in render(report, form) for form in FORMATS)


def test_secrets_are_taken_out_again():
    token, password = github_token(), github_token(1)[4:16]
    evidence = {token: [token], "dbPassword": password, "url": f"postgres://app:{password}@db/app", "GH_TOKEN": "set"}
    report = read(foreign(id=token, message=f"sent {token}", evidence=evidence, redactions=[token]))
    for form in FORMATS:
        assert token not in render(report, form) and password not in render(report, form)
    assert report.results[1].facts["GH_TOKEN"] == "set"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "saved.json: empty"),
        (b'{\n"a": }', "saved.json:2: not valid JSON"),
        (b'{\n"a": "\xff"}', "saved.json:2: not UTF-8"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a": 1e999}', "infinite"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"schema_version": "doctor.v1", "a": ' + b"[" * 200 + b"]" * 200 + b"}", "nested too deeply"),
        (b"[]", "not a doctor.v1 report"),
        (foreign() | {"schema_version": "doctor.v2"}, "not a doctor.v1 report"),
        ({"schema_version": "doctor.v1"}, "the top level lacks run_id, generated_at"),
        (foreign(file="a"), "checks[1] has a field that the schema does not allow: file"),
        (foreign(severity="high"), "checks[1].severity must be one of required, recommended, informational"),
        (foreign(duration_ms=-1), "checks[1].duration_ms must not be negative"),
        (foreign(evidence=[]), "checks[1].evidence must be an object"),
        (foreign() | {"summary": foreign()["summary"] | {"total": 2}}, "each key of summary must be one of"),
        (foreign() | {"generated_at": "yesterday"}, "generated_at must be a time"),
        (foreign() | {"status": "fail"}, "none of its checks failed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(content, complaint):
    with pytest.raises(UnreadableError) as caught:
        parse("saved.json", content) if isinstance(content, bytes) else read(content)
    assert complaint in f"{caught.value.at}: {caught.value.cause}"
