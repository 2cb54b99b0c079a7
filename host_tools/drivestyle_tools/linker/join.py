"""Join a module and what it imports from our packages into one syntax tree.

Neither viper nor a board's heap can afford a global look-up for every named field, so numeric
upper-case constants become literals. Definitions that nothing reaches are left out.
"""

import ast
from collections.abc import Collection
from typing import Any

from .sources import closure, imported, source_of

Definition = ast.FunctionDef | ast.ClassDef
_PURE_BUILTINS = ("int", "max", "min", "ord", "range", "round")


class _Fold(ast.NodeTransformer):
    def __init__(self, constants: dict[str, Any]) -> None:
        self.constants = constants

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if isinstance(node.ctx, ast.Load) and node.id in self.constants:
            # Parsed rather than built, so that a negative number keeps its brackets.
            return ast.parse(repr(self.constants[node.id]), mode="eval").body
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else self.generic_visit(node)


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _constants_set_by(node: ast.stmt, known: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(node, ast.Assign):
        return {}
    targets = set().union(*map(names_in, node.targets))
    if not all(map(str.isupper, targets)) or names_in(node.value) - {*known, *_PURE_BUILTINS}:
        return {}
    scope = dict(known)
    exec(ast.unparse(node), scope)
    values = {name: scope[name] for name in targets}
    return values if all(isinstance(value, int | float) for value in values.values()) else {}


def _names_bound_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.Assign):
        return {target.id for target in node.targets if isinstance(target, ast.Name)}
    return {node.name} if isinstance(node, Definition) else set()


def _is_only_a_marker(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name in ("hot", "inline")
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0]) in ("Real", "Reals")
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def join(entry: str, *, fixed: bool, keep: Collection[str] = ()) -> ast.Module:
    """Keep the definitions named in `keep` or, without it, all those of `entry` itself."""
    constants: dict[str, dict[str, Any]] = {}
    body: list[ast.stmt] = []
    definitions: dict[str, Definition] = {}
    owners: dict[str, str] = {}
    wanted = set(keep)
    for module in closure(entry, fixed):
        known = constants[module] = {}
        for node in ast.parse(source_of(module)).body:
            if isinstance(node, ast.ImportFrom) and (
                origin := imported("." * node.level + (node.module or ""), module, fixed)
            ):
                for alias in node.names:
                    if alias.name in constants[origin]:
                        known[alias.asname or alias.name] = constants[origin][alias.name]
                    elif alias.asname:
                        raise SyntaxError(f"{module}: only constants can be imported under another name")
            elif values := _constants_set_by(node, known):
                known.update(values)
            elif not _is_only_a_marker(node):
                body.append(_Fold(known).visit(node))
                for name in _names_bound_by(node):
                    if owners.setdefault(name, module) != module:
                        raise SyntaxError(f"{module}: {owners[name]}, linked with it, also defines {name}")
                if isinstance(node, Definition):
                    definitions[node.name] = node
                    if module == entry and not keep:
                        wanted.add(node.name)
    wanted.update(*(names_in(node) for node in body if not isinstance(node, Definition)))
    reached: set[str] = set()
    while pending := (wanted & definitions.keys()) - reached:
        reached |= pending
        wanted.update(*(names_in(definitions[name]) for name in pending))
    return ast.Module([node for node in body if not isinstance(node, Definition) or node.name in reached], [])


def annotations_of(function: ast.FunctionDef) -> dict[str, str]:
    """The annotated type of each parameter, and of `return`, by name."""
    annotated = {arg.arg: arg.annotation for arg in function.args.args} | {"return": function.returns}
    return {name: ast.unparse(kind).strip("'") for name, kind in annotated.items() if kind}


class WrapLoads(ast.NodeTransformer):
    """Pass every element read from the named buffers through `template`, where `{}` stands for the read."""

    def __init__(self, buffers: Collection[str], template: str) -> None:
        self.buffers = buffers
        self.template = template

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and ast.unparse(node.value) in self.buffers:
            return ast.parse(self.template.format(ast.unparse(node)), mode="eval").body
        return node
