"""What a condition's spelling says of variables. An argument's way may need two tests of one to differ."""

from collections.abc import Iterable

from agentguard.features.mcp.analyser.evaluator.values import HAZARDS, Guard, Stored, taints_of
from agentguard.features.mcp.analyser.syntax import ir

_CONTRADICTION = "the way needs one condition to be both true and false"


class Choices:
    """For each outcome of a condition, the arguments that only the other outcome has passed on.

    A condition is known by its spelling, and may have changed between the tests. So its guards are weak ones.
    """

    def __init__(self) -> None:
        self._guards: dict[tuple[str, bool], frozenset[Guard]] = {}

    def note(self, test: ir.Node, left_if_true: Iterable[Stored], left_if_false: Iterable[Stored]) -> None:
        when_true, when_false = _implied(test, True), _implied(test, False)
        if not (when_true and when_false):
            return
        in_true, in_false = _dangers(left_if_true), _dangers(left_if_false)
        self._guards.update(dict.fromkeys(when_true, in_false - in_true))
        self._guards.update(dict.fromkeys(when_false, in_true - in_false))

    def guards(self, test: ir.Node, outcome: bool) -> frozenset[Guard]:
        known = _implied(test, outcome) if self._guards else ()
        return frozenset(guard for condition in known for guard in self._guards.get(condition, ()))


def empty_variables(test: ir.Node, outcome: bool) -> list[str]:
    """Those that hold nothing, given this outcome of the test."""
    return [spelling for spelling, is_true in _implied(test, outcome) if not is_true]


def no_string(test: ir.Node, outcome: bool) -> ir.Name | None:
    """The variable that holds no string, given this outcome of a test of its type and of nothing else."""
    match test:
        case ir.Not(operand):
            return no_string(operand, not outcome)
        case ir.Operation("==", ir.Call(ir.Name("typeof"), [ir.Name() as variable]), ir.Const("string")) | ir.Call(
            ir.Name("isinstance"), [ir.Name() as variable, ir.Name("str")]
        ):
            return None if outcome else variable
    return None


def _implied(test: ir.Node, outcome: bool) -> list[tuple[str, bool]]:
    """The variables and fields whose truth follows from an outcome of the test."""
    if isinstance(test, ir.Not):
        return _implied(test.operand, not outcome)
    if isinstance(test, ir.Operation) and test.operator == ("and" if outcome else "or"):
        return _implied(test.left, outcome) + _implied(test.right, outcome)
    if isinstance(test, ir.Operation) and test.operator == "==" and test.right == ir.NOTHING:
        return _implied(test.left, not outcome)
    return [(spelling, outcome)] if (spelling := _spelling(test)) else []


def _spelling(node: ir.Node) -> str:
    if isinstance(node, ir.Member) and (owner := _spelling(node.owner)) and (key := ir.literal(node.key)):
        return f"{owner}.{key}"
    return node.name if isinstance(node, ir.Name) else ""


def _dangers(values: Iterable[Stored]) -> frozenset[Guard]:
    taints = taints_of(*values)
    return frozenset(Guard(taint.source, hazard, _CONTRADICTION) for taint in taints for hazard in HAZARDS - taint.safe)
