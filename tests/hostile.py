"""Any bytes, in each kind of file that people write, through the real rules. Tests and the fuzzer share this."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from agentguard.engine import runner, selection
from agentguard.engine.project import Project
from agentguard.features.guard.bypass import objection
from agentguard.git.snapshot import REGULAR, Snapshot, too_large

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
STATE = b"<!--\nlast_updated: 2026-01-01\nlast_commit: 1a2b3c4\nlast_version: 1.0.0\n-->\n# State\n"
COMMAND = b"cd a && X=1 git -c a=b commit -am \"$(cat <<'E'\nnote\nE\n)\" | sh -c 'git push' # `x`"


class Kind(NamedTuple):
    path: str
    codes: str  # the rules that read it
    beside: str = ""  # other files that they need


KINDS = {
    "gitignore": Kind(".gitignore", "S-001 S-005 G-001 G-002"),
    "frontmatter": Kind(".claude/skills/contracted/SKILL.md", "P LD SP"),
    "dotenv": Kind(".env.example", "K-003 K-004 S-010"),
    "state": Kind(".genie/STATE.md", "ST"),
    "spec": Kind(".claude/skills/contracted/SPEC.md", "SP", ".claude/skills/contracted/SKILL.md"),
    "manifest": Kind("template.yaml", "T K G A D X DP P-006 LD F", ".mcp.json.template .env.example"),
    "dashboard": Kind("dashboard.yaml", "D LD"),
    "mcp-template": Kind(".mcp.json.template", "K X LD S-009"),
    "instructions": Kind("CLAUDE.md", "C LD F I"),
    "secrets": Kind("notes.txt", "S-003 SEC"),
    "command": Kind("", ""),
}


class Memory(Snapshot):
    def __init__(self, files):
        self._files = files

    @property
    def paths(self):
        return sorted(self._files)

    def mode(self, path):
        return REGULAR if path in self._files else None

    def raw(self, path, limit=2**40):
        if len(self._files.get(path, b"")) > limit:
            raise too_large(path, limit)
        return self._files.get(path, b"")


@cache
def agent_files():
    """The example agent, with a STATE.md and a skill under contract."""
    scout, skill = EXAMPLES / "scout", min(EXAMPLES.rglob("SPEC.md")).parent
    files = {path.relative_to(scout).as_posix(): path.read_bytes() for path in scout.rglob("*") if path.is_file()}
    contract = {f".claude/skills/contracted/{name}": (skill / name).read_bytes() for name in ("SKILL.md", "SPEC.md")}
    return files | contract | {".genie/STATE.md": STATE, "notes.txt": b'password = "x"\nAuthorization: Bearer $T\n'}


def sample(kind):
    return COMMAND if kind == "command" else agent_files()[KINDS[kind].path]


@cache
def _checks(kind):
    checks = selection.select(Project(Memory({})), KINDS[kind].codes.split())
    return [check for check in checks if check.rule.kind == "static"]


def crashes(kind, content):
    """The codes of the rules that this content crashes."""
    if kind == "command":
        objection(content.decode(errors="replace"), "/nowhere")
        return []
    path = KINDS[kind].path
    files = {name: agent_files()[name] for name in KINDS[kind].beside.split()} | {path: content}
    files.setdefault("template.yaml", b"name: scout\nmcp_servers: []\n")
    report = runner.judge(Project(Memory(files)), _checks(kind))
    return [result.rule.code for result in report.results if "the rule crashed" in result.message]
