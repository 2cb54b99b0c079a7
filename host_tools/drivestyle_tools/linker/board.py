"""The MicroPython build: functions marked `hot` become viper, the rest stay compact bytecode."""

import ast
from collections import Counter
from collections.abc import Collection
from copy import deepcopy
from typing import Any

from .join import WrapLoads, annotations_of, join

VIPER_TYPES = {"int": "int", "Real": "int", "Ints": "ptr32", "Reals": "ptr32", "Bytes": "ptr8"}
# Viper's 32-bit loads fill a 64-bit register with zeros.
SIGN_EXTEND = "({} << 32) >> 32"


def _is_hot(function: ast.FunctionDef) -> bool:
    return any(ast.unparse(mark) == "hot" for mark in function.decorator_list)


def _formula_of(function: ast.FunctionDef) -> ast.expr | None:
    statements = [node for node in function.body if not isinstance(node, ast.Pass)]
    return statements[0].value if statements and isinstance(statements[0], ast.Return) else None


def _takes_work(argument: ast.expr) -> bool:
    return not isinstance(argument, ast.Name | ast.Constant)


class _Substitute(ast.NodeTransformer):
    """Put arguments in place of parameters; one that `locals_for` names is kept there at its first use."""

    def __init__(self, arguments: dict[str, ast.expr], locals_for: dict[str, str]) -> None:
        self.arguments = arguments
        self.locals_for = locals_for

    def visit_Name(self, node: ast.Name) -> ast.expr:
        argument = self.arguments.get(node.id, node)
        if local := self.locals_for.pop(node.id, None):
            self.arguments[node.id] = ast.Name(local, ast.Load())
            return ast.NamedExpr(ast.Name(local, ast.Store()), argument)
        return deepcopy(argument)


class _Calls(ast.NodeTransformer):
    """Inline one-expression hot functions, whose call costs more than they do. Cast other results."""

    def __init__(self, functions: dict[str, ast.FunctionDef]) -> None:
        self.functions = functions
        self.locals_taken = 0

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self.locals_taken = 0  # none outlives its statement
        return super().visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = self.functions.get(ast.unparse(node.func))
        if callee is None:
            return node
        types = annotations_of(callee)
        if not _is_hot(callee) and {"ptr8", "ptr32"} & {VIPER_TYPES.get(kind) for kind in types.values()}:
            raise SyntaxError(
                f"{callee.name} must be hot: a hot function passes it buffers, as bare addresses"
            )
        if _is_hot(callee) and (inlined := self._inlined(callee, node)):
            return inlined
        returns_number = types.get("return") in ("int", "Real")
        return ast.Call(ast.Name("int", ast.Load()), [node], []) if returns_number else node

    def _inlined(self, callee: ast.FunctionDef, call: ast.Call) -> ast.AST | None:
        if not (formula := _formula_of(callee)):
            return None
        formula = self.visit(deepcopy(formula))
        arguments = {arg.arg: value for arg, value in zip(callee.args.args, call.args, strict=True)}
        uses = Counter(node.id for node in ast.walk(formula) if isinstance(node, ast.Name))
        kept = [name for name, value in arguments.items() if _takes_work(value) and uses[name] > 1]
        if kept and any(isinstance(node, ast.IfExp | ast.BoolOp) for node in ast.walk(formula)):
            return None  # the first use might be skipped
        locals_for = {name: f"_{number}" for number, name in enumerate(kept, self.locals_taken)}
        self.locals_taken += len(kept)
        inlined: ast.AST = _Substitute(arguments, locals_for).visit(formula)
        return inlined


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
