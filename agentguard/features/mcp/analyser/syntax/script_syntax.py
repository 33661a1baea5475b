"""Parse TypeScript and JavaScript. No other module loads a grammar."""

from functools import cache

from tree_sitter import Language, Node, Parser

from agentguard.base.errors import UnreadableError
from agentguard.parse.text import Text

# The grammar lags behind TypeScript's type syntax, which has no effect at run time.
_TYPES = ("type_annotation", "type_arguments", "type_parameters", "type_alias_declaration", "interface_declaration")


def parse(text: Text) -> Node:
    source = text.content.replace("\0", " ").encode("utf-8", "replace")  # the grammar takes NUL for the end
    root = Parser(_language(text.path.rpartition(".")[2])).parse(source).root_node
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        if node.type in _TYPES or (node.type == "export_statement" and spelling(node).startswith("export type ")):
            continue
        if node.is_error or node.is_missing:
            raise UnreadableError(text.at(line_of(node)), "it has a syntax error")
        pending.extend(child for child in reversed(node.children) if child.has_error)
    return root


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
