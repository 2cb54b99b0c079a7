"""Spend less of a board's heap on names. MicroPython keeps each distinct one for as long as it runs."""

import ast
from collections.abc import Collection

from .syntax import scopes_of


def shorten_names(tree: ast.Module, keep: Collection[str]) -> None:
    """Bytecode holds its parameters' names, so all functions share one set, unless a caller may use them."""
    keywords = {node.arg for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    for statement in tree.body:
        for function in scopes_of(statement) if getattr(statement, "name", None) not in keep else ():
            parameters = [arg.arg for arg in function.args.args]
            names = {
                name: f"_{index}p" for index, name in enumerate(parameters) if name not in ("self", *keywords)
            }
            for node in ast.walk(function):
                if isinstance(node, ast.Name):
                    node.id = names.get(node.id, node.id)
                elif isinstance(node, ast.arg):
                    node.arg = names.get(node.arg, node.arg)
