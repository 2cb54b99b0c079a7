"""Spend less of a board's heap on names. MicroPython keeps each distinct one for as long as it runs."""

import ast
from collections.abc import Collection

from .slots import shared_slots
from .syntax import global_uses, has, is_builtin, is_marked, locals_of, names_bound_by, names_in, scopes_of


def _share_local_names(function: ast.FunctionDef, keywords: Collection[str | None]) -> None:
    """Bytecode holds the names of parameters. Those of other locals are freed for functions to borrow."""
    fixed = {"self", *keywords}
    for node in ast.walk(function):
        if isinstance(node, ast.alias | ast.ExceptHandler):
            fixed |= locals_of(node)
    parameters = [arg.arg for arg in function.args.args]
    own = [name for name in dict.fromkeys([*parameters, *sorted(locals_of(function))]) if name not in fixed]
    is_viper = is_marked(function, "micropython.viper")  # whose locals each have one type
    slots = {name: slot for slot, name in enumerate(own)} if is_viper else shared_slots(function, own)
    names = {name: f"_{slot}" for name, slot in slots.items()}
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)


def _borrow_function_names(tree: ast.Module, keep: Collection[str]) -> None:
    """Name functions after attributes, whose names are there anyway.

    One that may raise keeps its name for the traceback: any with a `raise`, or that reaches into an object.
    """
    taken = {*keep, *names_in(tree), *(name for node in tree.body for name in names_bound_by(node))}
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and not all(
            isinstance(each, ast.FunctionDef) for each in node.body
        ):
            taken |= {
                method.name for method in scopes_of(node)
            }  # they hide globals from its other statements
    taken |= {arg.arg for arg in ast.walk(tree) if isinstance(arg, ast.arg)}
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)} - taken
    spare = sorted(name for name in attributes if not is_builtin(name) and not name.startswith("__"))
    nameless = [
        node
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and node.name not in keep
        and not any(has(statement, ast.Attribute | ast.Raise) for statement in node.body)
    ]
    names = {node.name: name for node, name in zip(nameless, spare, strict=False)}
    for use in list(global_uses(tree)):
        use.id = names.get(use.id, use.id)
    for node in nameless:
        node.name = names.get(node.name, node.name)


def shorten_names(tree: ast.Module, keep: Collection[str]) -> None:
    """What is named in `keep` stays as its callers know it, with the names of its parameters."""
    keywords = {node.arg for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    for statement in tree.body:
        is_public = getattr(statement, "name", None) in keep
        for function in scopes_of(statement):
            public = {arg.arg for arg in ast.walk(function.args) if isinstance(arg, ast.arg) and is_public}
            _share_local_names(function, keywords | public)
    _borrow_function_names(tree, keep)
