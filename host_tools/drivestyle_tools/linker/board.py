"""The MicroPython build: functions marked `hot` become viper, the rest stay compact bytecode."""

import ast
from collections.abc import Collection

from .fold import Fold
from .inline import drop_unused, inline_accessors, inline_among, share_temporaries
from .join import join
from .merge import merge_sole_callees
from .names import shorten_names
from .subset import check_compilable
from .syntax import (
    Functions,
    annotations_of,
    assign,
    drop_annotations,
    first_free_number,
    functions_of,
    globals_in,
    harmless_functions,
    has,
    is_marked,
    load,
    names_in,
    scopes_of,
)
from .viper import make_viper


class _SplitPairs(ast.NodeTransformer):
    """`a, b = x, y` as single assignments. Unparsed, it gets brackets, and so allocates a tuple."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.prefix = f"_{first_free_number(function)}_held"

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if not has(node, ast.Starred):
                steps: list[ast.stmt] = []
                read = names_in(node.value)
                if any(not isinstance(target, ast.Name) or target.id in read for target in targets):
                    held = [f"{self.prefix}{index}" for index in range(len(values))]
                    steps, values = [*map(assign, held, values)], [*map(load, held)]
                pairs = zip(targets, values, strict=True)
                return steps + [ast.Assign([target], value, lineno=0) for target, value in pairs]
        return node


def _hot_names(functions: Functions, fixed: bool, as_bytecode: tuple[str, ...]) -> set[str]:
    """Viper has no floats, so in that arithmetic whatever touches one stays bytecode."""
    real = {name for name, node in functions.items() if {"Real", "Reals"} & {*annotations_of(node).values()}}
    return {
        name
        for name, node in functions.items()
        if (is_marked(node, "hot") or is_marked(node, "inline"))
        and not vars(node)["from_module"].startswith(as_bytecode)
        and (fixed or not real & {name, *globals_in(node)})
    }


def board_source(
    entry: str,
    *,
    fixed: bool = True,
    native_bits: int = 32,
    keep: Collection[str] = (),
    as_bytecode: tuple[str, ...] = (),
    readable: bool = False,
) -> str:
    """One MicroPython module. `native_bits` is the target's word size, or 0 where it has no native code.

    With `keep`, only those names are sure to exist in it. `hot` is ignored in modules whose names start with
    one of `as_bytecode`. A `readable` module keeps the names that it could do without.
    """
    tree: ast.Module = Fold().visit(join(entry, fixed=fixed, keep=keep))
    functions = functions_of(tree)
    hot = _hot_names(functions, fixed, as_bytecode)
    check_compilable(functions, sorted(hot), viper=True)
    results = {name: annotations_of(node).get("return", "") for name, node in functions.items()}
    for function in scopes_of(tree):
        _SplitPairs(function).visit(function)
    inline_accessors(tree, keep)
    for node in functions.values():
        node.decorator_list = []
    harmless = harmless_functions(functions)
    formulas = {name: node for name, node in functions_of(tree).items() if name in hot}
    inline_among(formulas.values(), formulas, harmless)
    if keep:
        drop_unused(tree, functions.keys() - {*keep})
        merge_sole_callees(tree, hot, keep, bool(native_bits))
    for function in scopes_of(Fold().visit(tree)):
        if native_bits and function.name in hot and function in tree.body:
            make_viper(function, results, harmless, native_bits)
        else:
            share_temporaries(function)
            drop_annotations(function)
    if keep and not readable:
        shorten_names(tree, keep)
    return ast.unparse(tree) + "\n"
