import sys

from tests.support import PROJECT


def test_every_check_has_examples_that_reach_the_model(folder, api, examples):
    from agentguard.features.deep.questions import QUESTIONS

    assert {code: set(labels) for code, labels in examples["examples"].items()} == {
        code: {"pass", "fail"} for code in QUESTIONS
    }
    api.fail("C-006")
    run = folder.run(sys.executable, PROJECT / "scripts" / "score-model", "--model", "other")
    assert run.code == 0, run.text
    assert run.out.endswith("other agrees on 35 of 70 examples. False warnings: 1. Missed faults: 34. No verdict: 0.\n")
    assert len(api.requests) == 70
