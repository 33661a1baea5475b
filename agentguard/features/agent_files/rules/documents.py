"""Skills, subagents, commands and rules whose frontmatter one host forgives and another does not."""

from collections.abc import Iterator
from functools import cached_property

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, SOFT, Edit, Finding, SpanEdit
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import documents, layout
from agentguard.features.agent_files.declaration import Kind
from agentguard.features.agent_files.documents import HostDocument
from agentguard.features.agent_files.findings import RUN_FIX, described
from agentguard.features.agent_files.readings import frontmatter_faults
from agentguard.features.agent_files.shapes import Fault, Topic
from agentguard.parse.conflicts import CONFLICT, has_markers
from agentguard.parse.frontmatter import Frontmatter, read_frontmatter
from agentguard.parse.frontmatter_faults import NO_FRONTMATTER, quoting_at
from agentguard.parse.text import Text, read_text


class Prompt:
    """One file, and the hosts in use that read its frontmatter."""

    def __init__(self, scope: Scope, path: str, readers: list[HostDocument]) -> None:
        self.scope = scope
        self.path = path
        self.readers = readers

    @cached_property
    def text(self) -> Text:
        try:
            return read_text(self.scope.files, self.path) or Text(self.path, b"")
        except UnreadableError:
            return Text(self.path, b"---\n---\n")  # the rules about its text say so

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return read_frontmatter(self.text)

    @cached_property
    def findings(self) -> list[tuple[Fault, Finding]]:
        if not self.frontmatter.present and self._is_documentation():
            return []
        return [
            (fault, self._finding(reader, fault))
            for reader in self.readers
            if reader.declared.reading
            for fault in frontmatter_faults(self.text, self.frontmatter, reader.declared.reading)
        ]

    def _is_documentation(self) -> bool:
        """A README among subagents, or a SKILL.md that is one of another skill's files."""
        if self.readers[0].declared.kind is not Kind.SKILL:
            return layout.is_note(self.path)
        around = paths.enclosing(paths.folder_of(self.path))
        return any(self.scope.files.mode(paths.join(folder, layout.SKILL_FILE)) for folder in around if folder)

    def _finding(self, reader: HostDocument, fault: Fault) -> Finding:
        finding = described(reader.host, fault, "the frontmatter", layout.is_sample(self.scope, self.path))
        fix = self._fix(fault)
        if fix:
            remedy = fault.remedy if fault.new_key else "Put the value in quotes."
            finding = finding._replace(remedy=f"{remedy} {RUN_FIX}")
        return finding._replace(fix=fix, fault=self._shared_name(finding))

    def _fix(self, fault: Fault) -> Edit | None:
        field, line = fault.field, fault.field.node.at.line
        if fault.new_key:
            key, written = str(field.keys[-1]), self.text.lines[line - 1]
            column = len(written) - len(written.lstrip())
            # Another host that reads the file may need the key as it is.
            is_safe = written.startswith(f"{key}:", column) and len(self.readers) == 1
            return SpanEdit(self.path, line, column, key, fault.new_key) if is_safe else None
        is_text_in_brackets = field.node.is_list and field.name in ("description", "argument-hint")
        if is_text_in_brackets or fault.cause.startswith("does not parse"):
            return quoting_at(self.text, self.frontmatter, line)
        return None

    def _shared_name(self, finding: Finding) -> str:
        """Claude Code's rules may report the same fault."""
        if has_markers(self.frontmatter.source):
            return CONFLICT
        if finding.at.line > 1:
            return f"frontmatter line {finding.at.line}"
        return "frontmatter fields" if self.frontmatter.present else NO_FRONTMATTER


@once
def prompt_files(scope: Scope) -> list[Prompt]:
    by_path: dict[str, list[HostDocument]] = {}
    for document in documents.in_use(scope):
        if document.declared.reading:
            by_path.setdefault(document.path, []).append(document)
    return [Prompt(scope, path, readers) for path, readers in by_path.items()]


def subagents(scope: Scope) -> list[Prompt]:
    prompts = prompt_files(scope)
    return [prompt for prompt in prompts if any(reader.declared.kind is Kind.SUBAGENT for reader in prompt.readers)]


@rule("LD-020", "loading.subagents.tools", SOFT, each=subagents)
def tool_limits_hold(prompt: Prompt) -> Iterator[Finding]:
    """A subagent's limit on its tools is under a key that its host reads.

    Claude Code reads `tools` and `disallowedTools`. It ignores `allowedTools` and a skill's `allowed-tools`, so the
    subagent gets every tool. OpenCode reads `permission`.

    Remedy: Use the host's own key. `agentguard fix` renames it if the value fits there.
    """
    limits = (Topic.TOOL_LIMIT, Topic.PERMISSION)
    yield from (finding for fault, finding in prompt.findings if fault.field.loss.topic in limits)


@rule("LD-022", "loading.frontmatter.portable", SOFT, each=prompt_files)
def every_host_in_use_loads_it(prompt: Prompt) -> Iterator[Finding]:
    """Each host that the repository uses can load the skills, subagents and rules in the folders that it reads.

    Copilot skips a skill with a bare colon in its description, Codex one with a byte order mark, and Gemini CLI one
    without a name. A repository uses a host when it has that host's own files.

    Remedy: Make the frontmatter strict YAML, with a name and a description. `agentguard fix` adds missing quotes.
    """
    for fault, finding in prompt.findings:
        if fault.field.loss.topic is Topic.FILE and not fault.field.loss.blocks:
            yield finding


@rule("LD-023", "loading.frontmatter.values", HARD, each=prompt_files)
def frontmatter_does_not_stop_the_host(prompt: Prompt) -> Iterator[Finding]:
    """No subagent's or command's frontmatter stops its host.

    OpenCode takes these files for part of its config, and does not start if one has a value of the wrong type, such as
    Claude Code's `tools: Read, Bash`. An unknown name only warns, since it may be newer than agentguard.

    Remedy: Write the field in the host's own form.
    """
    yield from (finding for fault, finding in prompt.findings if fault.field.loss.blocks)
