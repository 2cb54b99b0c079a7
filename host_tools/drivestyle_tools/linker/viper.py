"""A function of the portable subset, spelt as MicroPython's viper emitter needs it."""

import ast

from .inline import inline_formulas, share_temporaries
from .records import point_at_records
from .syntax import NUMBERS, WrapLoads, annotations_of, as_int, buffers_of, functions_of, load, locals_of
from .tighten import Tighten

VIPER_TYPES = dict.fromkeys(NUMBERS, "int") | {"Ints": "ptr32", "Reals": "ptr32", "Bytes": "ptr8"}
BUILT_IN_RESULTS = dict.fromkeys(("abs", "len", "max", "min"), "int")
# Viper would look these up by name, and call them with objects.
BUILT_IN_FORMULAS = """
@inline
def min(a, b): return a if a < b else b
@inline
def max(a, b): return a if a > b else b
@inline
def abs(a): return -a if a < 0 else a
"""
# Viper's 32-bit loads fill a 64-bit register with zeros.
SIGN_EXTEND = "({} << 32) >> 32"


class _Integers(ast.NodeTransformer):
    """Make every number a machine integer. Viper will not mix those with its bools or with objects."""

    def __init__(self, results: dict[str, str]) -> None:
        self.results = results

    def visit_test(self, test: ast.expr) -> ast.expr:
        """Where only truth counts, nothing needs converting."""
        match test:
            case ast.BoolOp(op, values):
                return ast.BoolOp(op, [*map(self.visit_test, values)])
            case ast.UnaryOp(ast.Not(), operand):
                return ast.UnaryOp(ast.Not(), self.visit_test(operand))
        converted = self.generic_visit(test) if isinstance(test, ast.Compare) else self.visit(test)
        assert isinstance(converted, ast.expr)
        return converted

    def visit_If(self, node: ast.If | ast.While | ast.IfExp) -> ast.AST:
        test, node.test = node.test, ast.Constant(0)
        self.generic_visit(node)
        node.test = self.visit_test(test)
        return node

    visit_While = visit_IfExp = visit_If

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node.value)  # a result that nobody uses needs no cast
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return as_int(node) if self.results.get(ast.unparse(node.func)) in NUMBERS else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        return as_int(self.visit_test(node))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return ast.IfExp(self.visit_test(node.operand), ast.Constant(0), ast.Constant(1))
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant(int(node.value)) if isinstance(node.value, bool) else node


def _pointer(buffer: str) -> str:
    return f"_0p_{buffer}"


class _Pointers(ast.NodeTransformer):
    """Keep these buffers as objects, and index each through a pointer that is made once."""

    def __init__(self, buffers: dict[str, str]) -> None:
        self.buffers = buffers
        self.indexed: set[str] = set()

    def pointer_to(self, name: str) -> list[ast.stmt]:
        return ast.parse(f"{_pointer(name)} = {VIPER_TYPES[self.buffers[name]]}({name})").body

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if (name := ast.unparse(node.value)) in self.buffers:
            self.indexed.add(name)
            node.value = load(_pointer(name))
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if not node.value:
            return [ast.Pass()]
        name = ast.unparse(node.target)
        pointer = self.pointer_to(name) if name in self.buffers else []
        return [ast.Assign([node.target], node.value, lineno=0), *pointer]


def make_viper(function: ast.FunctionDef, results: dict[str, str], harmless: set[str], bits: int) -> None:
    """Rewrite `function` in place, given the result type of each function and those that write nothing."""
    types, buffers = annotations_of(function), buffers_of(function)
    inline_formulas(function, functions_of(ast.parse(BUILT_IN_FORMULAS)), harmless)
    share_temporaries(function)
    hidden = locals_of(function)
    results = {name: kind for name, kind in (BUILT_IN_RESULTS | results).items() if name not in hidden}
    Tighten().visit(_Integers(results).visit(function))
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
        {
            _pointer(name) if name in passed else name: VIPER_TYPES[kind]
            for name, kind in buffers.items()
            if name in types
        },
    )
    for arg in function.args.args:
        if arg.arg in pointers.indexed:
            function.body[:0] = pointers.pointer_to(arg.arg)
        kind = "object" if arg.arg in pointers.buffers else VIPER_TYPES.get(types[arg.arg], "object")
        arg.annotation = load(kind)
    function.args.defaults = []
    function.returns = load("int") if types.get("return") in NUMBERS else None
    function.decorator_list = [ast.parse("micropython.viper", mode="eval").body]
