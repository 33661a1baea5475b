"""Sentences that tell an agent to stop until a person answers. A finding blocks, so a doubtful one is dropped."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from agentguard.parse import markdown

_PERSON = r"(?:(?:the|an?) )?(?:user|human|operator)(?![\w-])"
_ANSWER = r"(?:approval|confirm(?:ation)?|input|response|reply|answer|feedback|decision|review|sign-?off|choice)s?\b"
_NOT_A_THING = r"(?! (?:service|api|table|list|database|agent|endpoint|store|directory|profile|record)s?\b)"
_NO_NOUN_FOLLOWS = r"(?=\s*(?:[^\w\s'\u2019-]|- |$)| (?:to|before|and|or|then|if|when)\b)"
_GATE = "|".join(
    (
        r"\[approval gate\]",
        rf"\b(?:wait for|await) (?:explicit )?{_PERSON}(?:['\u2019]s)? (?:explicit )?{_ANSWER}",
        rf"\b(?:get|ask for) (?:explicit )?{_PERSON}(?:['\u2019]s)? (?:input|approval|confirmation)\b",
        rf"\b(?:ask|confirm with|present (?:the )?options to) {_PERSON}{_NOT_A_THING}",
        rf"\bwait for {_PERSON}{_NO_NOUN_FOLLOWS}",
        rf"\bwait for (?:(?:their|my|explicit) )?(?:approval|confirmation)(?: from {_PERSON}|{_NO_NOUN_FOLLOWS})",
        r"\bpresent options to(?= (?:them|me|choose|pick)\b)",
        r"\bhuman decision(?: points?\b| (?:is )?(?:required|needed)\b)",
        r"^[\W\d]{0,8}human decision(?=:)",
        r"\b(?:requires?|needs?|wait for) (?:a )?human decision\b",
    )
)
_NEGATION = "|".join(
    (
        r"\b(?:no|not|never|nor|neither|none|nothing|nobody|without|cannot|dont|zero)\b",
        r"\b(?:avoid\w*|skip\w*|remov\w+|omit\w*|ignor\w+|bypass\w*|forbid\w*|prohibit\w*|refrain)\b",
        r"\b(?:instead of|rather than|used to|previously|unlike)\b",
        r"n['\u2019]t\b",
        r"[\u274c\u2717\U0001f6ab]",  # crosses, and the no-entry sign
    )
)
_DENIED_AFTER = r"""(?x)
    \W*+ (?:steps?|markers?)? \W*+ (?:none|n/a|never|no\W*$)        # "approval steps: none"
    | [^,;]{0,30}? \b(?:is|are|was|were|be|been)[ ]                 # "... is not needed"
      (?:not[ ](?:needed|required|allowed|possible)|never|removed|skipped|forbidden|disabled|ignored|unnecessary)
"""
_ATTENDED = "|".join(
    (
        r"(?<!non-)(?<!not )\b(?:interactive|manual) (?:mode|session|run|invocation|use|only)",
        r"\b(?:if|when) interactive",
        r"(?<!not )\b(?:run|running|used|invoked|called|started|triggered) (?:interactively|manually|by hand)",
        r"\b(?:user|human|person) is (?:present|available)",
    )
)
_ASYNCHRONOUS = r"\boperator[ -]queue|\basynchronous|\bnon-blocking|\bnext run\b|\b(?:without|do not|don't) wait"
_COUNTEREXAMPLES = r"\b(?:anti-?patterns?|mistakes|pitfalls|don['\u2019]?ts|bad|wrong|change ?log)\b"
_PROHIBITION = r"(?:\bnever|\bnot|n['\u2019]t|\bavoid|\bforbidden|\bprohibited)"
_ENDS_WITH_PROHIBITION = rf"{_PROHIBITION}\W*$"
_ENDS_NEAR_PROHIBITION = rf"{_PROHIBITION}(?: \w+){{0,4}}\W*$"
_CONDITION = r"[\W\d]*(?:if|when|unless)\b"
_ASIDE = "|".join(
    (
        rf"^{_CONDITION}.*?(?:[,:]|\bthen\b)",
        r"^\|.*\|",  # the earlier cells of a table row
        r"\([^()]*\)",
    )
)
_QUOTATION = r"""(?x)
    "[^"]{1,300}"
    | \u201c[^\u201c\u201d]{1,300}\u201d
    | (?<!\w)'[^']{1,300}'(?!\w)
    | ~~[^~]{1,300}~~                # struck out
"""
_SENTENCE_END = r"[.!?;](?:\s|$)|\s[-\u2013]\s|\u2014"
_ITEM = r"\s*(?:[-*+]|\d+[.)])\s"
_REACH = 300  # how far from a phrase its sentence is read
MOST_PHRASES = 1000  # each costs a dozen searches of its sentence


class TooManyPhrasesError(Exception):
    pass


def approval_gates(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The number of each line that has one, with the phrase."""
    phrases = count(1)
    for number, block in _instructions(markdown.prose(lines)):
        block = re.sub(_QUOTATION, lambda quote: "`" + "\n" * quote[0].count("\n"), re.sub(r"[*_]", "", block))
        flat = block.replace("\n", " ").lower()
        counted_to = last_reported = 0
        for gate in re.finditer(_GATE, flat):
            if next(phrases) > MOST_PHRASES:
                raise TooManyPhrasesError
            number += block.count("\n", counted_to, gate.start())
            counted_to = gate.start()
            before = re.split(_SENTENCE_END, flat[max(gate.start() - _REACH, 0) : gate.start()])[-1]
            after = re.split(_SENTENCE_END, flat[gate.end() : gate.end() + _REACH])[0]
            # "If it needs a human decision, log it and go on" says what to do in place of waiting.
            supposed = "human decision" in gate[0] and re.fullmatch(rf"{_CONDITION}[^,:]*", before)
            if number != last_reported and not supposed and _is_meant(before, after):
                last_reported = number
                yield number, gate[0]


def _instructions(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Paragraphs, list items and headings, except under a heading or a lead-in that takes them back."""
    excused_level, lead_in_excuses, lead_in_indent = 0, False, -1
    for number, block in _blocks(lines):
        words = re.sub(r"[*_]", "", block[-_REACH:]).lower().strip()
        first_line = lines[number - 1]
        is_item = re.match(_ITEM, first_line)
        indent = len(first_line) - len(first_line.lstrip())
        if block.startswith("#"):
            level = len(block) - len(block.lstrip("#"))
            if not excused_level or level <= excused_level:
                excused_level = level if level > 1 and _takes_back(words) else 0
        if not (is_item and lead_in_excuses and indent > lead_in_indent):
            lead_in_excuses = (words.endswith(":") or block.endswith("**")) and _takes_back(words)
            lead_in_indent = indent if is_item else -1
            is_quotation = block.startswith(">") and "[approval gate]" not in block.lower()
            if not excused_level and not is_quotation:
                yield number, block


def _blocks(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    start = 0
    block: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        bare = line.strip()
        if block and (not bare or bare[0] in "#|" or re.match(_ITEM, line) or block[0][0] == "#"):
            yield start, "\n".join(block)
            block = []
        if bare:
            start = start if block else number
            block.append(bare)


def _takes_back(title: str) -> bool:
    """Whether what follows this heading or lead-in is for attended runs, or is a list of things not to do."""
    if re.search(_ATTENDED, title):
        return True
    if re.match(_CONDITION, title):
        return False
    return bool(re.search(_ENDS_NEAR_PROHIBITION, title) or re.search(_COUNTEREXAMPLES, title))


def _is_meant(before: str, after: str) -> bool:
    if re.search(f"{_ATTENDED}|{_ASYNCHRONOUS}", f"{before} {after}") or re.match(_DENIED_AFTER, after):
        return False
    if re.search(r"\b(?:that|which|who|they|would|might)(?: (?:still|also|must))? $", before):
        return False  # it describes something else: "list the requests that wait for approval"
    # In "If there is no topic, ask the user" the negation belongs to the condition.
    before = re.sub(_ASIDE, "", before)
    *earlier, clause = re.split(r"[,:\u2192]|->|\b(?:but|until|before you|and then)\b", before)
    if re.search(_NEGATION, clause):
        return False
    # "Never pause, ask the user or wait" forbids all three, and "Do not post, ask the user" only the first.
    is_series = re.search(r"\bn?or\b", f"{clause} {after}") or re.search(_ENDS_WITH_PROHIBITION, before)
    return not (is_series and re.search(_NEGATION, " ".join(earlier)))
