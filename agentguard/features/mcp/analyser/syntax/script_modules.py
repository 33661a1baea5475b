"""ES imports and exports in the shared form. As in CommonJS, an export is a member of `exports`."""

from collections.abc import Callable, Iterator

from tree_sitter import Node as Syntax

from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Node
from agentguard.features.mcp.analyser.syntax.script_syntax import has_word, parts, spelling

_EXPORTS = ir.Name("exports")


def _renamings(clause: Syntax) -> Iterator[tuple[str, str]]:
    for specifier in parts(clause):
        name = spelling(specifier.child_by_field_name("name"))
        yield name, spelling(specifier.child_by_field_name("alias")) or name


def imported(node: Syntax) -> Node:
    clause = next(iter(parts(node)), node)
    source = node.child_by_field_name("source") or clause.child_by_field_name("source")
    module = ir.Import(spelling(source)[1:-1])
    if clause.type == "import_require_clause":
        return ir.Assign(ir.Declare(spelling(parts(clause)[0])), module, 0)
    if clause.type != "import_clause":
        return module._replace(runs=True)
    bound: list[tuple[str, Node]] = []
    for part in parts(clause):
        if part.type == "named_imports":
            bound.extend((alias, ir.attribute(module, name)) for name, alias in _renamings(part))
        elif part.type == "namespace_import":
            bound.append((spelling(parts(part)[0]), module))
        else:
            bound.append((spelling(part), ir.attribute(module, "default")))
    return ir.Block([ir.Assign(ir.Declare(name), value, 0, deferred=True) for name, value in bound])


def exported(node: Syntax, lower: Callable[[Syntax], Node]) -> Node:
    if declaration := node.child_by_field_name("declaration"):
        declarators = [child for child in parts(declaration) if child.type == "variable_declarator"] or [declaration]
        names = [spelling(declarator.child_by_field_name("name")) for declarator in declarators]
        is_default = has_word(node, "default")
        return ir.Block(
            [lower(declaration), *(_offered("default" if is_default else name, ir.Name(name)) for name in names)]
        )
    if value := node.child_by_field_name("value"):
        return ir.Assign(ir.attribute(_EXPORTS, "default"), lower(value), 0)
    source = node.child_by_field_name("source")
    module, clause = ir.Import(spelling(source)[1:-1]), next(iter(parts(node)), node)
    if clause.type == "namespace_export":
        return _offered(spelling(parts(clause)[0]), module)
    if clause.type != "export_clause":
        return ir.ImportAll(module) if source else NOTHING
    renamed = _renamings(clause)
    return ir.Block(
        [_offered(alias, ir.attribute(module, name) if source else ir.Name(name)) for name, alias in renamed]
    )


def _offered(name: str, value: Node) -> Node:
    return ir.Assign(ir.attribute(_EXPORTS, name), value, 0, deferred=True)
