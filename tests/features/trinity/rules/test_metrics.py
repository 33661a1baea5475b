import pytest

from tests.support import MANIFEST

SPEND = "metrics:\n  - {name: spend, type: gauge, dimensions: [channel]}\n  - {name: broken, type: nonsense}\n"


def declare(folder, *entries):
    listed = "".join(f"  - {entry}\n" for entry in entries)
    return folder.write({"template.yaml": f"{MANIFEST}metrics:\n{listed}"})


@pytest.mark.parametrize(
    ("faulty", "cause", "sound"),
    [
        ("type: number", "`type` is `number`", "type: bytes"),
        ("label: Leads", "`type` is missing", "type: counter, label: Leads, unit: null"),
        ("type: gauge, icon: x", "key `icon`", "type: gauge, x-icon: x"),
        ("type: gauge, labl: x", "did you mean label", "type: gauge, label: x"),
        ("type: gauge, unit: 5", "`unit` is a number", "type: gauge, unit: '5'"),
        (f"type: gauge, unit: {'u' * 33}", "longer than 32", f"type: gauge, unit: {'u' * 32}"),
        ("type: gauge, warning_threshold: '5'", "warning_threshold", "type: gauge, warning_threshold: -5.5"),
        ("type: gauge, critical_threshold: .inf", "critical_threshold", "type: gauge, critical_threshold: 0"),
        ("type: gauge, direction: up", "`direction`", "type: gauge, direction: up_good, aggregation: avg"),
        ("type: gauge, cadence: 59s", "`cadence`", "type: gauge, cadence: 60s"),
        ("type: gauge, cadence: P1M", "`cadence`", "type: gauge, cadence: PT1M"),
        ("type: gauge, cadence: daily", "`cadence`", "type: gauge, cadence: P1DT12H"),
        ("type: gauge, dimensions: [a, a]", "`dimensions`", "type: gauge, dimensions: [a, b]"),
        ("type: status", "`values` is missing", "type: status, values: [{value: ok, color: green}]"),
        ("type: status, values: [ok]", "no `value`", "type: status, values: [{value: ok}]"),
        ("type: status, values: [{value: off}]", "a boolean", "type: status, values: [{value: 'off'}]"),
        ("type: status, values: [{value: a, color: pink}]", "`pink`", "type: status, values: [{value: a, label: A}]"),
        ("type: status, values: [{value: a}, {value: a}]", "twice", "type: status, values: [{value: a}, {value: b}]"),
        ("type: gauge, values: [{value: a}]", "only a status", "type: gauge, values: null"),
    ],
)
def test_an_entry_that_the_registry_drops(folder, faulty, cause, sound):
    declare(folder, f"{{name: sound, {sound}}}", f"{{name: faulty, {faulty}}}")
    (finding,) = folder.findings("D-009")
    assert (finding["line"], cause in finding["message"]) == (8, True)


def test_names_are_lowercase_and_the_first_sound_one_wins(folder):
    declare(folder, "{name: Leads, type: gauge}", "{name: a}", "{name: a, type: gauge}", "{name: a, type: gauge}")
    assert folder.places("D-009") == ["template.yaml:7", "template.yaml:8", "template.yaml:10"]


def test_only_a_list_of_fifty_is_read(folder):
    assert declare(folder, *(f"{{name: m{n}, type: gauge}}" for n in range(52))).places("D-009") == ["template.yaml:57"]
    assert folder.write({"template.yaml": MANIFEST + "metrics: {leads: {}}\n"}).places("D-009") == ["template.yaml:6"]


def test_a_name_that_both_codes_refuse_is_shown_once(folder):
    out = declare(folder, "{name: a b, type: gauge}").agentguard("check", "--select", "D-006,D-009").out
    assert out.count("template.yaml:7") == 1


def bind(agent, fields):
    dashboard = f"title: T\nsections:\n  - widgets:\n      - {{type: metric, label: L, {fields}}}\n"
    return agent.write({"template.yaml": MANIFEST + SPEND, "dashboard.yaml": dashboard})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("metric: spent", "did you mean spend"),
        ("metric: [spend]", "a list"),
        ("metric: spend, dims: {region: eu}", "not a dimension"),
        ("metric: spend, dims: {channel: 2024}", "a number"),
        ("metric: spend, dims: [web]", "not a mapping"),
        ("value: 3, dims: {channel: web}", "no `metric`"),
    ],
)
def test_a_binding_that_cannot_resolve(agent, fields, cause):
    (finding,) = bind(agent, fields).findings("X-009")
    assert (finding["path"], finding["line"], cause in finding["message"]) == ("dashboard.yaml", 4, True)


@pytest.mark.parametrize("fields", ["metric: spend, dims: {channel: web}", "metric: spend, dims: {}", "metric: broken"])
def test_a_binding_to_a_declared_metric(agent, fields):
    assert bind(agent, fields).result("X-009")["status"] == "pass"


def test_a_commit_that_removes_a_bound_metric_is_told(agent):
    bind(agent, "metric: spend").commit()
    run = agent.stage({"template.yaml": MANIFEST}).agentguard("hook", "--select", "X-009")
    assert (run.code, "dashboard.yaml:4: X-009" in run.out) == (0, True)
