"""The example agent: sound as shipped, quick to commit to, and a base for changing every field to anything."""

import copy
import json
import shutil
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import PROJECT, Repo
from tests.yaml_values import VALUES

EXAMPLE = PROJECT / "examples" / "scout"
TRINITY_RULES = "F,S-010,T,C,K,G,A,D,X,I,DP,LD-1"


@pytest.fixture
def scout(tmp_path):
    made = Repo(shutil.copytree(EXAMPLE, tmp_path / "scout")).init()
    made.commit()
    return made


def test_it_has_no_findings(scout):
    checks = scout.checks("check", "--strict")
    assert [check["message"] for check in checks if check["status"] not in ("pass", "skip")] == []


@pytest.mark.parametrize(
    ("changed", "unwanted"),
    [
        ("CLAUDE.md", {"yaml", "apscheduler", "croniter", "pathspec"}),
        ("template.yaml", {"apscheduler", "croniter", "pathspec"}),
    ],
)
def test_a_commit_loads_no_library_that_it_can_do_without(scout, changed, unwanted):
    extra = "runtime: claude-code\ndata_paths: [data/**]\ngit: {commit_paths: [a/*.md], ignore_paths: ['*.log']}\n"
    scout.commit(
        {"template.yaml": scout.read("template.yaml") + extra, ".gitignore": scout.read(".gitignore") + "data/\n"}
    )
    scout.stage({changed: scout.read(changed) + "# More\n"})
    run = scout.run(sys.executable, "-X", "importtime", "-m", "agentguard", "hook")
    loaded = {line.rpartition("|")[2].strip() for line in run.err.splitlines()}
    assert (run.code, "agentguard.engine.runner" in loaded, loaded & unwanted) == (0, True, set())


def documents():
    manifest, dashboard, template = (
        yaml.safe_load((EXAMPLE / name).read_text())
        for name in ("template.yaml", "dashboard.yaml", ".mcp.json.template")
    )
    manifest |= {
        "runtime": {"type": "claude"},
        "git": {"push_enabled": True, "commit_paths": ["data/a"], "ignore_paths": [".env"]},
        "data_paths": ["data/**"],
        "persistent_state": ["workspace/**"],
        "plugins": [],
    }
    manifest["credentials"]["env_file"] = ["CRM_KEY"]
    template["mcpServers"]["crm"] = {"type": "http", "url": "https://example.com", "headers": {"Accept": "*/*"}}
    return {"template.yaml": manifest, "dashboard.yaml": dashboard, ".mcp.json.template": template}


def routes(value, route=()):
    """The way to every value in a document, at any depth."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, child in children for found in [(*route, key), *routes(child, (*route, key))]]


DOCUMENTS = documents()
CHANGES = st.lists(
    st.tuples(st.sampled_from([it for it in routes(DOCUMENTS) if len(it) > 1]), VALUES), min_size=8, max_size=16
)


@settings(max_examples=50)
@given(CHANGES)
def test_any_value_in_any_field_gets_a_verdict(scout, changes):
    changed = copy.deepcopy(DOCUMENTS)
    for route, value in sorted(changes, key=lambda change: -len(change[0])):
        holder = changed
        for key in route[:-1]:
            holder = holder[key]
        holder[route[-1]] = value
    template = json.dumps(changed.pop(".mcp.json.template"), default=str)
    scout.write(
        {name: yaml.safe_dump(document) for name, document in changed.items()} | {".mcp.json.template": template}
    )
    checks = scout.checks("check", "--profile", "trinity", "--select", TRINITY_RULES)
    assert [(check["id"], check["message"]) for check in checks if check["status"] == "error"] == []
    assert all(it["line"] for check in checks for it in check["evidence"]["findings"] if it["path"] in DOCUMENTS)
