"""The outline of a TypeScript or JavaScript file."""

from collections.abc import Iterator

from tree_sitter import Node

from agentguard.features.mcp.analyser import vocabulary
from agentguard.features.mcp.analyser.syntax.outline import (
    CLASS,
    DECLARATION,
    FUNCTION,
    VARIABLE,
    Definition,
    Import,
    Outline,
)
from agentguard.features.mcp.analyser.syntax.script_syntax import has_word, parse, parts, spelling
from agentguard.parse.text import Text

_VALUES = ("arrow_function", "function_expression", "generator_function")
_DECLARED = ("function_declaration", "generator_function_declaration", "method_definition")
_CLASSES = ("class_declaration", "abstract_class_declaration")
_FILLER = ("comment", "interface_declaration", "type_alias_declaration")
# Calls of these only make a value.
_PLAIN_CALLEES = ("z", "Set", "Map", "RegExp", "Symbol", "Number", "String", "JSON", "Math")
_PLAIN_METHODS = (
    *("extend", "merge", "pick", "omit", "partial", "optional", "nullable", "describe", "default", "strict"),
    *("passthrough", "refine", "superRefine", "freeze", "keys", "values", "join", "trim"),
)
_LONGEST_LABEL = 60


def outline(text: Text, edited: range) -> Outline:
    """A definition that lies outside the `edited` lines is given without those inside it."""
    reader, root = _Reader(text, edited), parse(text)
    definitions = list(reader.definitions_in(root))
    imports = [_import(node) for node in root.named_children if _is_an_import(node) and reader.owns(node)]
    blank = {number for number, line in enumerate(text.lines, 1) if not line.strip()}
    return Outline(definitions, imports, frozenset(reader.filler | blank))


class _Reader:
    def __init__(self, text: Text, edited: range) -> None:
        self._text = text
        self._edited = edited
        self.filler: set[int] = set()

    def owns(self, node: Node) -> bool:
        """Whether nothing else stands on its lines."""
        lines = _lines(node)
        return "\n".join(self._text.lines[lines.start - 1 : lines.stop - 1]).strip() == spelling(node).strip()

    def definitions_in(self, outer: Node) -> Iterator[Definition]:
        for statement in outer.named_children:
            is_named_export = statement.type == "export_statement" and not has_word(statement, "default")
            node = (is_named_export and statement.child_by_field_name("declaration")) or statement
            lines, name = _lines(statement), spelling(node.child_by_field_name("name"))
            if node.type in _FILLER:
                self.filler.update(lines if self.owns(statement) else ())
            elif node.type in _CLASSES and self.owns(statement):
                yield Definition(CLASS, name, lines, inner=self._inner(node, lines))
            elif node.type in (*_DECLARED, *_VALUES):
                is_declared = node.type in _DECLARED and self.owns(statement)
                yield self._function(node, name if is_declared else "", lines)
            elif outer.type == "program" and (name := _constant_name(node)) and self.owns(statement):
                yield Definition(VARIABLE, name, lines, inner=self._inner(node, lines))
            elif _is_a_declaration(node) and self.owns(statement):
                label = "".join(spelling(node).split())[:_LONGEST_LABEL]
                yield Definition(DECLARATION, label, lines, inner=self._inner(node, lines), declares=True)
            elif len(lines) > 2:  # or else no line of it is a function's alone
                yield from self.definitions_in(node)

    def _function(self, node: Node, name: str, lines: range) -> Definition:
        body = node.child_by_field_name("body") or node
        inside = _lines(body)[1:-1]
        return Definition(FUNCTION, name, lines, inside, self._inner(body, lines) if inside else ())

    def _inner(self, node: Node, lines: range) -> list[Definition]:
        is_edited = lines.start <= self._edited.stop and self._edited.start <= lines.stop
        return list(self.definitions_in(node)) if is_edited else []


def _lines(node: Node) -> range:
    return range(node.start_point[0] + 1, node.end_point[0] + 2)


def _constant_name(node: Node) -> str:
    """The name of an enum, or in `const NAME = ...` if giving it its value runs none of the repository's code."""
    if node.type == "enum_declaration":
        return spelling(node.child_by_field_name("name"))
    declarators = parts(node) if node.type == "lexical_declaration" else []
    name = declarators[0].child_by_field_name("name") if len(declarators) == 1 else None
    return spelling(name) if name and name.type == "identifier" and not _calls(declarators[0]) else ""


def _calls(node: Node) -> bool:
    if node.type in _VALUES or node.type == "method_definition":
        return False
    is_a_call = node.type in ("call_expression", "new_expression") and not _is_plain(node)
    return is_a_call or node.type == "assignment_expression" or any(map(_calls, node.named_children))


def _is_plain(call: Node) -> bool:
    callee = spelling(call.child_by_field_name("function") or call.child_by_field_name("constructor"))
    return callee.partition(".")[0].strip() in _PLAIN_CALLEES or callee.rpartition(".")[2] in _PLAIN_METHODS


def _is_a_declaration(statement: Node) -> bool:
    call = next(iter(parts(statement)), None) if statement.type == "expression_statement" else None
    callee = call.child_by_field_name("function") if call else None
    method = spelling(callee.child_by_field_name("property")) if callee else ""
    return bool(method) and vocabulary.may_declare(f".{method}(")


def _is_an_import(node: Node) -> bool:
    """Also `export { name }`, which binds names and does nothing else."""
    return node.type == "import_statement" or any(part.type == "export_clause" for part in parts(node))


def _import(node: Node) -> Import:
    bindings = {}
    pending = [part for part in parts(node) if part.type != "string"]
    while pending:
        part = pending.pop()
        if part.type in ("import_specifier", "export_specifier"):
            name = spelling(part.child_by_field_name("name"))
            bindings[spelling(part.child_by_field_name("alias")) or name] = name
        elif part.type == "identifier":
            bindings[spelling(part)] = spelling(part.parent) if part.parent and len(parts(part.parent)) == 1 else ""
        else:
            pending += parts(part)
    required = node if node.type == "import_statement" else None  # import name = require("module")
    module = spelling(node.child_by_field_name("source") or required)
    return Import(_lines(node), module, bindings, [module[1:-1]] if module and not bindings else ())
