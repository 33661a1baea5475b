"""Python source to the shared form."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Bodies, Const, Node
from agentguard.features.mcp.analyser.syntax.python_bodies import whole_body, without_bodies
from agentguard.features.mcp.analyser.syntax.python_syntax import parse
from agentguard.features.mcp.analyser.vocabulary import NUMBER_FORMATS
from agentguard.parse.text import Text

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Div: "/", ast.Mod: "%", ast.BitOr: "|", ast.BitAnd: "&"}
_COMPARISONS = {ast.Eq: "==", ast.Is: "==", ast.In: "in", ast.LtE: "<=", ast.Gt: ">"}
_NEGATED = {ast.NotEq: "==", ast.IsNot: "==", ast.NotIn: "in"}
_NO_BODIES: Bodies = {}
_BROKE = "break"  # says whether a loop was left early; it is a keyword, so no variable has this name


def lower(text: Text, left_out: Bodies = _NO_BODIES) -> Node:
    """The bodies that are left out are parsed when they are first called."""
    try:
        lowering, is_lazy = _Lowering(text, left_out), ir.is_lazy(text.content)
        return ir.Block([lowering.at_top(node, is_lazy) for node in without_bodies(text, left_out).body])
    except SyntaxError as error:
        raise UnreadableError(text.at(error.lineno or 0), "it has a syntax error, or needs a newer Python") from None
    except (ValueError, RecursionError, MemoryError):
        raise UnreadableError(text.at(), "Python cannot parse it") from None


class _Lowering:
    """Lowers one function's body, or the module's."""

    def __init__(self, text: Text, left_out: Bodies) -> None:
        self.text = text
        self.left_out = left_out
        self.outer_names: set[str] = set()

    def node(self, node: ast.AST | None) -> Node:
        if node is None:
            return NOTHING
        lowerer = _LOWERERS.get(type(node))
        if lowerer:
            return lowerer(self, node)
        return ir.Opaque([self.node(part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)])

    def nodes(self, nodes: Sequence[ast.AST]) -> list[Node]:
        return [self.node(node) for node in nodes]

    def block(self, body: Sequence[ast.stmt]) -> Node:
        return ir.Block(self.nodes(body))

    def at_top(self, node: ast.stmt, is_lazy: bool) -> Node:
        decorators = getattr(node, "decorator_list", [])
        if node.col_offset or (not is_lazy and (isinstance(node, ast.Assign) or decorators)):
            return self.node(node)
        first = min(decorator.lineno for decorator in [node, *decorators])
        if not ir.can_wait(source := "".join(self.text.lines[first - 1 : node.end_lineno])):
            return self.node(node)
        match node:
            case ast.Assign([ast.Name(name)], ast.Call() as value):
                later = ir.Unlowered(lambda: self.node(value), source)
            case ast.ClassDef(name):
                later = ir.Unlowered(lambda: self.kind(node))
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if name not in ("main", "serve", "run", "cli"):
                later = ir.Unlowered(lambda: self.function(node))
            case _:
                return self.node(node)
        return ir.Assign(ir.Declare(name), later, 0, deferred=True)

    def target(self, node: ast.expr, in_block: bool = False) -> Node:
        if isinstance(node, ast.Name):
            return ir.Name(node.id) if node.id in self.outer_names else ir.Declare(node.id, in_block)
        if isinstance(node, (ast.Tuple, ast.List)):
            parts = [(Const(index), self.target(part, in_block), None) for index, part in enumerate(node.elts)]
            return ir.Unpack(parts)
        return self.target(node.value, in_block) if isinstance(node, ast.Starred) else self.node(node)

    def assign(self, target: ast.expr, value: Node) -> Node:
        return ir.Assign(self.target(target), value, target.lineno)

    def annotation(self, node: ast.expr | None) -> Node | None:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                (statement,) = parse(node.value).body
            except (SyntaxError, ValueError):
                return ir.Opaque()
            return self.node(statement)
        return self.node(node) if node else None

    def constant(self, node: ast.Constant) -> Node:
        if isinstance(node.value, bytes):
            return ir.Call(ir.Name("bytes"), [], node.lineno)
        return Const(node.value) if isinstance(node.value, (str, int, float, type(None))) else ir.Opaque()

    def call(self, node: ast.Call) -> Node:
        keywords = [(keyword.arg, self.node(keyword.value)) for keyword in node.keywords]
        return ir.Call(self.node(node.func), self.nodes(node.args), node.lineno, keywords)

    def subscript(self, node: ast.Subscript) -> Node:
        if isinstance(node.slice, ast.Slice):
            return ir.Call(ir.attribute(self.node(node.value), "slice"), [], node.lineno)
        return ir.Member(self.node(node.value), self.node(node.slice), indexed=True)

    def operation(self, operator: ast.operator, left: ast.expr, right: ast.expr) -> Node:
        sides = self.node(left), self.node(right)
        symbol = _OPERATORS.get(type(operator))
        return ir.Operation(symbol, *sides) if symbol else ir.Opaque(sides)

    def boolean(self, node: ast.BoolOp) -> Node:
        result, *others = self.nodes(node.values)
        for other in others:
            result = ir.Operation("and" if isinstance(node.op, ast.And) else "or", result, other)
        return result

    def comparison(self, node: ast.Compare) -> Node:
        sides, operator = self.nodes([node.left, *node.comparators]), type(node.ops[0])
        if operator in _COMPARISONS:
            return ir.Operation(_COMPARISONS[operator], *sides[:2])
        return ir.Not(ir.Operation(_NEGATED[operator], *sides[:2])) if operator in _NEGATED else ir.Opaque(sides)

    def record(self, node: ast.Dict) -> Node:
        pairs = zip(node.keys, node.values, strict=True)
        return ir.Record([(self.node(key) if key else None, self.node(value)) for key, value in pairs], node.lineno)

    def comprehension(self, item: Node, generators: Sequence[ast.comprehension]) -> Node:
        result: Node = ir.Items([item])
        for generator in reversed(generators):
            target, source = self.target(generator.target, True), self.node(generator.iter)
            condition = self.boolean(ast.BoolOp(ast.And(), generator.ifs)) if generator.ifs else None
            result = ir.Loop(target, source, result, collects=True, condition=condition)
        return result

    def loop(self, node: ast.For | ast.AsyncFor | ast.While) -> Node:
        if isinstance(node, ast.While):
            loop = ir.Loop(None, ir.Opaque([self.node(node.test)]), self.block(node.body))
        else:
            loop = ir.Loop(self.target(node.target), self.node(node.iter), self.block(node.body))
        if not node.orelse:
            return loop
        otherwise = ir.If([(ir.Not(ir.Name(_BROKE)), self.block(node.orelse))])
        return ir.Block([_broke(False), loop, otherwise])

    def formatted(self, node: ast.FormattedValue) -> Node:
        """`{value:d}` fails for anything but a number, and `{value!r}` is its `repr`."""
        value = self.node(node.value)
        match node.format_spec:
            case ast.JoinedStr([*_, ast.Constant(str(ending))]) if ending.endswith(NUMBER_FORMATS):
                return ir.Opaque([value])
        return ir.Call(ir.Name("repr"), [value], node.lineno) if node.conversion == ord("r") else value

    def dict_comprehension(self, node: ast.DictComp) -> Node:
        pairs = self.comprehension(ir.Items(self.nodes([node.key, node.value])), node.generators)
        return ir.Call(ir.Name("dict"), [pairs], node.lineno)

    def conditional(self, node: ast.If) -> Node:
        branches = [(self.node(node.test), self.block(node.body))]
        while len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            node = node.orelse[0]
            branches.append((self.node(node.test), self.block(node.body)))
        return ir.If(branches, self.block(node.orelse))

    def match(self, node: ast.Match) -> Node:
        subject = self.node(node.subject)
        branches = []
        for case in node.cases:
            test = self.case(subject, case.pattern)
            if captures := list(self.captures(subject, case.pattern)):
                test = ir.Block([*captures, test])
            guarded = ir.Operation("and", test, self.node(case.guard)) if case.guard else test
            branches.append((guarded, self.block(case.body)))
        return ir.If(branches)

    def captures(self, subject: Node, pattern: ast.pattern) -> Iterator[Node]:
        """The assignments that a pattern makes."""
        if isinstance(pattern, (ast.MatchAs, ast.MatchStar)) and pattern.name:
            yield self.assign(ast.Name(pattern.name, lineno=pattern.lineno), subject)
        parts: list[tuple[Node, ast.pattern]] = []
        if isinstance(pattern, ast.MatchSequence):
            parts = [(Const(place), inner) for place, inner in enumerate(pattern.patterns)]
        elif isinstance(pattern, ast.MatchMapping):
            parts = list(zip(self.nodes(pattern.keys), pattern.patterns, strict=True))
        for key, inner in parts:
            part = subject if isinstance(inner, ast.MatchStar) else ir.Member(subject, key, indexed=True)
            yield from self.captures(part, inner)

    def case(self, subject: Node, pattern: ast.pattern) -> Node:
        if isinstance(pattern, ast.MatchValue):
            return ir.Operation("==", subject, self.node(pattern.value))
        if isinstance(pattern, ast.MatchOr):
            test: Node = Const(False)
            for option in pattern.patterns:
                test = ir.Operation("or", test, self.case(subject, option))
            return test
        return Const(True) if isinstance(pattern, ast.MatchAs) and not pattern.pattern else ir.Opaque()

    def attempt(self, node: ast.Try) -> Node:
        handlers = [self.block(handler.body) for handler in node.handlers]
        return ir.Try(self.block([*node.body, *node.orelse]), handlers, self.block(node.finalbody))

    def context(self, node: ast.With) -> Node:
        entered = [
            self.assign(item.optional_vars, self.node(item.context_expr))
            if item.optional_vars
            else self.node(item.context_expr)
            for item in node.items
        ]
        return ir.Block([*entered, *self.nodes(node.body)])

    def outer(self, node: ast.Global) -> Node:
        self.outer_names.update(node.names)
        return NOTHING

    def imports(self, node: ast.Import) -> Node:
        steps: list[Node] = []
        for alias in node.names:
            bound = alias.name if alias.asname else alias.name.partition(".")[0]
            steps.append(ir.Import(alias.name, runs=True))
            steps.append(ir.Assign(ir.Declare(alias.asname or bound), ir.Import(bound), node.lineno))
        return ir.Block(steps)

    def imports_from(self, node: ast.ImportFrom) -> Node:
        module = ir.Import("." * node.level + (node.module or ""))
        if node.names[0].name == "*":
            return ir.ImportAll(module)
        named = [(ir.Declare(name.asname or name.name), ir.attribute(module, name.name)) for name in node.names]
        return ir.Block([ir.Assign(target, value, node.lineno, deferred=True) for target, value in named])

    def parameters(self, arguments: ast.arguments) -> Iterator[ir.Parameter]:
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = [None] * (len(positional) - len(arguments.defaults)) + list(arguments.defaults)
        listed = [
            *((argument, default, "") for argument, default in zip(positional, defaults, strict=True)),
            (arguments.vararg, None, "*"),
            *(
                (argument, default, "")
                for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
            ),
            (arguments.kwarg, None, "**"),
        ]
        for argument, default, gathers in listed:
            if argument:
                name, annotation = argument.arg, self.annotation(argument.annotation)
                yield ir.Parameter(name, ir.Declare(name), self.node(default) if default else None, annotation, gathers)

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        function = ir.Function(
            node.name,
            node.lineno,
            list(self.parameters(node.args)),
            lambda: _Lowering(self.text, _NO_BODIES).block(whole_body(self.text, self.left_out, node)),
            lambda: "\n".join(self.text.lines[node.lineno - 1 : node.end_lineno]),
            ast.get_docstring(node, clean=False) or "",
            self.annotation(node.returns),
        )
        return self.decorated(function, node.decorator_list)

    def anonymous(self, node: ast.Lambda) -> Node:
        parameters = list(self.parameters(node.args))
        return ir.Function("", node.lineno, parameters, lambda: ir.Leave("return", self.node(node.body)), str)

    def decorated(self, target: Node, decorators: Sequence[ast.expr]) -> Node:
        for decorator in reversed(decorators):
            target = ir.Decorate(self.node(decorator), target, decorator.lineno)
        return target

    def kind(self, node: ast.ClassDef) -> Node:
        fields = [field for statement in node.body if (field := self.field(statement))]
        made = ir.Class(node.name, self.nodes(node.bases), fields, node.lineno, ast.get_docstring(node, False) or "")
        return self.decorated(made, node.decorator_list)

    def field(self, node: ast.stmt) -> ir.Field | None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                names = [getattr(decorator, "id", getattr(decorator, "attr", "")) for decorator in node.decorator_list]
                is_getter = any(name.endswith("property") for name in names)
                return None if "setter" in names else ir.Field(node.name, self.function(node), is_getter=is_getter)
            case ast.AnnAssign(target=ast.Name(id=name)):
                return ir.Field(name, self.node(node.value) if node.value else None, self.annotation(node.annotation))
            case ast.Assign(targets=[ast.Name(id=name)]):
                return ir.Field(name, self.node(node.value))
        return None


def _broke(has_broken: bool) -> Node:
    return ir.Assign(ir.Declare(_BROKE), Const(has_broken), 0)


def _definition(lowerer: Callable[[_Lowering, Any], Node]) -> Callable[[_Lowering, Any], Node]:
    return lambda lowering, node: ir.Assign(ir.Declare(node.name), lowerer(lowering, node), node.lineno)


_BY_TYPES: dict[tuple[type, ...], Callable[[_Lowering, Any], Node]] = {
    (ast.Constant,): _Lowering.constant,
    (ast.Name,): lambda lowering, node: ir.Name(node.id),
    (ast.Attribute,): lambda lowering, node: ir.attribute(lowering.node(node.value), node.attr),
    (ast.Subscript,): _Lowering.subscript,
    (ast.Call,): _Lowering.call,
    (ast.Starred,): lambda lowering, node: ir.Spread(lowering.node(node.value)),
    (ast.Expr, ast.Await): lambda lowering, node: lowering.node(node.value),
    (ast.FormattedValue,): _Lowering.formatted,
    (ast.Yield,): lambda lowering, node: ir.If([(ir.Opaque(), ir.Leave("return", lowering.node(node.value)))]),
    (ast.JoinedStr,): lambda lowering, node: ir.Join(lowering.nodes(node.values)),
    (ast.BinOp,): lambda lowering, node: lowering.operation(node.op, node.left, node.right),
    (ast.BoolOp,): _Lowering.boolean,
    (ast.Compare,): _Lowering.comparison,
    (ast.UnaryOp,): lambda lowering, node: (
        ir.Not(lowering.node(node.operand)) if type(node.op) is ast.Not else ir.Opaque()
    ),
    (ast.IfExp,): lambda lowering, node: ir.If(
        [(lowering.node(node.test), lowering.node(node.body))], lowering.node(node.orelse)
    ),
    (ast.List, ast.Tuple, ast.Set): lambda lowering, node: ir.Items(lowering.nodes(node.elts)),
    (ast.Dict,): _Lowering.record,
    (ast.ListComp, ast.SetComp, ast.GeneratorExp): lambda lowering, node: lowering.comprehension(
        lowering.node(node.elt), node.generators
    ),
    (ast.DictComp,): _Lowering.dict_comprehension,
    (ast.Lambda,): _Lowering.anonymous,
    (ast.Assign,): lambda lowering, node: ir.Block(
        [lowering.assign(target, lowering.node(node.value)) for target in node.targets]
    ),
    (ast.AnnAssign, ast.NamedExpr): lambda lowering, node: lowering.assign(node.target, lowering.node(node.value)),
    (ast.AugAssign,): lambda lowering, node: lowering.assign(
        node.target, lowering.operation(node.op, node.target, node.value)
    ),
    (ast.Return,): lambda lowering, node: ir.Leave("return", lowering.node(node.value)),
    (ast.Raise,): lambda lowering, node: ir.Leave("throw"),
    (ast.Break,): lambda lowering, node: ir.Block([_broke(True), ir.Leave("jump")]),
    (ast.Continue,): lambda lowering, node: ir.Leave("jump"),
    (ast.Assert,): lambda lowering, node: ir.If([(ir.Not(lowering.node(node.test)), ir.Leave("throw"))]),
    (ast.If,): _Lowering.conditional,
    (ast.Match,): _Lowering.match,
    (ast.For, ast.AsyncFor, ast.While): _Lowering.loop,
    (ast.Try, ast.TryStar): _Lowering.attempt,
    (ast.With, ast.AsyncWith): _Lowering.context,
    (ast.Global, ast.Nonlocal): _Lowering.outer,
    (ast.Import,): _Lowering.imports,
    (ast.ImportFrom,): _Lowering.imports_from,
    (ast.FunctionDef, ast.AsyncFunctionDef): _definition(_Lowering.function),
    (ast.ClassDef,): _definition(_Lowering.kind),
}
_LOWERERS = {kind: lowerer for kinds, lowerer in _BY_TYPES.items() for kind in kinds}
