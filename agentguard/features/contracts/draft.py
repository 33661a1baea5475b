"""A draft SPEC.md: the template, with what a skill's own text says placed above the TODOs of each section."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from itertools import islice

from agentguard.features.agent_files.skills import Skill
from agentguard.features.contracts.acceptance import CHECKBOX, PROSE, Claim, claims, vague_phrase, why_uncheckable
from agentguard.features.contracts.spec import ACCEPTANCE, LIMITS, section_named
from agentguard.parse.outline import HEADING, Line, outline

_MOST_LINES, _LONGEST_LINE = 12, 1024
_STEP = r"(?i)\W*+(?:(?:step|phase|步骤) ?\d[\w.]*+|第.{1,2}步)[\W_]*+(?=\w)"
_PROCEDURE = r"(?i)\b(?:steps|procedure|process|workflow|instructions|how it works)\b|流程|步骤"
_ACCEPTANCE = r"(?i)\b(?:acceptance|success|done|checklist|verification|criteria)\b|验收"
_LIMITS = r"(?i)\b(?:limitations?|limits|caveats?|known issues)\b|局限|限制"
_PROHIBITION = r"(?i)[\W_]*+(?:(?:never|do not|don't|must not)\b|禁止|不得|不要|切勿)"


def draft(skill: Skill, fallback_name: str) -> str:
    template = resources.files(__package__).joinpath("SPEC_TEMPLATE.md").read_text(encoding="utf-8")
    name = _one_line(skill.frontmatter.fields["name"].text) or _one_line(fallback_name)
    inferred = _inferred(skill)
    _title, status, *sections = template.strip().split("\n\n")
    blocks = [f"# SPEC: {name}", status]
    for heading, todo in zip(sections[0::2], sections[1::2], strict=True):
        lines = inferred[section_named(heading)]
        blocks += [heading, "\n".join([*lines, re.sub(r"^1\.", f"{len(lines) + 1}.", todo)])]
    return "\n\n".join(blocks) + "\n"


def _inferred(skill: Skill) -> dict[str, list[str]]:
    fields = skill.frontmatter.fields
    parts = list(_parts(outline(["", *skill.frontmatter.body.split("\n")])))
    everything = [claim for _, found in parts for claim in found]
    # In a paragraph of its own, a description that starts with # or ``` would change the draft's structure.
    purpose = re.sub(r"^(?=[#`~<>=-])", r"\\", _one_line(fields["description"].text))
    interface = {
        label: ", ".join(item.text for item in fields[key].items) or fields[key].text
        for key, label in (("argument-hint", "Arguments"), ("allowed-tools", "Tools"))
    }
    checks = (claim._replace(form=CHECKBOX) for claim in _listed_under(parts, _ACCEPTANCE))
    return {
        "Purpose": [purpose, ""] if purpose else [],
        "Interface": _marked("-", (f"{label}: {value}" for label, value in interface.items() if value)),
        "Procedure": [f"{number}.{step}" for number, step in enumerate(_marked("", _steps(parts)), 1)],
        ACCEPTANCE: _marked("- [ ]", (claim.text for claim in checks if _is_checkable(claim))),
        "Guards": _marked("-", (claim.text for claim in everything if re.match(_PROHIBITION, claim.text))),
        LIMITS: _marked("-", (claim.text for claim in _listed_under(parts, _LIMITS))),
    }


def _parts(lines: Sequence[Line]) -> Iterator[tuple[Line, list[Claim]]]:
    """Each heading with what stands directly under it."""
    starts = [0, *(index for index, line in enumerate(lines) if line.kind == HEADING)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield lines[start], claims(lines[start + 1 : end])


def _listed_under(parts: Sequence[tuple[Line, list[Claim]]], topic: str) -> list[Claim]:
    under = (found for heading, found in parts if heading.level > 1 and re.search(topic, heading.text))
    return [claim for found in under for claim in found if claim.form != PROSE]


def _steps(parts: Sequence[tuple[Line, list[Claim]]]) -> list[str]:
    """Headings that are steps, or else a list under a heading such as Workflow, or else where to look."""
    numbered = [heading.text[step.end() :] for heading, _ in parts if (step := re.match(_STEP, heading.text))]
    listed = [claim.text for claim in _listed_under(parts, _PROCEDURE)]
    main = [heading.text for heading, _ in parts if heading.level == 2][:_MOST_LINES]
    hint = [f"TODO: find the steps in these parts of SKILL.md: {'; '.join(main)}"] if main else []
    return numbered or listed or hint


def _is_checkable(claim: Claim) -> bool:
    claim = claim._replace(text=_one_line(claim.text))
    return not vague_phrase(claim.text) and not why_uncheckable(claim)


def _marked(mark: str, texts: Iterable[str]) -> list[str]:
    lines = dict.fromkeys(_one_line(text).replace("```", "`").replace("~~~", "~") for text in texts)
    return [f"{mark} {line}" for line in islice(filter(None, lines), _MOST_LINES)]


def _one_line(text: str) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE].rpartition(" ")[0] + " ..."
