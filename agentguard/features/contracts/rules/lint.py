"""Skill contracts. A commit and `check` judge the skills that have one; `spec lint` hands these rules every skill."""

import re
from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import HARD, SOFT, Finding, Location
from agentguard.base.wording import counted, listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.contracts.discovery import Contract, judged_contracts
from agentguard.parse.frontmatter_faults import cuts, syntax_faults

_SHORTEST_LIMITS = 41
_DENIAL = (
    r"(?i)(?:none|n/a|nothing known|(?:there are |it has )?no (?:known )?limit(?:ation)?s)\b(?! of)"
    r"|暂?[无没]有?(?:已知)?(?:局限|限制)"
)
_NOT_A_CONTRACT = "not a contract"


def skill_contracts(scope: Scope) -> list[Contract]:
    return [contract for contract in judged_contracts(scope) if contract.is_meant]


def skills(scope: Scope) -> list[Contract]:
    if not scope.project.config.contracts_require_spec:
        raise Skip("contracts.require_spec is not set")
    return judged_contracts(scope)


@rule("SP-001", "contracts.skill.frontmatter", HARD, each=skill_contracts)
def skill_declares_itself(contract: Contract) -> Iterator[Finding]:
    """A skill under contract has frontmatter with a name and a description.

    An agent chooses a skill by these two fields, so without them the contract binds something that is never used as
    intended. An empty value does not count.

    Remedy: Start SKILL.md with `---`, a `name:` line, a `description:` line and another `---`.
    """
    text, frontmatter = contract.skill.text, contract.skill.frontmatter
    if not frontmatter.present:
        yield Finding(text.at(1), "the skill has no frontmatter between two `---` lines", fault="no frontmatter")
    elif frontmatter.lost:
        remedy = "Correct the YAML at that line; `agentguard fix` adds quotes where they are enough."
        causes = {fault.at: fault.cause for fault in (*syntax_faults(text, frontmatter), *cuts(text, frontmatter))}
        for at, cause in causes.items():
            yield Finding(at, f"the frontmatter does not load: {cause}", remedy, fault=f"frontmatter line {at.line}")
    elif lacking := [key for key in ("name", "description") if not _has_text(contract, key)]:
        first = frontmatter.fields[lacking[0]]
        message = f"the frontmatter gives no {' and no '.join(lacking)}"
        yield Finding(first.at if first.present else text.at(1), message, fault="frontmatter fields")


@rule("SP-002", "contracts.spec.present", SOFT, each=skills)
def spec_exists(contract: Contract) -> Iterator[Finding]:
    """Each skill has a SPEC.md.

    A skill without one is not wrong, but nobody can say what it promises. `spec lint` always reports it. A commit and
    `check` do so only with `contracts.require_spec = true` in .agentguard.toml.

    Remedy: Run `agentguard spec gen` on the skill's folder, then fill in the draft.
    """
    if not contract.exists:
        change = contract.project.change
        at = Location(contract.path) if change and contract.path in change.paths else Location(contract.skill.path, 1)
        yield Finding(at, "the skill has no SPEC.md", missing=contract.path)
    elif not contract.is_meant:
        remedy = "Give it the six sections; `agentguard explain SP-003` names them."
        yield Finding(Location(contract.path, 1), "this SPEC.md is not a contract", remedy, fault=_NOT_A_CONTRACT)


@rule("SP-003", "contracts.spec.sections", HARD, each=skill_contracts)
def sections_are_complete(contract: Contract) -> Iterator[Finding]:
    """A contract has its six sections, and none is empty.

    They are Purpose, Interface, Procedure, Acceptance, Guards and Honest limits, in English or Chinese, numbered or
    not, in any order. A heading inside a code fence or a comment does not count. Outside `spec lint`, a SPEC.md with
    fewer than three of them is taken for some other document and left alone.

    Remedy: Write each of these sections under a `##` heading of that name.
    """
    spec = contract.spec
    from agentguard.features.contracts.spec import SECTIONS

    if missing := [name for name in SECTIONS if name not in spec.sections]:
        message = f"the contract has no {listed(missing)} section{'s' * (len(missing) > 1)}"
        yield Finding(spec.text.at(1), message, fault=_NOT_A_CONTRACT)
    for name, section in spec.sections.items():
        if not section.content:
            yield Finding(spec.text.at(section.line), f"the {name} section is empty", fault=f"empty {name}")


@rule("SP-004", "contracts.acceptance.falsifiable", HARD, each=skill_contracts)
def acceptance_is_falsifiable(contract: Contract) -> Iterator[Finding]:
    """Each acceptance item could turn out false.

    "Works well" holds whatever happens, and "6/6 folders scanned" does not. A vague phrase such as works well, looks
    good, user-friendly, high quality or as needed fails. An item with no checkbox, count, threshold or exact result,
    or one that rests on an opinion, is a warning.

    Remedy: Write it as a `- [ ]` item that a yes, a no or a number answers, such as "all 6 folders are listed".
    """
    spec = contract.spec
    from agentguard.features.contracts.acceptance import PROSE, claims, vague_phrase, why_uncheckable
    from agentguard.features.contracts.spec import ACCEPTANCE, is_todo

    if not (section := spec.sections.get(ACCEPTANCE)):
        raise Skip("no Acceptance section (SP-003)")
    if not (found := claims(section.body)):
        at = spec.text.at(section.line)
        yield Finding(at, "the Acceptance section has no items", fault=f"empty {ACCEPTANCE}", severity=SOFT)
    has_list = any(claim.form != PROSE for claim in found)
    for claim in found:
        at = spec.text.at(claim.line)
        if phrase := vague_phrase(claim.text):
            yield Finding(at, f'"{phrase}" is too vague to check', identity=claim.text)
        elif not (has_list and claim.form == PROSE) and not is_todo(claim.text) and (why := why_uncheckable(claim)):
            yield Finding(at, f"this acceptance item {why}", identity=claim.text, severity=SOFT)


@rule("SP-005", "contracts.limits.declared", SOFT, each=skill_contracts)
def limits_are_declared(contract: Contract) -> Iterator[Finding]:
    """The Honest limits section says what the skill cannot do.

    Every skill fails somewhere, and whoever relies on it needs to know where. The text must be longer than 40
    characters, where a Chinese character counts as two and the heading does not count, and must not just deny having
    limits.

    Remedy: Say what the skill cannot do, how it is known to fail, and which of its claims have been tested.
    """
    spec = contract.spec
    from agentguard.features.contracts.spec import LIMITS, is_todo

    if not (section := spec.sections.get(LIMITS)):
        raise Skip("no Honest limits section (SP-003)")
    at, content = spec.text.at(section.line), section.content
    if any(map(is_todo, content.split("\n"))):
        raise Skip("the Honest limits section is still a draft (SP-006)")
    if re.match(_DENIAL, content) and not re.search(r"[.;。\n]\s*\w", content):
        yield Finding(at, "the Honest limits section claims that there are none")
    elif sum(1 + (character >= "\u2e80") for character in content[:_SHORTEST_LIMITS]) < _SHORTEST_LIMITS:
        yield Finding(at, "the Honest limits section is too short to state a limit", fault=f"empty {LIMITS}")


@rule("SP-006", "contracts.spec.reviewed", SOFT, each=skill_contracts)
def spec_is_no_draft(contract: Contract) -> Iterator[Finding]:
    """The contract is no longer a draft.

    A generated draft has all six sections and promises nothing. While it says `Status: DRAFT` or holds a TODO, the
    skill does not count as audited.

    Remedy: Replace each TODO, review the rest, then change the status to ACTIVE.
    """
    spec = contract.spec
    if spec.is_draft:
        signs = ["is marked DRAFT"] if spec.draft_line else []
        if spec.todo_lines:
            signs.append(f"has {counted(len(spec.todo_lines), 'TODO line')}")
        at = spec.text.at(spec.draft_line or spec.todo_lines[0])
        yield Finding(at, f"the contract is a draft: it {listed(signs)}", identity="draft")


def _has_text(contract: Contract, key: str) -> bool:
    node = contract.skill.frontmatter.fields[key]
    return bool(node.items or (node.value is not None and node.text.strip()))
