"""Add agentguard's hooks to the config of pre-commit or prek, and take them out again."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from importlib import metadata

from agentguard.install import COMMIT, COMMIT_HOOK_IDS, HOOKS, MERGE, PUSH, PUSH_HOOK_ID, configs, launcher, runner
from agentguard.install.configs import MARK
from agentguard.install.site import Site
from agentguard.parse.nodes import Node
from agentguard.parse.yaml_edit import YamlDraft

_Fields = Mapping[str, str | bool | list[str]]
_DEFAULT_STAGES = "default_stages"
# A path of one machine, as version 0.1.0 wrote it.
_FULL_PATH = r"'?(?:[A-Za-z]:)?/.* -m agentguard hook"


def add(site: Site, path: str, installed: Collection[str]) -> bool:
    """`installed` holds the git hooks that call the runner in this clone. Says whether the file changed."""

    def edit(text: str, config: Node) -> str:
        if path.endswith(".toml"):
            return _toml_with_hooks(text, config, installed)
        draft = YamlDraft(path, text)
        _add_to_yaml(draft, installed)
        return draft.text

    return configs.rewrite(site, path, edit)


def remove(site: Site, path: str) -> bool:
    """Take out what `add` wrote. Says whether the file changed."""
    if not _has_marks(site.content(path)):
        return False

    def edit(text: str, _config: Node) -> str:
        if path.endswith(".toml"):
            return launcher.unmarked(text)
        draft = YamlDraft(path, text)
        _remove_from_yaml(draft)
        return draft.text

    return configs.rewrite(site, path, edit)


def is_written_by_hand(site: Site, path: str) -> bool:
    """Whether the config has a commit hook for agentguard, and nothing of `add`'s."""
    return not _has_marks(site.content(path)) and COMMIT not in _missing(configs.read(site, path))


def _has_marks(content: str) -> bool:
    return MARK in content or launcher.BEGIN in content


def _add_to_yaml(draft: YamlDraft, installed: Collection[str]) -> None:
    if any(re.match(_FULL_PATH, entry["entry"].text) and MARK in draft.line(repo) for repo, entry in _ours(draft.root)):
        _remove_from_yaml(draft)
    if not (wanted := _missing(draft.root)):
        return
    for key, stages in _settings(draft.root, installed).items():
        draft.append([], [f"{key}: {_yaml(stages)}{MARK}"])
    if not draft.root["repos"].present:
        draft.append([], ["repos: []"])
    home = _published_repo(draft.root)
    if home and wanted == [PUSH] and _has_block_hooks(draft, home):
        draft.append(["repos", draft.root["repos"].items.index(home), "hooks"], [f"- id: {PUSH_HOOK_ID}{MARK}"])
        return
    source, hooks = _new_repo(draft.root, wanted)
    first, *rest = _yaml_item(source)
    draft.append(
        ["repos"], [first + MARK, *rest, "  hooks:", *(f"    {line}" for hook in hooks for line in _yaml_item(hook))]
    )


def _remove_from_yaml(draft: YamlDraft) -> None:
    while marked := next(_marked(draft), None):
        draft.remove(marked)
    for index in range(len(draft.root["repos"].items)):  # one that the team has added its own hooks to
        repo = draft.node(["repos", index])
        if MARK in draft.line(repo):
            draft.set_line(repo, draft.line(repo).replace(MARK, ""))
    repos = draft.root["repos"]
    if repos.present and repos.value is None:
        draft.set_line(repos, draft.line(repos).replace(":", ": []", 1))


def _marked(draft: YamlDraft) -> Iterator[Node]:
    yield from (node for node in draft.root.fields.values() if MARK in draft.line(node))
    for repo, entry in _ours(draft.root):
        if MARK in draft.line(repo):
            yield repo if all(map(runner.is_agentguard, repo["hooks"].items)) else entry
        elif MARK in draft.line(entry):
            yield entry


def _toml_with_hooks(text: str, config: Node, installed: Collection[str]) -> str:
    if not (wanted := _missing(config)):
        return text
    source, hooks = _new_repo(config, wanted)
    tables = "[[repos]]\n" + _toml(source) + "".join(f"\n[[repos.hooks]]\n{_toml(hook)}" for hook in hooks)
    return configs.with_toml(text, _toml(_settings(config, installed)), tables)


def _ours(config: Node) -> Iterator[tuple[Node, Node]]:
    for repo in config["repos"].items:
        yield from ((repo, entry) for entry in repo["hooks"].items if runner.is_agentguard(entry))


def _missing(config: Node) -> list[str]:
    """Of the commit and the push hook, those that the config lacks."""
    present = set()
    for _, entry in _ours(config):
        stages = [stage.text for stage in entry["stages"].items]
        is_for_pushes = entry["id"].text == PUSH_HOOK_ID or "--push" in entry["entry"].text
        if is_for_pushes or PUSH in stages:
            present.add(PUSH)
        if not is_for_pushes and stages != [PUSH]:
            present.add(COMMIT)
    return [hook for hook in (COMMIT, PUSH) if hook not in present]


def _settings(config: Node, installed: Collection[str]) -> dict[str, list[str]]:
    """What makes a plain `pre-commit install` set up all three git hooks. The team's own choice is left as it is."""
    if config[runner.HOOK_TYPES].present:
        return {}
    entries = [entry for repo in config["repos"].items for entry in repo["hooks"].items]
    has_hooks_for_any_stage = any(not entry["stages"].present and not runner.is_agentguard(entry) for entry in entries)
    if has_hooks_for_any_stage and not config[_DEFAULT_STAGES].present:
        # A hook that names no stage runs at every one, so the team's would start to run on each push.
        return {runner.HOOK_TYPES: list(HOOKS), _DEFAULT_STAGES: list(dict.fromkeys([COMMIT, *installed, "manual"]))}
    return {runner.HOOK_TYPES: list(HOOKS)}


def _published_repo(config: Node) -> Node | None:
    repos = (repo for repo, entry in _ours(config) if entry["id"].text in COMMIT_HOOK_IDS)
    return next((repo for repo in repos if repo["repo"].text != "local"), None)


def _has_block_hooks(draft: YamlDraft, repo: Node) -> bool:
    return all(draft.line(entry).lstrip().startswith("-") for entry in repo["hooks"].items)


def _new_repo(config: Node, hooks: list[str]) -> tuple[_Fields, list[_Fields]]:
    """Pin the git URL that the config or this copy names. A copy from anywhere else is looked for on each machine."""
    home = _published_repo(config)
    source = {"repo": home["repo"].text, "rev": home["rev"].text} if home else _git_origin()
    if source:
        return source, [{"id": _id(hook)} for hook in hooks]
    return {"repo": "local"}, [_local_hook(hook) for hook in hooks]


def _local_hook(hook: str) -> _Fields:
    return {
        "id": _id(hook),
        "name": "agentguard (push)" if hook == PUSH else "agentguard",
        "entry": launcher.command(hook),
        "language": "system",
        "pass_filenames": False,
        "always_run": True,
        "require_serial": True,
        "verbose": True,
        "stages": [PUSH] if hook == PUSH else [COMMIT, MERGE, "manual"],
    }


def _id(hook: str) -> str:
    return PUSH_HOOK_ID if hook == PUSH else COMMIT_HOOK_IDS[0]


def _git_origin() -> _Fields | None:
    """Where pip or uv fetched this copy from, if other machines can do the same."""
    try:
        origin = json.loads(metadata.distribution("agentguard").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if origin.get("vcs_info", {}).get("vcs") != "git" or origin["url"].startswith("file:"):
        return None
    without_login = re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"])
    return {"repo": without_login, "rev": origin["vcs_info"]["commit_id"]}


def _yaml_item(fields: _Fields) -> list[str]:
    first, *rest = (f"{key}: {_yaml(value)}" for key, value in fields.items())
    return [f"- {first}", *(f"  {line}" for line in rest)]


def _yaml(value: str | bool | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    is_plain = isinstance(value, str) and value[:1].isalpha() and not re.search(r": | #", value)
    return str(value) if is_plain else json.dumps(value)


def _toml(fields: _Fields) -> str:
    def written(value: object) -> str:
        return f"'''{value}'''" if isinstance(value, str) and '"' in value else json.dumps(value)

    return "".join(f"{key} = {written(value)}\n" for key, value in fields.items())
