"""What a command gives its rules beside the files, such as a probe's answer or a model's verdicts."""

from typing import Generic, TypeVar

Value = TypeVar("Value")


class Input(Generic[Value]):
    """A typed key, declared beside the rules that read it.

    A command calls `project.provide(key, value)` once, before it runs them. A rule calls `project.given(key)`, and gets
    the default if no value was provided.
    """

    def __init__(self, default: Value) -> None:
        self.default = default
