"""A feature is one folder, which declares itself."""

import sys

import pytest

from agentguard import features
from agentguard.engine import catalog
from agentguard.engine.declare import DECLARED

DECLARATION = """
from agentguard.engine.feature import Feature, Prefix, Reads

FEATURE = Feature(prefixes=(Prefix("ZZ", "Drafts", rank=5),), reads={"drafts": Reads((".draft",))})
"""
RULE = '''
from agentguard.base.model import HARD, Finding, Location
from agentguard.engine.declare import rule, scopes


@rule("ZZ-001", "drafts.present", HARD, each=scopes)
def no_draft_is_committed(scope):
    """No draft is committed."""
    yield from (Finding(Location(path), "a draft") for path in scope.judged if path.endswith(".draft"))
'''


@pytest.fixture
def new_feature(tmp_path, monkeypatch):
    folder = tmp_path / "features" / "drafts"
    (folder / "rules").mkdir(parents=True)
    (folder / "__init__.py").write_text(DECLARATION)
    (folder / "rules" / "drafts.py").write_text(RULE)
    monkeypatch.setattr(features, "__path__", [*features.__path__, str(folder.parent)])
    forget_the_features()
    yield folder
    forget_the_features()


def forget_the_features():
    catalog.features.cache_clear()
    catalog.prefixes.cache_clear()
    DECLARED.pop("ZZ-001", None)
    for name in [name for name in sys.modules if name.startswith("agentguard.features.drafts")]:
        del sys.modules[name]


def test_a_new_folder_is_a_feature_and_loads_only_for_what_it_reads(new_feature, repo):
    assert repo.stage({"notes.txt": "a"}).agentguard("hook").code == 0
    assert "ZZ-001" not in DECLARED
    run = repo.stage({"plan.draft": "a"}).agentguard("hook")
    assert (run.code, "ZZ-001" in run.text) == (1, True)
    assert catalog.catalog()[0].rule.code == "ZZ-001"


def test_a_prefix_must_be_declared(new_feature):
    (new_feature / "__init__.py").write_text("")
    with pytest.raises(ValueError, match="ZZ-001: no feature declares the prefix ZZ"):
        catalog.catalog()


def test_no_prefix_or_rank_is_declared_twice():
    declared = [prefix for feature in catalog.features().values() for prefix in feature.prefixes]
    assert len({prefix.letters for prefix in declared}) == len({prefix.rank for prefix in declared}) == len(declared)


@pytest.mark.parametrize("name", catalog.features())
def test_what_is_read_is_declared_for_modules_that_exist(name):
    assert set(catalog.features()[name].reads) <= set(catalog.rule_modules(name))


def test_each_rule_is_found_by_its_code_and_by_its_prefix():
    for check in catalog.catalog():
        code = check.rule.code
        assert check in catalog.catalog_for([code]) and check in catalog.catalog_for([code.partition("-")[0]])
