import pytest

from tests.support import AGENT_FILES, MANIFEST


def agents(folder, *arguments):
    checks = folder.checks("check", "--select", "F-001", *arguments)
    return [check["evidence"]["root"] for check in checks if check["evidence"]["profile"] == "trinity"]


@pytest.mark.parametrize("manifest", [MANIFEST, MANIFEST + "x: [\n", "name: a\nmcp_servers: []\n", "\ufeff" + MANIFEST])
def test_keys_that_only_an_agent_has(folder, manifest):
    assert agents(folder.write({"template.yaml": manifest})) == ["."]


@pytest.mark.parametrize("manifest", ["", "x: [", "name: a\n", "- a\n"])
def test_instructions_beside_it(folder, manifest):
    assert agents(folder.write({"template.yaml": manifest})) == []
    assert agents(folder.write({"CLAUDE.md": "Hi"})) == ["."]


@pytest.mark.parametrize(
    "other",
    [
        "Transform: AWS::Serverless-2016-10-31\nResources:\n  A: !Ref B\n",
        "apiVersion: scaffolder.backstage.io/v1beta3\nkind: Template\n",
        "name: approval\ndescription: A process.\nuse_cases: [a]\nstep_types_used: [agent_task]\n",
        "subject: Hello\nbody: Dear reader\n",
    ],
)
def test_other_formats_are_no_agent_even_with_instructions(folder, other):
    assert agents(folder.write({"template.yaml": other, "CLAUDE.md": "Hi"})) == []


def test_a_wrecked_manifest_among_trinitys_files(folder):
    assert agents(folder.write(AGENT_FILES | {"template.yaml": "a: 1\nb: 2\n"})) == ["."]


def test_many_and_nested_agents(folder):
    for root in ("", "agents/a", "agents/a/helper"):
        folder.write(AGENT_FILES, root)
    assert agents(folder) == [".", "agents/a", "agents/a/helper"]
    assert agents(folder, "--profile", "generic") == []
    assert agents(folder.write({".agentguard.toml": 'exclude = ["helper/"]'})) == [".", "agents/a"]


def test_the_config_forces_a_profile_and_the_report_names_it(folder):
    assert "profile generic" in folder.write({"a": ""}).agentguard("check").out
    assert "profile trinity" in folder.write({".agentguard.toml": 'profile = "trinity"'}).agentguard("check").out
