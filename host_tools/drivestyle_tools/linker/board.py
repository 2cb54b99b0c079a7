"""The MicroPython build: functions marked `hot` become viper, the rest stay compact bytecode."""

import ast
from collections import Counter
from collections.abc import Collection
from copy import deepcopy

from .inline import Functions, InlineFormulas, inline_accessors, inline_body, load
from .join import annotations_of, join, names_in
from .viper import make_viper

LIBRARY_CLASS = "Estimator"  # users call its methods with keywords


class _SplitPairs(ast.NodeTransformer):
    """`a, b = x, y` as single assignments. Unparsed, it gets brackets, and so allocates a tuple."""

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                steps: list[tuple[ast.expr, ast.expr]] = list(zip(targets, values, strict=True))
                if any(
                    not isinstance(target, ast.Name) or target.id in names_in(node.value)
                    for target in targets
                ):
                    held = [f"_held{index}" for index in range(len(targets))]
                    steps = [
                        (ast.Name(name, ast.Store()), value) for name, value in zip(held, values, strict=True)
                    ]
                    steps += zip(targets, map(load, held), strict=True)
                return [ast.Assign([target], value, lineno=0) for target, value in steps]
        return node


def _functions_of(tree: ast.Module) -> Functions:
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def _hot_names(functions: Functions, fixed: bool) -> set[str]:
    """Viper has no floats, so in that arithmetic whatever touches one stays bytecode."""
    real = {name for name, node in functions.items() if {"Real", "Reals"} & {*annotations_of(node).values()}}
    return {
        name
        for name, node in functions.items()
        if "hot" in map(ast.unparse, node.decorator_list) and (fixed or not real & {name, *names_in(node)})
    }


def _uses(tree: ast.Module) -> Counter[str]:
    return Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _merge_sole_callees(tree: ast.Module, hot: set[str], keep: Collection[str], native: bool) -> None:
    """Move each function that is called from one place into its caller, if both are hot or neither is."""
    uses = _uses(tree)
    for name, callee in _functions_of(tree).items():
        if name not in keep and uses[name] == 1:
            for caller in tree.body:
                if (getattr(caller, "name", None) in hot) == (name in hot) and name in names_in(caller):
                    if not inline_body(caller, callee, native and name in hot):
                        InlineFormulas({name: callee}).visit(caller)
                    if name not in names_in(caller):
                        tree.body.remove(callee)
                    break


def _share_parameter_names(function: ast.FunctionDef) -> None:
    """Bytecode keeps its parameters' names, and each new name takes heap. No call of ours uses them."""
    parameters = [node for node in ast.walk(function) if isinstance(node, ast.arg) and node.arg != "self"]
    names = {node.arg: f"_p{index}" for index, node in enumerate(parameters)}
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)


def board_source(entry: str, *, fixed: bool = True, native_bits: int = 32, keep: Collection[str] = ()) -> str:
    """One MicroPython module. `native_bits` is the target's word size, or 0 where it has no native code.

    With `keep`, only those names are sure to exist in it.
    """
    tree: ast.Module = _SplitPairs().visit(inline_accessors(join(entry, fixed=fixed, keep=keep), keep))
    functions = deepcopy(_functions_of(tree))
    hot = _hot_names(functions, fixed)
    for name, node in _functions_of(tree).items():
        node.decorator_list = []
        if name in hot:
            InlineFormulas({name: functions[name] for name in hot}).visit(node)
    if keep:
        while unused := _functions_of(tree).keys() - {*keep, *_uses(tree)}:
            tree.body = [node for node in tree.body if getattr(node, "name", None) not in unused]
        _merge_sole_callees(tree, hot, keep, bool(native_bits))
    for name, node in _functions_of(tree).items():
        if native_bits and name in hot:
            make_viper(node, functions, native_bits)
    public = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name == LIBRARY_CLASS]
    for function in ast.walk(tree) if keep else ():
        if isinstance(function, ast.FunctionDef) and not any(function in each.body for each in public):
            _share_parameter_names(function)
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef) and not (
            native_bits and function.name in hot and function in tree.body
        ):
            function.returns = None  # CPython would evaluate the annotations, whose types are not linked
            for parameter in function.args.args:
                parameter.annotation = None
    return ast.unparse(tree) + "\n"
