"""Find what features hand the core. A feature does so by having a module of an agreed name."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

_FEATURES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "features")


@cache
def feature_modules(name: str) -> tuple[ModuleType, ...]:
    """The module with this name in each feature that has one."""
    return tuple(
        import_module(f"agentguard.features.{feature}.{name}")
        for feature in sorted(os.listdir(_FEATURES))
        if os.path.isfile(os.path.join(_FEATURES, feature, f"{name}.py"))
    )
