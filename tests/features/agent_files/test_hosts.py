"""What holds for every declaration."""

import pytest

from agentguard.features.agent_files import CONFIG_ENDINGS, MEMORY_NAMES, hosts, layout
from agentguard.features.agent_files.places import base_of

every_host = pytest.mark.parametrize("host", hosts.every(), ids=lambda host: host.name)


def example_of(pattern):
    return pattern.replace("**/", "").replace("*", "x")


@every_host
def test_a_host_is_found_by_its_name(host):
    assert hosts.named(host.name) is host


@every_host
def test_a_commit_can_tell_each_declared_file_without_the_declaration(host):
    for declared in (*host.configs, *host.documents, *host.strays):
        path = example_of(declared.pattern)
        assert layout.may_be_a_hosts(path) or path in MEMORY_NAMES or getattr(declared, "beside", "")
    assert all(config.pattern.endswith(CONFIG_ENDINGS) for config in host.configs)


@pytest.mark.parametrize(
    ("path", "pattern", "base"),
    [
        (".codex/config.toml", ".codex/config.toml", ""),
        ("app/.codex/config.toml", ".codex/config.toml", "app"),
        ("my.codex/config.toml", ".codex/config.toml", None),
        ("app/.cursor/rules/a/b.mdc", ".cursor/rules/**/*.mdc", "app"),
        (".cursor/rules/b.mdc", ".cursor/rules/**/*.mdc", ""),
        (".gemini/skills/a/b/SKILL.md", ".gemini/skills/*/SKILL.md", None),
    ],
)
def test_a_pattern_gives_the_folder_of_the_project(path, pattern, base):
    assert base_of(path, pattern) == base
