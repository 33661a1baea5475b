"""Which tests make an argument safe, and which only look as if they did."""

import re
from collections.abc import Iterable

from agentguard.features.mcp.analyser import CODE, PATH, PROGRAM, SHELL
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    HAZARDS,
    HOLE,
    PARENTS,
    UNKNOWN,
    External,
    Guard,
    Seq,
    Symbolic,
    Taint,
    Value,
    either,
    guards_on,
    may_be_tainted,
    options,
    retainted,
    string,
    taints_of,
    text_of,
)
from agentguard.features.mcp.analyser.evaluator.verdicts import is_assumed, negated, proves, truth, verdict_of
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const, Regex

ESCAPED_QUOTES = ("'\\''", "'\"'\"'")  # what stands for a quote in a shell's single-quoted string
_DENIED = "denied"  # the hazard of a mark whose weakness is a character that was looked for
_SHELL_CHARACTERS = frozenset(";&|$`")
_ONLY_A_PART = "only a part of it is checked"
_DENY_LIST = "its deny list misses some shell characters"
_ONLY_IN_QUOTES = "its check of quotes helps only between single quotes"
_NO_SEPARATOR = "its prefix test has no separator, so a sibling folder with the same start passes"
_NOT_RESOLVED = "it is compared before `..` is resolved"
_OUTSIDERS = r"\(?(\[\^[^\[]+\]|\\W|\\D)[+*]?\)?"  # an expression for any character that is not in an allow list
_TYPE_NAME = "typeof"


def passed(value: Value, hazards: Iterable[str] = HAZARDS, weakness: str = "") -> frozenset[Guard]:
    """The marks of a check on a value."""
    return frozenset(
        Guard(taint.source, hazard, weakness or (_ONLY_A_PART if taint.is_part and hazard != PATH else ""))
        for taint in taints_of(value)
        for hazard in hazards
        if hazard not in taint.safe
    )


def shortfall(taint: Taint, hazard: str, guards: frozenset[Guard]) -> str | None:
    """None if the argument is guarded against the hazard. Otherwise what is wrong with its guard, if it has one."""
    own = guards_on(taint, guards)
    if hazard == PROGRAM:
        is_named = PROGRAM in taint.safe or any(mark.hazard == PROGRAM for mark in own)
        return None if is_named else shortfall(taint, SHELL, guards)
    weaknesses = sorted(mark.weakness for mark in own if mark.hazard == hazard)
    if hazard in taint.safe or "" in weaknesses or (taint.is_part and _ONLY_A_PART in weaknesses):
        return None
    denied = {mark.weakness for mark in own if mark.hazard == _DENIED}
    if hazard == SHELL and denied:
        return None if denied >= _SHELL_CHARACTERS else _DENY_LIST
    return weaknesses[0] if weaknesses else ""


def type_name(value: Value) -> Symbolic:
    """`typeof value`. It keeps the marks that a number would earn until it is compared."""
    return Symbolic(text=HOLE + _TYPE_NAME, if_true=passed(value))


def passed_if_no_string(value: Value) -> frozenset[Guard]:
    """One argument that is no string is taken for a number or a flag, unless its schema gives it parts."""
    if not isinstance(value, Symbolic) or not value.shape or value.shape.fields or value.shape.inner:
        return frozenset()
    return frozenset(guard for guard in passed(value) if guard.source)


def compared(machine: Machine, left: Value, right: Value) -> Value:
    guards: frozenset[Guard] = frozenset()
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Symbolic) and one.text == HOLE + _TYPE_NAME:
            guards |= one.if_true if string(other) in ("number", "boolean") else frozenset()
        elif (verdict := verdict_of(one)) != UNKNOWN and not taints_of(other):  # `found is None`, `test(...) === false`
            note_validation(machine, one)
            is_negative = other == NOTHING or text_of(other) in ("False", "0", HOLE)
            verdict = verdict._replace(is_assumed=is_assumed(one))
            return negated(verdict) if is_negative else verdict
        elif not taints_of(other):
            guards |= passed(one) if other not in (NOTHING, Const("")) else frozenset()
            note_validation(machine, one)
            if other == Const(".."):  # a path's parts are searched for it
                machine.assume(passed(one, [PATH]))
        elif taints_of(one):  # `name == cleaned(name)`
            guards |= passed(one, frozenset.intersection(*(taint.safe for taint in taints_of(other))))
    return Symbolic(if_true=guards)


def membership(machine: Machine, whole: Value, part: Value) -> Value:
    """`part in whole`, for a collection or a string."""
    if not taints_of(part) or any(isinstance(option, Symbolic) and option.shape for option in options(whole)):
        note_validation(machine, whole)
        for needle in filter(None, map(string, options(part))):
            if needle in ("..", "../", "/", "/.."):
                machine.assume(passed(whole, [PATH]))
            machine.assume(denials(whole, needle if len(needle) <= 2 else ""))
        if any(isinstance(option, Symbolic) and option.text == PARENTS for option in options(whole)):
            contained(machine, whole)
        return UNKNOWN
    note_validation(machine, part)
    characters = "".join(filter(None, map(string, options(whole))))
    if len(_SHELL_CHARACTERS.intersection(characters)) > 1:  # each character is looked for in a deny list
        machine.assume(denials(part, characters))
        return UNKNOWN
    return Symbolic(if_true=passed(part))


def looked_for(machine: Machine, whole: Value, part: Value) -> Value:
    """A membership test whose outcome cannot be followed, such as `indexOf`. It counts as passed."""
    machine.assume(proves(membership(machine, whole, part), True))
    return UNKNOWN


def compared_as_sets(machine: Machine, one: Value, other: Value) -> Value:
    """`set(name) - ALLOWED`, `set(name) <= ALLOWED` and the like look for each part in the other set."""
    for part, whole in ((one, other), (other, one)):
        if isinstance(part, Seq) and taints_of(part) and not taints_of(whole):
            looked_for(machine, either(whole.items) if isinstance(whole, Seq) else whole, part)
    return UNKNOWN


def fell_back(machine: Machine, found: Value, default: Value, guards_before: frozenset[Guard]) -> None:
    """A lookup such as `ALIASES.get(name, name)` checks nothing, since it lets any other name through."""
    if may_be_tainted(default) and taints_of(default):
        machine.retract(proves(found, True) - guards_before)


def sifted(machine: Machine, answer: Value, kept: Seq) -> bool:
    """Whether a filter may keep an item. What it keeps has passed its test, and so has what that was compared to."""
    machine.assume(proves(answer, True))
    kept.if_empty |= proves(answer, False)
    return truth(answer) is not False


def prefix_tested(machine: Machine, value: Value, prefix: Value) -> None:
    """`value.startswith(prefix)`. A short literal, such as `~` or `http`, names no folder."""
    texts = [text_of(option) for option in options(prefix)]
    if all(re.fullmatch(r"\w[\w -]*", text) for text in texts):
        machine.assume(passed(value, [PROGRAM]))
    elif any(text.startswith("..") for text in texts):
        machine.assume(passed(value, [PATH]))
    elif any(len(text) > 1 and text.endswith(("/", "\\")) and (HOLE in text or text[0] == "/") for text in texts):
        contained(machine, value)
    elif any(HOLE in text or (len(text) > 1 and text[0] == "/") for text in texts):
        machine.assume(passed(value, [PATH], _NO_SEPARATOR))


def contained(machine: Machine, value: Value) -> None:
    """A test that a path lies in a folder, which holds only once `..` has been resolved."""
    for taint in taints_of(value):
        machine.assume(passed(Symbolic((taint,)), [PATH], "" if taint.resolved else _NOT_RESOLVED))


def matched(machine: Machine, value: Value, pattern: Value, whole: bool = False) -> Value:
    """A test of a value against a regular expression."""
    note_validation(machine, value)
    source = regex_source(pattern)
    if source is None:
        machine.assume(passed(value))
        return UNKNOWN
    pattern_as_used = f"^({source})$" if whole else source
    guards = passed(value, ruled_out(pattern_as_used))
    machine.assume(guards | denials(value, _listed(source)))
    return Symbolic(if_true=guards, is_assumed=True) if _is_anchored(pattern_as_used[:1000]) else UNKNOWN


def regex_source(pattern: Value) -> str | None:
    if isinstance(pattern, External) and pattern.arguments and pattern.name in ("compile", "RegExp"):
        pattern = pattern.arguments.get(0, "pattern")
    return pattern.source if isinstance(pattern, Regex) else string(pattern)


def ruled_out(source: str) -> frozenset[str]:
    """The hazards that a value cannot cause once a regular expression has accepted it, or found nothing in it."""
    source = re.sub(r"\(\?<?[=!][^()]*\)|\(\?[a-z]+\)", "", source[:1000]).strip()
    finds_outsiders = re.fullmatch(_OUTSIDERS, source)
    allowed = source.replace("[^", "[").lower() if finds_outsiders else source
    is_anchored = _is_anchored(source)
    if not (finds_outsiders or is_anchored) or _has_wildcard(allowed):
        refuses_all = is_anchored and "[^" in source and _SHELL_CHARACTERS.issubset(_listed(source))
        climbs = r"\.\." in source or (is_anchored and re.search(r"\[\^[^\]]*/", source))
        return frozenset([*[SHELL] * refuses_all, *[PATH] * bool(climbs)])
    inside = "".join(re.findall(r"\[([^\]]*)\]", allowed))
    shell = [] if _SHELL_CHARACTERS.intersection(inside) - {"|"} else [SHELL]
    return frozenset([CODE, *shell, *([] if "/" in inside and "." in inside else [PATH])])


def _is_anchored(source: str) -> bool:
    """Whether each alternative must match the whole text."""
    if source.startswith("(^") and source.endswith("$)"):
        return True
    outside = re.sub(r"\\[^AZz]|\[[^\]]*\]", "x", source)
    while (flatter := re.sub(r"\([^()]*\)", "x", outside)) != outside:
        outside = flatter
    return all(
        alternative.startswith(("^", "\\A")) and alternative.endswith(("$", "\\Z", "\\z"))
        for alternative in outside.split("|")
    )


def _has_wildcard(source: str) -> bool:
    if "[^" in source or re.search(r"\\[SWD]", source):
        return True
    return "." in re.sub(r"\[[^\]]*\]", "", re.sub(r"\\.", "", source))


def _listed(source: str) -> str:
    """The characters that an expression names, in a class or escaped, and not as its own syntax."""
    source = source[:1000]
    return "".join(re.findall(r"\[[^\]]*\]|\\.|[;&`]", source))


def denials(value: Value, characters: str) -> frozenset[Guard]:
    """The marks of a value that is known to lack these characters."""
    if characters == "'":
        return passed(value, [SHELL], _ONLY_IN_QUOTES)
    denied = _SHELL_CHARACTERS.intersection(characters)
    return frozenset(Guard(taint.source, _DENIED, character) for taint in taints_of(value) for character in denied)


def cleaned_by(pattern: Value, replacement: Value, replaces_all: bool) -> frozenset[str]:
    """The hazards that replacing a pattern takes away."""
    source = regex_source(pattern)
    if source is None:
        return HAZARDS if not taints_of(pattern) and not isinstance(pattern, Symbolic) else frozenset()
    if not replaces_all:
        return frozenset([PATH] if source.startswith(r"^(\.\.") else [])
    if source == "'" and text_of(replacement) in ESCAPED_QUOTES:
        return frozenset([SHELL])
    if re.fullmatch(_OUTSIDERS, source[:1000]):
        return ruled_out(source)
    listed = set(_listed(source) if isinstance(pattern, Regex) or len(source) > 2 else source)
    # Inside double quotes it is enough to escape the last three.
    ends_shell = listed >= _SHELL_CHARACTERS or listed >= set('"$`')
    ends_path = source in ("..", r"\.\.") or ("/" in listed and "^" not in source and "$" not in source[-1:])
    return frozenset([*[SHELL] * ends_shell, *[PATH] * (ends_path and "/" not in text_of(replacement))])


def perhaps_escaped(result: Value, function: str) -> Value:
    """There are too many ways to write a quoting function to be sure that one which is not recognised is wrong."""
    if not any(word in function.lower() for word in ("escape", "quote", "sanitiz", "sanitis")):
        return result
    doubt = f"{function} may be enough to make it safe"
    return retainted(result, lambda taint: taint._replace(doubt=taint.doubt or doubt))


def note_validation(machine: Machine, value: Value) -> None:
    if machine.trace and not machine.trace.validates and taints_of(value):
        machine.trace.validates = True
