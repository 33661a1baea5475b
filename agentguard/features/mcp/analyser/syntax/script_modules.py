"""ES imports and exports in the shared form. As in CommonJS, an export is a member of `exports`."""

from collections.abc import Callable, Iterator

from tree_sitter import Node as Syntax

from agentguard.features.mcp.analyser.syntax import form
from agentguard.features.mcp.analyser.syntax.form import NOTHING, Node
from agentguard.features.mcp.analyser.syntax.script_syntax import has_word, parts, spelling

_EXPORTS = form.Name("exports")


def _renamings(clause: Syntax) -> Iterator[tuple[str, str]]:
    for specifier in parts(clause):
        name = spelling(specifier.child_by_field_name("name"))
        yield name, spelling(specifier.child_by_field_name("alias")) or name


def imported(node: Syntax) -> Node:
    clause = next(iter(parts(node)), node)
    source = node.child_by_field_name("source") or clause.child_by_field_name("source")
    module = form.Import(spelling(source)[1:-1])
    if clause.type == "import_require_clause":
        return form.Assign(form.Declare(spelling(parts(clause)[0])), module, 0)
    if clause.type != "import_clause":
        return module._replace(runs=True)
    bound: list[tuple[str, Node]] = []
    for part in parts(clause):
        if part.type == "named_imports":
            bound.extend((alias, form.attribute(module, name)) for name, alias in _renamings(part))
        elif part.type == "namespace_import":
            bound.append((spelling(parts(part)[0]), module))
        else:
            bound.append((spelling(part), form.attribute(module, "default")))
    return form.Block([form.Assign(form.Declare(name), value, 0, deferred=True) for name, value in bound])


def exported(node: Syntax, lower: Callable[[Syntax], Node]) -> Node:
    if declaration := node.child_by_field_name("declaration"):
        declarators = [it for it in parts(declaration) if it.type == "variable_declarator"] or [declaration]
        names = [spelling(it.child_by_field_name("name")) for it in declarators]
        is_default = has_word(node, "default")
        return form.Block(
            [lower(declaration), *(_offered("default" if is_default else it, form.Name(it)) for it in names)]
        )
    if value := node.child_by_field_name("value"):
        return form.Assign(form.attribute(_EXPORTS, "default"), lower(value), 0)
    source = node.child_by_field_name("source")
    module, clause = form.Import(spelling(source)[1:-1]), next(iter(parts(node)), node)
    if clause.type == "namespace_export":
        return _offered(spelling(parts(clause)[0]), module)
    if clause.type != "export_clause":
        return form.ImportAll(module) if source else NOTHING
    renamed = _renamings(clause)
    return form.Block(
        [_offered(alias, form.attribute(module, it) if source else form.Name(it)) for it, alias in renamed]
    )


def _offered(name: str, value: Node) -> Node:
    return form.Assign(form.attribute(_EXPORTS, name), value, 0, deferred=True)
