"""A function of the portable subset, spelt as MicroPython's viper emitter needs it."""

import ast

from .inline import NUMBERS, Functions, as_int, load
from .join import WrapLoads, annotations_of
from .tighten import Tighten

VIPER_TYPES = {"int": "int", "Real": "int", "Ints": "ptr32", "Reals": "ptr32", "Bytes": "ptr8"}
# Viper's 32-bit loads fill a 64-bit register with zeros.
SIGN_EXTEND = "({} << 32) >> 32"


class _CastResults(ast.NodeTransformer):
    def __init__(self, functions: Functions) -> None:
        self.functions = functions

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node.value)  # a result that nobody uses needs no cast
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = self.functions.get(ast.unparse(node.func))
        return as_int(node) if callee and annotations_of(callee).get("return") in NUMBERS else node


def _type_parameters(function: ast.FunctionDef, types: dict[str, str | None]) -> None:
    """A buffer that is passed on stays an object, since bytecode could do nothing with a bare address."""
    nodes = list(ast.walk(function))
    passed = {ast.unparse(value) for node in nodes if isinstance(node, ast.Call) for value in node.args}
    passed_buffers = {name for name, kind in types.items() if kind in ("ptr8", "ptr32") and name in passed}
    indexed = set()
    for node in nodes:
        if isinstance(node, ast.Subscript) and (name := ast.unparse(node.value)) in passed_buffers:
            indexed.add(name)
            node.value = load(f"{name}_")
    function.body[:0] = [ast.parse(f"{name}_ = {types[name]}({name})").body[0] for name in sorted(indexed)]
    for arg in function.args.args:
        arg.annotation = load("object" if arg.arg in passed_buffers else types.get(arg.arg) or "object")
    function.returns = load("int") if types.get("return") == "int" else None


def make_viper(function: ast.FunctionDef, functions: Functions, bits: int) -> None:
    types = {name: VIPER_TYPES.get(kind) for name, kind in annotations_of(function).items()}
    _CastResults(functions).visit(function)
    Tighten().visit(function)
    if bits == 64:
        words = [name for name, kind in types.items() if kind == "ptr32"]
        WrapLoads(words, SIGN_EXTEND).visit(function)
    _type_parameters(function, types)
    function.decorator_list = [ast.parse("micropython.viper", mode="eval").body]
