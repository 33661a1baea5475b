"""Parse TypeScript and JavaScript. No other module loads a grammar."""

import re
from functools import cache

from tree_sitter import Language, Node, Parser

from agentguard.base.errors import UnreadableError
from agentguard.parse.text import Text

# The grammar lags behind TypeScript's type syntax, which has no effect at run time.
_TYPES = ("type_annotation", "type_arguments", "type_parameters", "type_alias_declaration", "interface_declaration")
_IMPORT = rb"""import\((\s*)["'][^"'\n]*["'](\s*)\)"""
# Valid code on which the grammar loses its way, and another spelling with the same lines and effect.
_RESPELLINGS = {
    _IMPORT + rb"(?=\.[A-Z])": rb"\1\2imported",  # a type, since a promise has no member in capitals
    rb"typeof " + _IMPORT: rb"typeof \1\2imported",
    rb"(?m)^([ \t]*)(?=override\[)": rb"\g<1>0, ",  # a variable that is named like a modifier
}


def parse(text: Text) -> Node:
    source = text.content.replace("\0", " ").encode("utf-8", "replace")  # the grammar takes NUL for the end
    parser = Parser(_language(text.path.rpartition(".")[2]))
    root = parser.parse(source).root_node
    if root.has_error and (respelled := _respelled(source)) != source:
        root = parser.parse(respelled).root_node
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.type in _TYPES or (node.type == "export_statement" and spelling(node).startswith("export type ")):
            continue
        if node.is_error or node.is_missing:
            raise UnreadableError(text.at(line_of(node)), "it has a syntax error")
        pending.extend(child for child in reversed(node.children) if child.has_error)
    return root


def _respelled(source: bytes) -> bytes:
    for pattern, replacement in _RESPELLINGS.items():
        source = re.sub(pattern, replacement, source)
    return source


def spelling(node: Node | None) -> str:
    text = node.text if node else None  # a copy is made each time
    return text.decode("utf-8", "replace") if text else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def has_word(node: Node, word: str) -> bool:
    return any(child.type == word for child in node.children)


@cache
def _language(suffix: str) -> Language:
    if suffix in ("ts", "mts", "cts", "tsx"):
        import tree_sitter_typescript

        grammars = tree_sitter_typescript
        return Language(grammars.language_tsx() if suffix == "tsx" else grammars.language_typescript())
    import tree_sitter_javascript

    return Language(tree_sitter_javascript.language())
