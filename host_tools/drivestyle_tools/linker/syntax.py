"""Questions that the passes ask of a syntax tree, and the nodes that they add to one.

Names that start with an underscore and a digit are the linker's own, so they never meet the source's.
"""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from types import UnionType

Functions = dict[str, ast.FunctionDef]
NUMBERS = ("int", "bool", "Real")
BUFFERS = ("Ints", "Reals", "Bytes")
PURE_BUILTINS = ("abs", "bool", "float", "int", "len", "max", "min", "ord", "range", "round")
OWN_NAME = re.compile(r"_(\d+)")


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def as_int(value: ast.expr) -> ast.expr:
    return ast.Call(load("int"), [value], [])


def literal(value: float | str) -> ast.expr:
    """A negative number is an operation, which gets its brackets when the tree is written out."""
    if not isinstance(value, str) and value < 0:
        return ast.UnaryOp(ast.USub(), ast.Constant(-value))
    return ast.Constant(value)


def integer_of(node: ast.AST) -> int | None:
    """The value of an integer literal; None for anything else."""
    match node:
        case ast.Constant(int(value)):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return -value
    return None


def has(node: ast.AST, kinds: type | UnionType) -> bool:
    return any(isinstance(child, kinds) for child in ast.walk(node))


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def functions_of(tree: ast.Module) -> Functions:
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


def scopes_of(node: ast.AST) -> Iterator[ast.FunctionDef]:
    """The functions and methods in a module, a class or a statement."""
    if isinstance(node, ast.FunctionDef):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from scopes_of(child)


def locals_of(node: ast.AST) -> set[str]:
    """Every name that is bound anywhere inside a function."""
    found = set()
    for child in ast.walk(node):
        match child:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
                found.add(name)
            case ast.alias(name, other_name):
                found.add(other_name or name.partition(".")[0])
    return found


def names_bound_by(node: ast.stmt) -> set[str]:
    """The names that a statement of a module defines."""
    return {node.name} if isinstance(node, ast.FunctionDef | ast.ClassDef) else locals_of(node)


def global_uses(node: ast.AST) -> Iterator[ast.Name]:
    """Each use of a name that no function around it binds."""
    if isinstance(node, ast.FunctionDef):
        own = locals_of(node)
        yield from (each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id not in own)
    elif isinstance(node, ast.Name):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from global_uses(child)


def globals_in(node: ast.AST) -> set[str]:
    return {use.id for use in global_uses(node)}


def first_free_number(node: ast.AST) -> int:
    """From this number on, none of the linker's own names is taken in `node`."""
    return 1 + max((int(own[1]) for name in names_in(node) if (own := OWN_NAME.match(name))), default=-1)


def is_marked(function: ast.FunctionDef, marker: str) -> bool:
    return marker in map(ast.unparse, function.decorator_list)


def annotations_of(function: ast.FunctionDef) -> dict[str, str]:
    """The annotated type of each parameter, and of `return`, by name."""
    annotated = {arg.arg: arg.annotation for arg in function.args.args} | {"return": function.returns}
    return {name: ast.unparse(kind).strip("'") for name, kind in annotated.items() if kind}


def drop_annotations(function: ast.FunctionDef) -> None:
    """CPython would evaluate those of the signature, whose types are not linked."""
    function.returns = None
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None


def buffers_of(function: ast.AST) -> dict[str, str]:
    """The parameters and locals that are annotated as buffers, with their types."""
    annotated = {
        node.arg if isinstance(node, ast.arg) else ast.unparse(node.target): ast.unparse(node.annotation)
        for node in ast.walk(function)
        if isinstance(node, ast.arg | ast.AnnAssign) and node.annotation
    }
    return {name: kind for name, kind in annotated.items() if kind in BUFFERS}


def arguments_of(call: ast.Call, function: ast.FunctionDef) -> dict[str, ast.expr]:
    return {arg.arg: value for arg, value in zip(function.args.args, call.args, strict=True)}


def may_write(node: ast.AST, harmless: Collection[str]) -> bool:
    """Whether running `node` could change anything but locals. Calls of the `harmless` functions cannot."""
    for child in ast.walk(node):
        match child:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                return True
            case ast.Call(called) if ast.unparse(called) not in harmless:
                return True
    return False


def sets_a_local(node: ast.expr) -> bool:
    """Whether the source has a `:=` in this expression."""
    return not all(map(OWN_NAME.match, locals_of(node)))


def order_matters(parts: Collection[ast.expr], harmless: Collection[str]) -> bool:
    """Whether one of these expressions could change what another reads. Their names may be locals."""
    reading = [part for part in parts if has(part, ast.Subscript | ast.Attribute | ast.Call)]
    writes = len(reading) > 1 and any(may_write(part, harmless) for part in reading)
    return writes or any(map(sets_a_local, parts))


def harmless_functions(functions: Functions) -> set[str]:
    """The names of the functions, built in or not, that write nothing."""
    harmless = {*PURE_BUILTINS, "math.exp", "math.floor", "math.log"} - functions.keys()
    while found := {
        name
        for name, node in functions.items()
        if name not in harmless and not may_write(node, harmless - locals_of(node))
    }:
        harmless |= found
    return harmless


def is_builtin(name: str) -> bool:
    return hasattr(builtins, name)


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
