"""A function of the portable subset, spelt as MicroPython's viper emitter needs it."""

import ast

from .inline import NUMBERS, Functions, as_int, buffers_of, load
from .join import WrapLoads, annotations_of
from .records import point_at_records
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


class _Pointers(ast.NodeTransformer):
    """Keep these buffers as objects, and index each through a pointer that is made once."""

    def __init__(self, buffers: dict[str, str]) -> None:
        self.buffers = buffers
        self.indexed: set[str] = set()

    def pointer_to(self, name: str) -> list[ast.stmt]:
        return ast.parse(f"{name}_ = {VIPER_TYPES[self.buffers[name]]}({name})").body

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if (name := ast.unparse(node.value)) in self.buffers:
            self.indexed.add(name)
            node.value = load(f"{name}_")
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        assert node.value
        return [ast.Assign([node.target], node.value, lineno=0), *self.pointer_to(ast.unparse(node.target))]


def make_viper(function: ast.FunctionDef, functions: Functions, bits: int) -> None:
    types, buffers = annotations_of(function), buffers_of(function)
    Tighten().visit(_CastResults(functions).visit(function))
    if bits == 64:
        WrapLoads([name for name, kind in buffers.items() if kind != "Bytes"], SIGN_EXTEND).visit(function)
    # A pointer that is passed on becomes a bare address, with which bytecode could do nothing.
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    passed = {ast.unparse(value) for call in calls for value in call.args}
    pointers = _Pointers(
        {name: kind for name, kind in buffers.items() if name in passed or name not in types}
    )
    pointers.visit(function)
    point_at_records(
        function,
        {name + "_" * (name in passed): VIPER_TYPES[kind] for name, kind in buffers.items() if name in types},
    )
    for arg in function.args.args:
        if arg.arg in pointers.indexed:
            function.body[:0] = pointers.pointer_to(arg.arg)
        kind = "object" if arg.arg in pointers.buffers else VIPER_TYPES.get(types[arg.arg], "object")
        arg.annotation = load(kind)
    function.returns = load("int") if types.get("return") in NUMBERS else None
    function.decorator_list = [ast.parse("micropython.viper", mode="eval").body]
