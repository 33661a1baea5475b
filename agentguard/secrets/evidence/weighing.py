"""The one place where evidence becomes a verdict.

The strongest piece for a credential from each of the name, the value and the surroundings gives points, and their sum
blocks, warns or says nothing. Then a proof that the value is harmless silences it, and a doubt lowers it to a warning.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from agentguard.secrets import looks, names
from agentguard.secrets.escapes import from_base64, is_text
from agentguard.secrets.evidence import of_name, of_surroundings, of_value
from agentguard.secrets.evidence.declare import DOUBT, PROOF, Case, Piece, Pieces, Subject
from agentguard.secrets.hits import CONFIDENT, DOUBTFUL, HARMLESS, Candidate, Hit, Source
from agentguard.secrets.names import KEY, PASSWORD, SECRET, Name

BLOCKS, WARNS = 9, 7  # points
_REACH = 400  # bytes of surroundings on each side
_SHORTEST = 6
_KINDS = {PASSWORD: ("password", "password"), SECRET: ("generic-secret", "secret")}
Verdict = tuple[int, tuple[str, ...]]  # the tier, and the names of the pieces that decided it
_NOTHING: Verdict = HARMLESS, ()


def weigh(candidate: Candidate, data: bytes, source: Source) -> Hit | None:
    case = case_of(candidate, data, source)
    if not case:
        return None
    tier, pieces = verdict(case)
    if not tier:
        return None
    kind, title = _KINDS.get(candidate.role, ("generic-key", "key or token"))
    return Hit(
        candidate.start,
        candidate.end,
        candidate.kind or kind,
        candidate.title or title,
        _as_written(candidate, data),
        tier,
        label=_shown(candidate.name),
        evidence=pieces,
        former_value=_from_latin_1(candidate.former_value),
    )


def verdict(case: Case) -> Verdict:
    for_name, against_name = _about(case.name)
    for_value = _strongest(of_value.PIECES, case) if for_name else []
    if not for_value:
        return _NOTHING
    support: list[Piece[Name] | Piece[Case]] = [*for_name, *for_value, *_strongest(of_surroundings.PIECES, case)]
    points = sum(piece.weight for piece in support)
    if points < WARNS:
        return _NOTHING
    doubts = [piece.name for piece in against_name]
    for piece in _against([*of_surroundings.PIECES, *of_value.PIECES], case):
        if piece.weight == PROOF:
            return _NOTHING
        doubts.append(piece.name)
    tier = CONFIDENT if points >= BLOCKS and not doubts else DOUBTFUL
    return tier, (*(piece.name for piece in support), *doubts)


def name_points(name: str) -> int:
    """What a name alone is worth. With none, its value need not be read."""
    parsed = names.parse(name)
    return sum(piece.weight for piece in _about(parsed)[0]) if parsed.role else 0


@lru_cache(maxsize=4096)
def _about(name: Name) -> tuple[list[Piece[Name]], list[Piece[Name]]]:
    """The support that a name gives, which a proof takes away, and the doubts that it raises."""
    against = list(_against(of_name.PIECES, name))
    if any(piece.weight == PROOF for piece in against):
        return [], []
    return _strongest(of_name.PIECES, name), against


def _strongest(pieces: Pieces[Subject], subject: Subject) -> list[Piece[Subject]]:
    """The first piece for a credential that holds, if any. They are declared from the strongest down."""
    for piece in pieces:
        if piece.weight >= 0 and piece.holds(subject):
            return [piece]
    return []


def _against(pieces: Iterable[Piece[Subject]], subject: Subject) -> Iterator[Piece[Subject]]:
    return (piece for piece in pieces if piece.weight in (DOUBT, PROOF) and piece.holds(subject))


def case_of(candidate: Candidate, data: bytes, source: Source) -> Case | None:
    """What the evidence looks at, or None for a value that is too short or has spaces, as no credential does."""
    name = names.parse(candidate.name)
    if not name.role:
        name = Name(candidate.role, candidate.name)
    name, value = _decoded(name, _as_written(candidate, data), candidate.kind == "url-password")
    if len(value) < _SHORTEST or " " in value:
        return None
    lead_end, link = candidate.start, b""
    if candidate.name_end is not None:
        lead_end, link = max(candidate.name_end - len(candidate.name), 0), data[candidate.name_end : candidate.start]
    lead, after = data[max(lead_end - _REACH, 0) : lead_end], data[candidate.end : candidate.end + _REACH]
    return Case(
        name, value, lead.decode("latin-1"), link.decode("latin-1"), after.decode("latin-1"), source, candidate.kind
    )


def _as_written(candidate: Candidate, data: bytes) -> str:
    if candidate.value:
        return _from_latin_1(candidate.value)
    return data[candidate.start : candidate.end].decode("utf-8", "replace")


def _shown(name: str) -> str:
    """A name goes into reports, unless part of it could be a key too."""
    return "" if any(map(looks.is_random, re.findall(r"[A-Za-z0-9]{12,}", name))) else _from_latin_1(name)


def _from_latin_1(text: str) -> str:
    return text.encode("latin-1").decode("utf-8", "replace")


def _decoded(name: Name, value: str, is_in_url: bool = False) -> tuple[Name, str]:
    """The credential itself, where the value is an encoding of it."""
    if name.role == PASSWORD and len(value) == 19 and value[4::5] == "   ":  # an app password, shown in four groups
        joined = value.replace(" ", "")
        return name, joined if joined.isalpha() and joined.islower() and looks.is_random(joined) else value
    may_be_escaped = is_in_url or name.role != PASSWORD or value.count("%") > 1
    if "%" in value and may_be_escaped and not re.search(r"%(?![2-7][0-9A-F])", value):
        return name, re.sub(r"%(..)", lambda escape: chr(int(escape[1], 16)), value).replace(" ", "+")
    if len(value) % 4 or len(value) < 8 or not re.fullmatch(r"[A-Za-z0-9+/]+=*", value):
        return name, value
    decoded = from_base64(value.encode()).strip()
    if not is_text(decoded):
        return name, value
    text = decoded.decode()
    user, colon, password = text.partition(":")
    if name.role == KEY and colon and "//" not in password and '"' not in user:  # HTTP Basic
        return (name, user) if len(password) < 2 else (name._replace(role=PASSWORD), password)
    if text.startswith("{") and any(map(looks.is_plainly_random, re.findall(r"[\w+/=-]{20,}", text))):
        return name, value  # a token that wraps its random part in JSON
    return _decoded(name, text)
