"""The repositories and folders to measure on. All are generated, from the example agent and Python's own library."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from timing import ENV

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "scout"
PROSE = "Compare each lead with the profile, and note the source of every key claim.\n"
MCP_TOOL = '''

@mcp.tool()
def show_{n}(name: str, limit: int = 10) -> str:
    """Shows the history of one branch."""
    return helpers.show_{n}(name, limit)
'''
MCP_HELPERS = """

def clean_{n}(name):
    parts = [part.strip() for part in name.split("/") if part]
    return "/".join(parts) if parts else "main"


def options_{n}(limit):
    return ["--oneline", f"--max-count={{limit}}"] if limit > 0 else []


def show_{n}(name, limit):
    done = subprocess.run(["git", "log", *options_{n}(limit), clean_{n}(name)], capture_output=True)
    return done.stdout.decode() if done.returncode == 0 else ""
"""
RUNNER_CONFIG = """\
repos:
- repo: local
  hooks:
  - {id: agentguard, name: agentguard, entry: agentguard hook, language: system, pass_filenames: false}
"""


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    command = ["git", "-c", "gc.auto=0", *arguments]
    return subprocess.run(command, cwd=folder, env=ENV, input=stdin, text=True, capture_output=True, check=True).stdout


def write(place: Path, text: str, mode: str = "w") -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with place.open(mode, encoding="utf-8") as file:
        file.write(text)


def skills(folder: Path, number: int, lines: int = 40) -> Path:
    for index in range(number):
        frontmatter = f"---\nname: task-{index}\ndescription: Does task {index}. Use when asked for it.\n---\n"
        write(folder / f"task-{index}" / "SKILL.md", frontmatter + PROSE * lines)
    return folder


def contracts(folder: Path, number: int) -> Path:
    """Copies of the worked example of a skill with a contract."""
    example = next(
        spec.parent for spec in sorted(EXAMPLE.parent.rglob("SPEC.md")) if (spec.parent / "SKILL.md").exists()
    )
    for index in range(number):
        shutil.copytree(example, folder / str(index) / example.name)
    return folder


def agent(folder: Path, tracked: int = 73) -> Path:
    """The example agent, grown to the size of a real template: 30 KB of instructions and 30 skills."""
    shutil.copytree(EXAMPLE, folder)
    write(folder / "CLAUDE.md", PROSE * 380, "a")
    write(folder / ".pre-commit-config.yaml", RUNNER_CONFIG)
    skills(folder / ".claude" / "skills", 30)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    blob = git(folder, "hash-object", "-w", "--stdin", stdin=PROSE).strip()
    notes = range(tracked - git(folder, "ls-files").count("\n"))
    git(
        folder,
        "update-index",
        "--index-info",
        stdin="".join(f"100644 {blob}\tnotes/{n // 100}/{n}.md\n" for n in notes),
    )
    git(folder, "commit", "-qm", "Add the agent")
    if tracked < 1000:
        git(folder, "checkout", "-q", ".")
    return folder


def stage_edits(folder: Path, *names: str) -> Path:
    for name in names:
        write(folder / name, "# One more line.\n", "a")
    git(folder, "add", *names)
    return folder


def large_commit(folder: Path, files: int) -> Path:
    agent(folder)
    for index in range(files):
        write(folder / "added" / str(index // 100) / f"{index}.md", f"Note {index}\n" + PROSE * 20)
    git(folder, "add", "-A")
    return folder


def mcp_server(folder: Path, modules: int = 20, tools: int = 10) -> Path:
    """A server whose tools each pass their argument through three helpers. Its last commit went through the hook."""
    write(folder / ".gitignore", ".env\n.env.*\n")
    write(folder / "pyproject.toml", '[project]\nname = "large"\ndependencies = ["fastmcp"]\n')
    write(folder / "app.py", 'from fastmcp import FastMCP\n\nmcp = FastMCP("large", version="1.0.0")\n')
    write(folder / "server.py", "from app import mcp\n")
    for module in range(modules):
        write(folder / "server.py", f"import tools_{module}\n", "a")
        write(folder / f"tools_{module}.py", f"import helpers_{module} as helpers\nfrom app import mcp\n")
        write(folder / f"helpers_{module}.py", "import subprocess\n")
        for number in range(module * tools, (module + 1) * tools):
            write(folder / f"tools_{module}.py", MCP_TOOL.format(n=number), "a")
            write(folder / f"helpers_{module}.py", MCP_HELPERS.format(n=number), "a")
    write(folder / "server.py", "mcp.run()\n", "a")
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    subprocess.run(["agentguard", "hook"], cwd=folder, env=ENV, check=True, capture_output=True)
    git(folder, "commit", "-qm", "Add the server")
    return folder


def edit_a_helper(folder: Path) -> None:
    """Stage an edit that the hook has not seen before."""
    place = folder / "helpers_0.py"
    write(place, place.read_text("utf-8").replace(".strip()", ".strip().lower()", 1))
    git(folder, "add", place.name)


def long_files(folder: Path, lines: int) -> Path:
    """An agent with this many more lines in each kind of file that has a reader of its own."""
    shutil.copytree(EXAMPLE, folder)
    templates = {
        "CLAUDE.md": PROSE,
        ".gitignore": "cache-{n}/*.tmp\n",
        ".env.example": "SERVICE_{n}_URL= # where it runs\n",
        "template.yaml": "note_{n}: [a, b]\n",
        "dashboard.yaml": "note_{n}: [a, b]\n",
    }
    for name, line in templates.items():
        write(folder / name, "".join(line.format(n=number) for number in range(lines)), "a")
    skills(folder / ".claude" / "skills", 1, lines)
    return folder


def long_history(folder: Path, commits: int) -> Path:
    folder.mkdir()
    git(folder, "init", "-q", "-b", "main")
    header = "commit refs/heads/main\ncommitter Benchmark <benchmark@example.invalid> 0 +0000\ndata 0\n"
    notes = (f"Note {index}\n{PROSE * 20}" for index in range(commits))
    stream = (f"{header}M 100644 inline {n % 200}.md\ndata {len(note)}\n{note}\n" for n, note in enumerate(notes))
    git(folder, "fast-import", "--quiet", stdin="".join(stream))
    return folder


def standard_library(folder: Path) -> Path:
    left_out = shutil.ignore_patterns("site-packages", "__pycache__", "config-*", "lib-dynload")
    return Path(shutil.copytree(sysconfig.get_path("stdlib"), folder, ignore=left_out))


def gigabyte(folder: Path) -> Path:
    """Hard links to one copy of the standard library, which take no more room on disk."""
    first = standard_library(folder / "0")
    for index in range(1, 2**30 // size_of(first) + 1):
        shutil.copytree(first, folder / str(index), copy_function=os.link)
    return folder


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
