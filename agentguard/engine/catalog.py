"""The catalog of rules. Features, and the modules in their rules/ folders, are found by their presence."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module

from agentguard.engine.declare import DECLARED, Check
from agentguard.engine.feature import Feature, Prefix
from agentguard.engine.footprint import Footprint

_PACKAGE = "agentguard.features"


def catalog(footprint: Footprint | None = None, ai: bool = True) -> list[Check]:
    """Every rule, or those of the modules that a change can affect."""
    modules = set()
    for name, feature in features().items():
        if feature.is_ai and not ai:
            continue
        for module in rule_modules(name):
            reads = feature.reads.get(module)
            if footprint is None or reads is None or footprint.affects(reads):
                modules.add(_load(name, module))
    return _declared_in(modules)


def catalog_for(names: Sequence[str]) -> list[Check]:
    """The rules with these codes or prefixes, and as few others as their features allow."""
    letters = {name.partition("-")[0] for name in names}
    borrowers = [name for name, feature in features().items() if letters.intersection(feature.borrows)]
    owners = [name for name, feature in features().items() if letters & {own.letters for own in feature.prefixes}]
    modules: set[str] = set()
    checks: list[Check] = []
    for feature in (*borrowers, *owners):  # an owner has the more rules, and may not be needed
        if not {check.rule.code for check in checks}.issuperset(names):
            modules.update(_load(feature, module) for module in rule_modules(feature))
            checks = _declared_in(modules)
    return checks


def _load(feature: str, module: str) -> str:
    return import_module(f"{_PACKAGE}.{feature}.rules.{module}").__name__


def _declared_in(modules: set[str]) -> list[Check]:
    return sorted((check for check in DECLARED.values() if check.judge.__module__ in modules), key=_order)


@cache
def features() -> dict[str, Feature]:
    """The declaration of each feature that has rules, by the name of its folder."""
    folders = (entry.name for entry in _entries() if os.path.isdir(os.path.join(entry.path, "rules")))
    return {name: getattr(import_module(f"{_PACKAGE}.{name}"), "FEATURE", Feature()) for name in sorted(folders)}


@cache
def prefixes() -> dict[str, Prefix]:
    return {prefix.letters: prefix for feature in features().values() for prefix in feature.prefixes}


def rule_modules(feature: str) -> list[str]:
    names = (entry.name for entry in _entries(feature, "rules"))
    return sorted(name.removesuffix(".py") for name in names if name.endswith(".py") and not name.startswith("_"))


def _entries(*folders: str) -> Iterator[os.DirEntry[str]]:
    # pkgutil would do, but it imports inspect, which takes longer than a small commit's rules do.
    for root in import_module(_PACKAGE).__path__:
        if os.path.isdir(folder := os.path.join(root, *folders)):
            yield from os.scandir(folder)


def _order(check: Check) -> tuple[int, str]:
    code = check.rule.code
    letters = code.partition("-")[0]
    if letters not in prefixes():
        raise ValueError(f"{code}: no feature declares the prefix {letters} in its __init__.py")
    return prefixes()[letters].rank, code
