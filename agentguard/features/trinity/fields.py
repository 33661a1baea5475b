"""Wording for a field that is missing or holds the wrong thing."""

from agentguard.base.model import Finding
from agentguard.parse.nodes import Node


def lacking(name: str, node: Node) -> Finding:
    return Finding(node.at, f"{name} is {'empty' if node.present else 'missing'}")


def wrong_type(name: str, node: Node, wanted: str) -> Finding:
    return lacking(name, node) if node.is_blank else Finding(node.at, f"{name} is {node.kind}, not {wanted}")


def wrong_value(name: str, node: Node, wanted: str) -> Finding:
    return lacking(name, node) if node.is_blank else Finding(node.at, f"{name} is {node.shown}, not {wanted}")


def is_text(node: Node) -> bool:
    return node.string is not None and not node.is_blank
