"""Small helpers for messages."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(items: Iterable[str], most: int = 6) -> str:
    """`a, b and c`, cut short after `most` items."""
    names = list(items)
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def suggestion(word: str, known: Iterable[str]) -> str:
    """`; did you mean x?` for a near miss, or nothing."""
    from difflib import get_close_matches

    by_folded = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_folded, n=1)
    return f"; did you mean {by_folded[close[0]]}?" if close else ""
