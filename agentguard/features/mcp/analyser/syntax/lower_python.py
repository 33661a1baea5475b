"""Python source to the shared form."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser.syntax import form
from agentguard.features.mcp.analyser.syntax.form import NOTHING, Const, Node
from agentguard.features.mcp.analyser.syntax.python_syntax import parse
from agentguard.parse.text import Text

_OPERATORS = {ast.Add: "+", ast.Div: "/", ast.Mod: "%", ast.BitOr: "|"}
_COMPARISONS = {ast.Eq: "==", ast.Is: "==", ast.In: "in"}
_NEGATED = {ast.NotEq: "==", ast.IsNot: "==", ast.NotIn: "in"}


def lower(text: Text) -> Node:
    try:
        lowering, is_lazy = _Lowering(text), form.is_lazy(text.content)
        return form.Block([lowering.at_top(node, is_lazy) for node in parse(text.content).body])
    except SyntaxError as error:
        raise UnreadableError(text.at(error.lineno or 0), "it has a syntax error, or needs a newer Python") from None
    except (ValueError, RecursionError, MemoryError):
        raise UnreadableError(text.at(), "Python cannot parse it") from None


class _Lowering:
    """Lowers one function's body, or the module's."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.outer_names: set[str] = set()

    def node(self, node: ast.AST | None) -> Node:
        if node is None:
            return NOTHING
        lower_it = _LOWERERS.get(type(node))
        if lower_it:
            return lower_it(self, node)
        return form.Opaque([self.node(part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)])

    def nodes(self, nodes: Sequence[ast.AST]) -> list[Node]:
        return [self.node(node) for node in nodes]

    def block(self, body: Sequence[ast.stmt]) -> Node:
        return form.Block(self.nodes(body))

    def at_top(self, node: ast.stmt, is_lazy: bool) -> Node:
        decorators = getattr(node, "decorator_list", [])
        if node.col_offset or (not is_lazy and (isinstance(node, ast.Assign) or decorators)):
            return self.node(node)
        first = min(it.lineno for it in [node, *decorators])
        if not form.can_wait("".join(self.text.lines[first - 1 : node.end_lineno])):
            return self.node(node)
        match node:
            case ast.Assign([ast.Name(name)], ast.Call() as value):
                later = form.Unlowered(lambda: self.node(value))
            case ast.ClassDef(name):
                later = form.Unlowered(lambda: self.kind(node))
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if name not in ("main", "serve", "run", "cli"):
                later = form.Unlowered(lambda: self.function(node))
            case _:
                return self.node(node)
        return form.Assign(form.Declare(name), later, 0, deferred=True)

    def target(self, node: ast.expr, in_block: bool = False) -> Node:
        if isinstance(node, ast.Name):
            return form.Name(node.id) if node.id in self.outer_names else form.Declare(node.id, in_block)
        if isinstance(node, ast.Tuple | ast.List):
            parts = [(Const(index), self.target(part, in_block), None) for index, part in enumerate(node.elts)]
            return form.Unpack(parts)
        return self.target(node.value, in_block) if isinstance(node, ast.Starred) else self.node(node)

    def assign(self, target: ast.expr, value: Node) -> Node:
        return form.Assign(self.target(target), value, target.lineno)

    def annotation(self, node: ast.expr | None) -> Node | None:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                (statement,) = parse(node.value).body
            except (SyntaxError, ValueError):
                return form.Opaque()
            return self.node(statement)
        return self.node(node) if node else None

    def constant(self, node: ast.Constant) -> Node:
        if isinstance(node.value, bytes):
            return form.Call(form.Name("bytes"), [], node.lineno)
        return Const(node.value) if isinstance(node.value, str | int | float | None) else form.Opaque()

    def call(self, node: ast.Call) -> Node:
        keywords = [(keyword.arg, self.node(keyword.value)) for keyword in node.keywords]
        return form.Call(self.node(node.func), self.nodes(node.args), node.lineno, keywords)

    def subscript(self, node: ast.Subscript) -> Node:
        if isinstance(node.slice, ast.Slice):
            return form.Call(form.attribute(self.node(node.value), "slice"), [], node.lineno)
        return form.Member(self.node(node.value), self.node(node.slice), indexed=True)

    def operation(self, operator: ast.operator, left: ast.expr, right: ast.expr) -> Node:
        sides = self.node(left), self.node(right)
        symbol = _OPERATORS.get(type(operator))
        return form.Operation(symbol, *sides) if symbol else form.Opaque(sides)

    def boolean(self, node: ast.BoolOp) -> Node:
        result, *others = self.nodes(node.values)
        for other in others:
            result = form.Operation("and" if isinstance(node.op, ast.And) else "or", result, other)
        return result

    def comparison(self, node: ast.Compare) -> Node:
        sides, operator = self.nodes([node.left, *node.comparators]), type(node.ops[0])
        if operator in _COMPARISONS:
            return form.Operation(_COMPARISONS[operator], *sides[:2])
        return form.Not(form.Operation(_NEGATED[operator], *sides[:2])) if operator in _NEGATED else form.Opaque(sides)

    def record(self, node: ast.Dict) -> Node:
        pairs = zip(node.keys, node.values, strict=True)
        return form.Record([(self.node(key) if key else None, self.node(value)) for key, value in pairs], node.lineno)

    def comprehension(self, item: Node, generators: Sequence[ast.comprehension]) -> Node:
        result: Node = form.Items([item])
        for generator in reversed(generators):
            for test in generator.ifs:
                result = form.If([(self.node(test), result)], form.Items([]))
            result = form.Loop(self.target(generator.target, True), self.node(generator.iter), result, collects=True)
        return result

    def dict_comprehension(self, node: ast.DictComp) -> Node:
        pairs = self.comprehension(form.Items(self.nodes([node.key, node.value])), node.generators)
        return form.Call(form.Name("dict"), [pairs], node.lineno)

    def conditional(self, node: ast.If) -> Node:
        branches = [(self.node(node.test), self.block(node.body))]
        while len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            node = node.orelse[0]
            branches.append((self.node(node.test), self.block(node.body)))
        return form.If(branches, self.block(node.orelse))

    def match(self, node: ast.Match) -> Node:
        subject = self.node(node.subject)
        branches = []
        for case in node.cases:
            test = self.case(subject, case.pattern)
            if captures := list(self.captures(subject, case.pattern)):
                test = form.Block([*captures, test])
            guarded = form.Operation("and", test, self.node(case.guard)) if case.guard else test
            branches.append((guarded, self.block(case.body)))
        return form.If(branches)

    def captures(self, subject: Node, pattern: ast.pattern) -> Iterator[Node]:
        """The assignments that a pattern makes."""
        if isinstance(pattern, ast.MatchAs | ast.MatchStar) and pattern.name:
            yield self.assign(ast.Name(pattern.name, lineno=pattern.lineno), subject)
        parts: list[tuple[Node, ast.pattern]] = []
        if isinstance(pattern, ast.MatchSequence):
            parts = [(Const(place), inner) for place, inner in enumerate(pattern.patterns)]
        elif isinstance(pattern, ast.MatchMapping):
            parts = list(zip(self.nodes(pattern.keys), pattern.patterns, strict=True))
        for key, inner in parts:
            part = subject if isinstance(inner, ast.MatchStar) else form.Member(subject, key, indexed=True)
            yield from self.captures(part, inner)

    def case(self, subject: Node, pattern: ast.pattern) -> Node:
        if isinstance(pattern, ast.MatchValue):
            return form.Operation("==", subject, self.node(pattern.value))
        if isinstance(pattern, ast.MatchOr):
            test: Node = Const(False)
            for option in pattern.patterns:
                test = form.Operation("or", test, self.case(subject, option))
            return test
        return Const(True) if isinstance(pattern, ast.MatchAs) and not pattern.pattern else form.Opaque()

    def attempt(self, node: ast.Try) -> Node:
        handlers = [self.block(handler.body) for handler in node.handlers]
        return form.Try(self.block([*node.body, *node.orelse]), handlers, self.block(node.finalbody))

    def context(self, node: ast.With) -> Node:
        entered = [
            self.assign(item.optional_vars, self.node(item.context_expr))
            if item.optional_vars
            else self.node(item.context_expr)
            for item in node.items
        ]
        return form.Block([*entered, *self.nodes(node.body)])

    def outer(self, node: ast.Global) -> Node:
        self.outer_names.update(node.names)
        return NOTHING

    def imports(self, node: ast.Import) -> Node:
        steps: list[Node] = []
        for alias in node.names:
            bound = alias.name if alias.asname else alias.name.partition(".")[0]
            steps.append(form.Import(alias.name, runs=True))
            steps.append(form.Assign(form.Declare(alias.asname or bound), form.Import(bound), node.lineno))
        return form.Block(steps)

    def imports_from(self, node: ast.ImportFrom) -> Node:
        module = form.Import("." * node.level + (node.module or ""))
        if node.names[0].name == "*":
            return form.ImportAll(module)
        named = [(form.Declare(it.asname or it.name), form.attribute(module, it.name)) for it in node.names]
        return form.Block([form.Assign(target, value, node.lineno, deferred=True) for target, value in named])

    def parameters(self, arguments: ast.arguments) -> Iterator[form.Parameter]:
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
                yield form.Parameter(
                    name, form.Declare(name), self.node(default) if default else None, annotation, gathers
                )

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        function = form.Function(
            node.name,
            node.lineno,
            list(self.parameters(node.args)),
            lambda: _Lowering(self.text).block(node.body),
            lambda: "\n".join(self.text.lines[node.lineno - 1 : node.end_lineno]),
            ast.get_docstring(node, clean=False) or "",
            self.annotation(node.returns),
        )
        return self.decorated(function, node.decorator_list)

    def anonymous(self, node: ast.Lambda) -> Node:
        parameters = list(self.parameters(node.args))
        return form.Function("", node.lineno, parameters, lambda: form.Leave("return", self.node(node.body)), str)

    def decorated(self, target: Node, decorators: Sequence[ast.expr]) -> Node:
        for decorator in reversed(decorators):
            target = form.Decorate(self.node(decorator), target, decorator.lineno)
        return target

    def kind(self, node: ast.ClassDef) -> Node:
        fields = [field for statement in node.body if (field := self.field(statement))]
        made = form.Class(node.name, self.nodes(node.bases), fields, node.lineno, ast.get_docstring(node, False) or "")
        return self.decorated(made, node.decorator_list)

    def field(self, node: ast.stmt) -> form.Field | None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                names = [getattr(it, "id", getattr(it, "attr", "")) for it in node.decorator_list]
                is_getter = any(name.endswith("property") for name in names)
                return None if "setter" in names else form.Field(node.name, self.function(node), is_getter=is_getter)
            case ast.AnnAssign(target=ast.Name(id=name)):
                return form.Field(name, self.node(node.value) if node.value else None, self.annotation(node.annotation))
            case ast.Assign(targets=[ast.Name(id=name)]):
                return form.Field(name, self.node(node.value))
        return None


def _definition(lower_it: Callable[[_Lowering, Any], Node]) -> Callable[[_Lowering, Any], Node]:
    return lambda it, node: form.Assign(form.Declare(node.name), lower_it(it, node), node.lineno)


_BY_TYPES: dict[tuple[type, ...], Callable[[_Lowering, Any], Node]] = {
    (ast.Constant,): _Lowering.constant,
    (ast.Name,): lambda it, node: form.Name(node.id),
    (ast.Attribute,): lambda it, node: form.attribute(it.node(node.value), node.attr),
    (ast.Subscript,): _Lowering.subscript,
    (ast.Call,): _Lowering.call,
    (ast.Starred,): lambda it, node: form.Spread(it.node(node.value)),
    (ast.Expr, ast.Await, ast.FormattedValue): lambda it, node: it.node(node.value),
    (ast.Yield,): lambda it, node: form.If([(form.Opaque(), form.Leave("return", it.node(node.value)))]),
    (ast.JoinedStr,): lambda it, node: form.Join(it.nodes(node.values)),
    (ast.BinOp,): lambda it, node: it.operation(node.op, node.left, node.right),
    (ast.BoolOp,): _Lowering.boolean,
    (ast.Compare,): _Lowering.comparison,
    (ast.UnaryOp,): lambda it, node: form.Not(it.node(node.operand)) if type(node.op) is ast.Not else form.Opaque(),
    (ast.IfExp,): lambda it, node: form.If([(it.node(node.test), it.node(node.body))], it.node(node.orelse)),
    (ast.List, ast.Tuple, ast.Set): lambda it, node: form.Items(it.nodes(node.elts)),
    (ast.Dict,): _Lowering.record,
    (ast.ListComp, ast.SetComp, ast.GeneratorExp): lambda it, node: it.comprehension(
        it.node(node.elt), node.generators
    ),
    (ast.DictComp,): _Lowering.dict_comprehension,
    (ast.Lambda,): _Lowering.anonymous,
    (ast.Assign,): lambda it, node: form.Block([it.assign(target, it.node(node.value)) for target in node.targets]),
    (ast.AnnAssign, ast.NamedExpr): lambda it, node: it.assign(node.target, it.node(node.value)),
    (ast.AugAssign,): lambda it, node: it.assign(node.target, it.operation(node.op, node.target, node.value)),
    (ast.Return,): lambda it, node: form.Leave("return", it.node(node.value)),
    (ast.Raise,): lambda it, node: form.Leave("throw"),
    (ast.Break, ast.Continue): lambda it, node: form.Leave("jump"),
    (ast.Assert,): lambda it, node: form.If([(form.Not(it.node(node.test)), form.Leave("throw"))]),
    (ast.If,): _Lowering.conditional,
    (ast.Match,): _Lowering.match,
    (ast.For, ast.AsyncFor): lambda it, node: form.Loop(
        it.target(node.target), it.node(node.iter), it.block(node.body)
    ),
    (ast.While,): lambda it, node: form.Loop(None, form.Opaque([it.node(node.test)]), it.block(node.body)),
    (ast.Try, ast.TryStar): _Lowering.attempt,
    (ast.With, ast.AsyncWith): _Lowering.context,
    (ast.Global, ast.Nonlocal): _Lowering.outer,
    (ast.Import,): _Lowering.imports,
    (ast.ImportFrom,): _Lowering.imports_from,
    (ast.FunctionDef, ast.AsyncFunctionDef): _definition(_Lowering.function),
    (ast.ClassDef,): _definition(_Lowering.kind),
}
_LOWERERS = {kind: lower_it for kinds, lower_it in _BY_TYPES.items() for kind in kinds}
