"""TypeScript and JavaScript to the shared form."""

import sys
from collections.abc import Callable, Sequence

from tree_sitter import Node as Syntax

from agentguard.base.errors import UnreadableError
from agentguard.features.mcp.analyser.syntax import ir, script_modules
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const, Node
from agentguard.features.mcp.analyser.syntax.script_syntax import has_word, line_of, parse, parts, spelling
from agentguard.parse.text import Text

_OPERATORS = {"+": "+", "==": "==", "===": "==", ">": ">", "in": "in", "&&": "and", "||": "or", "??": "??"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_HOISTED = ("import_statement", "function_declaration", "generator_function_declaration")
# What compilers emit in place of `async` and `import`. Their own bodies are too dynamic to follow.
_ASYNC_HELPERS = ("__awaiter", "__async")
_IMPORT_HELPERS = ("__importDefault", "__importStar", "__toESM", "_interopRequireDefault", "_interopRequireWildcard")
_THIS = ir.Name("this")


def lower(text: Text) -> Node:
    try:
        return ir.Block(_statements(parts(parse(text)), _at_top if ir.is_lazy(text.content) else _lower))
    except RecursionError:
        raise UnreadableError(text.at(), "it is nested too deeply") from None


def _lower(node: Syntax | None) -> Node:
    if node is None:
        return NOTHING
    lowerer = _LOWERERS.get(node.type)
    return lowerer(node) if lowerer else ir.Opaque()


def _field(node: Syntax, name: str) -> Node:
    return _lower(node.child_by_field_name(name))


def _optional(node: Syntax, name: str) -> Node | None:
    child = node.child_by_field_name(name)
    return _lower(child) if child else None


def _all(node: Syntax | None) -> list[Node]:
    return [_lower(part) for part in parts(node)]


def _first(node: Syntax) -> Node:
    return _lower(next(iter(parts(node)), None))


def _statements(nodes: Sequence[Syntax], lowerer: Callable[[Syntax], Node] = _lower) -> list[Node]:
    def runs_later(node: Syntax) -> bool:
        declared = node.child_by_field_name("declaration") if node.type == "export_statement" else None
        return (declared or node).type not in _HOISTED

    return [lowerer(node) for node in sorted(nodes, key=runs_later)]


def _at_top(node: Syntax) -> Node:
    if node.type in ("lexical_declaration", "variable_declaration"):
        return ir.Block(
            [
                _deferred(child, child.child_by_field_name("value"), _lower) or _declarator(child, ir.Declare)
                for child in parts(node)
            ]
        )
    definer = {"function_declaration": _function, "class_declaration": _class}.get(node.type)
    return (definer and _deferred(node, node, definer)) or _lower(node)


def _deferred(node: Syntax, value: Syntax | None, lowerer: Callable[[Syntax], Node]) -> Node | None:
    name = node.child_by_field_name("name")
    if not (name and value and "identifier" in name.type and ir.can_wait(source := spelling(node))):
        return None
    later = ir.Unlowered(lambda: lowerer(value), source if node.type == "variable_declarator" else "")
    return ir.Assign(ir.Declare(spelling(name)), later, 0, deferred=True)


def _piece(node: Syntax) -> Node:
    if node.type == "template_substitution":
        return _first(node)
    written = spelling(node)
    return Const(_unescaped(written[1:]) if node.type == "escape_sequence" else written)


def _unescaped(escape: str) -> str:
    """The character that the text after a backslash stands for."""
    digits = escape[1:].strip("{}")
    if escape[:1] in ("u", "x") and digits and (code := int(digits, 16)) <= sys.maxunicode:
        return chr(code)
    return _ESCAPES.get(escape, escape)


def _string(node: Syntax) -> Node:
    written = spelling(node)
    if "\\" not in written and "${" not in written:
        return Const(written[1:-1])
    pieces = [_piece(part) for part in node.named_children]
    if any(child.type == "template_substitution" for child in node.named_children):
        return ir.Join(pieces)
    # A character beyond the basic plane may be written as two escapes.
    return Const("".join(map(ir.literal, pieces)).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _key(node: Syntax | None) -> Node:
    return Const(spelling(node)) if node and node.type.endswith("identifier") else _lower(node)


def _target(node: Syntax | None, declare: Callable[[str], Node]) -> Node:
    if node is None or node.type not in ("object_pattern", "array_pattern"):
        return declare(spelling(node)) if node and "identifier" in node.type else _lower(node)
    unpacked: list[tuple[Node, Node, Node | None]] = []
    rest, position = None, 0
    for child in node.children:
        position += child.type == ","
        if child.type == "rest_pattern":
            rest = _target(parts(child)[0], declare)
        elif child.is_named and child.type != "comment":
            inner = child.child_by_field_name("value") or child
            name = inner.child_by_field_name("left") or inner
            named = _key(child.child_by_field_name("key")) if child.type == "pair_pattern" else Const(spelling(name))
            key = Const(position) if node.type == "array_pattern" else named
            unpacked.append((key, _target(name, declare), _optional(inner, "right")))
    return ir.Unpack(unpacked, rest)


def _in_block(name: str) -> Node:
    return ir.Declare(name, in_block=True)


def _declaration(node: Syntax) -> Node:
    declare = _in_block if node.type == "lexical_declaration" else ir.Declare
    return ir.Block([_declarator(child, declare) for child in parts(node)])


def _declarator(node: Syntax, declare: Callable[[str], Node]) -> Node:
    return ir.Assign(_target(node.child_by_field_name("name"), declare), _field(node, "value"), line_of(node))


def _assignment(node: Syntax) -> Node:
    operator = spelling(node.child_by_field_name("operator")).removesuffix("=")
    value = _operation(operator, node) if operator else _field(node, "right")
    return ir.Assign(_target(node.child_by_field_name("left"), ir.Name), value, line_of(node))


def _operation(operator: str, node: Syntax) -> Node:
    sides = _field(node, "left"), _field(node, "right")
    if operator in ("!=", "!=="):
        return ir.Not(ir.Operation("==", *sides))
    if operator == "instanceof":
        return ir.Call(ir.Name("isinstance"), sides, line_of(node))
    return ir.Operation(_OPERATORS[operator], *sides) if operator in _OPERATORS else ir.Opaque(sides)


def _unary(node: Syntax) -> Node:
    operator, operand = spelling(node.child_by_field_name("operator")), _field(node, "argument")
    if operator == "typeof":
        return ir.Call(ir.Name("typeof"), [operand], line_of(node))
    if operator == "void":
        return ir.Block([operand, NOTHING])
    return ir.Not(operand) if operator == "!" else ir.Opaque([operand])


def _call(node: Syntax) -> Node:
    callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    given = node.child_by_field_name("arguments")
    if given and given.type == "template_string":  # a tag such as zx's `$` quotes what it is given
        return _lower(given) if spelling(callee) in ("dedent", "String.raw") else ir.Opaque([_lower(given)])
    function, arguments = _lower(callee), _all(given)
    line = line_of(given or node)
    name = ir.last_name(function)
    return (arguments and _compiled_call(name, function, arguments, line)) or ir.Call(function, arguments, line)


def _compiled_call(name: str, function: Node, arguments: Sequence[Node], line: int) -> Node | None:
    first = arguments[0]
    if name in ("require", "import", "__require") and isinstance(first, Const):
        return ir.Import(str(first.value), runs=name == "import")
    if name in _ASYNC_HELPERS:
        return ir.Call(ir.attribute(arguments[-1], "call"), [first], line)
    if name == "setRequestHandler" and isinstance(first, ir.Name) and "RequestSchema" in first.name:
        schema = ir.Member(ir.Import("@modelcontextprotocol/sdk"), Const(first.name.rstrip("$0123456789")))
        return ir.Call(function, [schema, *arguments[1:]], line)  # a bundler has copied it in, and numbered it
    if name == "__exportStar" and isinstance(first, ir.Import):
        return ir.ImportAll(first)
    if name == "catch" and isinstance(function, ir.Member):
        return ir.Try(function.owner, [ir.Call(first, [ir.Opaque()], line)])
    return first if name in _IMPORT_HELPERS else None


def _sequence(node: Syntax) -> Node:
    steps = _all(node)
    return steps[-1] if steps[:-1] == [Const(0)] else ir.Block(steps)  # compiled calls read `(0, module.name)(...)`


def _number(node: Syntax) -> Node:
    written = spelling(node)
    return Const(int(written)) if written.isdecimal() and len(written) < 16 else ir.Opaque()


def _record(node: Syntax) -> Node:
    entries: list[tuple[Node | None, Node]] = []
    for part in parts(node):
        if part.type == "spread_element":
            entries.append((None, _first(part)))
        elif part.type == "pair":
            entries.append((_key(part.child_by_field_name("key")), _field(part, "value")))
        elif part.type == "method_definition":
            method = _function(part)
            value = ir.Call(method, [], line_of(part)) if has_word(part, "get") else method
            entries.append((_key(part.child_by_field_name("name")), value))
        else:
            entries.append((_key(part), ir.Name(spelling(part))))
    return ir.Record(entries, line_of(node))


def _parameter(node: Syntax) -> ir.Parameter:
    pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
    gathers = "*" if pattern.type == "rest_pattern" else ""
    target = _target(parts(pattern)[0] if gathers else pattern, ir.Declare)
    annotated = spelling(node.child_by_field_name("type")).lstrip(": ")
    annotation = ir.Name(annotated) if annotated.isidentifier() else None
    name = target.name if isinstance(target, ir.Declare) else ""
    return ir.Parameter(name, target, _optional(node, "value") or _optional(node, "right"), annotation, gathers)


def _function(node: Syntax) -> ir.Function:
    single = node.child_by_field_name("parameter")
    written = [single] if single else parts(node.child_by_field_name("parameters"))
    written = [parameter for parameter in written if spelling(parameter.child_by_field_name("pattern")) != "this"]
    parameters = [_parameter(parameter) for parameter in written]

    def body() -> Node:
        inner = node.child_by_field_name("body")
        if not inner or inner.type != "statement_block":
            return ir.Leave("return", _lower(inner))
        properties = [  # TypeScript's `constructor(private server)`
            ir.Assign(ir.attribute(_THIS, parameter.name), ir.Name(parameter.name), line_of(syntax))
            for syntax, parameter in zip(written, parameters, strict=True)
            if has_word(syntax, "accessibility_modifier") or has_word(syntax, "readonly")
        ]
        return ir.Block([*properties, *_statements(parts(inner))])

    name, has_this = spelling(node.child_by_field_name("name")), node.type != "arrow_function"
    return ir.Function(name, line_of(node), parameters, body, lambda: spelling(node), has_this=has_this)


def _class(node: Syntax) -> Node:
    heritage = [base for part in parts(node) if part.type == "class_heritage" for base in parts(part)]
    bases = [
        _first(base) if base.type == "extends_clause" else _lower(base)
        for base in heritage
        if "implements" not in base.type
    ]
    fields = []
    for part in parts(node.child_by_field_name("body")):
        name = spelling(part.child_by_field_name("name") or part.child_by_field_name("property"))
        if part.type == "method_definition" and not has_word(part, "set"):
            fields.append(ir.Field(name, _function(part), is_getter=has_word(part, "get")))
        elif part.type.endswith("field_definition") and (value := _optional(part, "value")):
            fields.append(ir.Field(name, value, per_instance=not has_word(part, "static")))
    return ir.Class(spelling(node.child_by_field_name("name")), bases, fields, line_of(node))


def _enum(node: Syntax) -> Node:
    members = enumerate(parts(node.child_by_field_name("body")))
    entries = [
        (_key(member.child_by_field_name("name") or member), _optional(member, "value") or Const(n))
        for n, member in members
    ]
    return ir.Record(entries, line_of(node))


def _definition(lowerer: Callable[[Syntax], Node]) -> Callable[[Syntax], Node]:
    return lambda node: ir.Assign(_in_block(spelling(node.child_by_field_name("name"))), lowerer(node), line_of(node))


def _conditional(node: Syntax) -> Node:
    branches = []
    rest: Syntax | None = node
    while rest and rest.type == "if_statement":
        branches.append((_field(rest, "condition"), _field(rest, "consequence")))
        rest = next(iter(parts(rest.child_by_field_name("alternative"))), None)
    return ir.If(branches, _lower(rest))


def _switch(node: Syntax) -> Node:
    cases: list[tuple[list[Node], Node]] = []
    otherwise: Node = NOTHING
    labels: list[Node] = []
    for case in parts(node.child_by_field_name("body")):
        body = _statements(case.children_by_field_name("body"))
        if case.type == "switch_default":
            otherwise, labels = ir.Block(body), []
            continue
        labels.append(_field(case, "value"))
        if body:
            cases.append((labels, ir.Block(body)))
            labels = []
    branches = [(ir.Operation("in", ir.SWITCHED, ir.Items(labels)), block) for labels, block in cases]
    by_label = {ir.literal(label): block for labels, block in reversed(cases) for label in labels}
    choice = ir.If(branches, otherwise, None if "" in by_label else by_label)
    subject = ir.Assign(_in_block(ir.SWITCHED.name), _field(node, "value"), 0)
    return ir.Block([subject, choice], scoped=True, ends_jumps=True)


def _for_each(node: Syntax) -> Node:
    source = _field(node, "right")
    if spelling(node.child_by_field_name("operator")) == "in":
        source = ir.Call(ir.attribute(ir.Name("Object"), "keys"), [source], line_of(node))
    return ir.Loop(_target(node.child_by_field_name("left"), _in_block), source, _field(node, "body"))


def _repeat(node: Syntax) -> Node:
    counter = ir.Opaque([_field(node, "initializer"), _field(node, "condition")])
    body = ir.Block([_field(node, "increment"), _field(node, "body")])
    return ir.Block([ir.Loop(None, counter, body)], scoped=True)


def _attempt(node: Syntax) -> Node:
    handlers = []
    if clause := node.child_by_field_name("handler"):
        caught = ir.Assign(_in_block(spelling(clause.child_by_field_name("parameter"))), ir.Opaque(), 0)
        handlers.append(ir.Block([caught, _field(clause, "body")], scoped=True))
    final = node.child_by_field_name("finalizer")
    return ir.Try(_field(node, "body"), handlers, _field(final, "body") if final else NOTHING)


_BY_TYPES: dict[str, Callable[[Syntax], Node]] = {
    "identifier this super import": lambda node: ir.Name(spelling(node)),
    "string template_string": _string,
    "number": _number,
    "true false": lambda node: Const(node.type == "true"),
    "null undefined empty_statement": lambda node: NOTHING,
    "regex": lambda node: ir.Regex(
        spelling(node.child_by_field_name("pattern")), "g" in spelling(node.child_by_field_name("flags"))
    ),
    "expression_statement parenthesized_expression await_expression yield_expression computed_property_name "
    "as_expression satisfies_expression non_null_expression instantiation_expression": _first,
    "type_assertion labeled_statement": lambda node: _lower(parts(node)[-1]),
    "member_expression": lambda node: ir.Member(_field(node, "object"), _key(node.child_by_field_name("property"))),
    "subscript_expression": lambda node: ir.Member(_field(node, "object"), _field(node, "index")),
    "call_expression new_expression": _call,
    "sequence_expression": _sequence,
    "spread_element": lambda node: ir.Spread(_first(node)),
    "array": lambda node: ir.Items(_all(node)),
    "object": _record,
    "binary_expression": lambda node: _operation(spelling(node.child_by_field_name("operator")), node),
    "unary_expression": _unary,
    "update_expression": lambda node: ir.Assign(_field(node, "argument"), ir.Opaque(), 0),
    "ternary_expression": lambda node: ir.If(
        [(_field(node, "condition"), _field(node, "consequence"))], _field(node, "alternative")
    ),
    "assignment_expression augmented_assignment_expression": _assignment,
    "lexical_declaration variable_declaration": _declaration,
    "arrow_function function_expression generator_function": _function,
    "function_declaration generator_function_declaration": _definition(_function),
    "class": _class,
    "class_declaration abstract_class_declaration": _definition(_class),
    "enum_declaration": _definition(_enum),
    "statement_block": lambda node: ir.Block(_statements(parts(node)), scoped=True),
    "if_statement": _conditional,
    "switch_statement": _switch,
    "for_in_statement": _for_each,
    "for_statement while_statement do_statement": _repeat,
    "try_statement": _attempt,
    "return_statement": lambda node: ir.Leave("return", _first(node)),
    "throw_statement": lambda node: ir.Leave("throw"),
    "break_statement continue_statement": lambda node: ir.Leave("jump"),
    "import_statement": script_modules.imported,
    "export_statement": lambda node: script_modules.exported(node, _lower),
}
_LOWERERS = {kind: lowerer for kinds, lowerer in _BY_TYPES.items() for kind in kinds.split()}
