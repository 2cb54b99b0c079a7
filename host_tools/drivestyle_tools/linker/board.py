"""The MicroPython build: functions marked `hot` become viper, the rest stay compact bytecode."""

import ast
from collections.abc import Collection
from copy import deepcopy

from .join import WrapLoads, annotations_of, join

VIPER_TYPES = {"int": "int", "Real": "int", "Ints": "ptr32", "Reals": "ptr32", "Bytes": "ptr8"}
# Viper's 32-bit loads fill a 64-bit register with zeros.
SIGN_EXTEND = "({} << 32) >> 32"


def _is_hot(function: ast.FunctionDef) -> bool:
    return any(ast.unparse(mark) == "hot" for mark in function.decorator_list)


def _formula_of(function: ast.FunctionDef) -> ast.expr | None:
    statements = [node for node in function.body if not isinstance(node, ast.Pass)]
    return statements[0].value if isinstance(statements[0], ast.Return) else None


class _Substitute(ast.NodeTransformer):
    """Put arguments in place of parameters; one that takes work is kept in a local at its first use."""

    def __init__(self, arguments: dict[str, ast.expr], suffix: str) -> None:
        self.arguments = arguments
        self.suffix = suffix

    def visit_Name(self, node: ast.Name) -> ast.expr:
        argument = self.arguments.get(node.id, node)
        if isinstance(argument, ast.Name | ast.Constant):
            return deepcopy(argument)
        self.arguments[node.id] = local = ast.Name(f"_{node.id}{self.suffix}", ast.Load())
        return ast.NamedExpr(ast.Name(local.id, ast.Store()), argument)


class _Calls(ast.NodeTransformer):
    """Inline one-expression hot functions, whose call would cost more than they do, and cast other results."""

    def __init__(self, functions: dict[str, ast.FunctionDef]) -> None:
        self.functions = functions
        self.depth = 0

    def visit_Call(self, node: ast.Call) -> ast.AST:
        callee = self.functions.get(ast.unparse(node.func))
        self.depth += 1
        self.generic_visit(node)
        result: ast.AST = node
        if callee and _is_hot(callee) and (formula := _formula_of(callee)):
            arguments = {arg.arg: value for arg, value in zip(callee.args.args, node.args, strict=True)}
            result = _Substitute(arguments, str(self.depth)).visit(self.visit(deepcopy(formula)))
        elif callee and annotations_of(callee).get("return") in ("int", "Real"):
            result = ast.Call(ast.Name("int", ast.Load()), [node], [])
        self.depth -= 1
        return result


class _SpellOutUpdates(ast.NodeTransformer):
    """`a[i] += b` as `a[i] = a[i] + b`, so that its load can be wrapped."""

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        load = ast.parse(ast.unparse(node.target), mode="eval").body
        return ast.Assign([node.target], ast.BinOp(load, node.op, node.value), lineno=0)


def _as_viper(function: ast.FunctionDef, functions: dict[str, ast.FunctionDef], bits: int) -> ast.FunctionDef:
    types = {name: VIPER_TYPES.get(kind) for name, kind in annotations_of(function).items()}
    viper: ast.FunctionDef = _Calls(functions).visit(deepcopy(function))
    if bits == 64:
        words = [name for name, kind in types.items() if kind == "ptr32"]
        viper = WrapLoads(words, SIGN_EXTEND).visit(_SpellOutUpdates().visit(viper))
    for arg in viper.args.args:
        arg.annotation = ast.Name(types.get(arg.arg) or "object", ast.Load())
    viper.returns = ast.Name("int", ast.Load()) if types.get("return") == "int" else None
    viper.decorator_list = [ast.parse("micropython.viper", mode="eval").body]
    return viper


def board_source(entry: str, *, fixed: bool = True, native_bits: int = 32, keep: Collection[str] = ()) -> str:
    """One MicroPython module. `native_bits` is the target's word size, or 0 where it has no native code."""
    tree = join(entry, fixed=fixed, keep=keep)
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    for index, node in enumerate(tree.body):
        if isinstance(node, ast.FunctionDef) and _is_hot(node):
            has_floats = not fixed and {"Real", "Reals"} & set(annotations_of(node).values())
            if native_bits and not has_floats:
                tree.body[index] = _as_viper(node, functions, native_bits)
            else:
                tree.body[index] = plain = deepcopy(node)
                plain.decorator_list = []
    return ast.unparse(tree) + "\n"
