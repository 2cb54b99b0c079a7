"""Put functions in the place of their calls.

On a board a call costs hundreds of instructions, and a function a hundred bytes of heap beside its code.
"""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from typing import Any

from .join import annotations_of, names_in

Functions = dict[str, ast.FunctionDef]
NUMBERS = ("int", "Real")
BUFFERS = ("Ints", "Reals", "Bytes")


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def as_int(value: ast.expr) -> ast.expr:
    return ast.Call(load("int"), [value], [])


def buffers_of(function: ast.AST) -> dict[str, str]:
    """The parameters and locals that are annotated as buffers, with their types."""
    annotated = {
        node.arg if isinstance(node, ast.arg) else ast.unparse(node.target): ast.unparse(node.annotation)
        for node in ast.walk(function)
        if isinstance(node, ast.arg | ast.AnnAssign) and node.annotation
    }
    return {name: kind for name, kind in annotated.items() if kind in BUFFERS}


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def _has(node: ast.AST, kinds: Any) -> bool:
    return any(isinstance(child, kinds) for child in ast.walk(node))


def _locals_of(node: ast.AST) -> set[str]:
    nodes = list(ast.walk(node))
    stored = {child.id for child in nodes if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store)}
    return stored | {child.arg for child in nodes if isinstance(child, ast.arg)}


def _takes_work(argument: ast.expr) -> bool:
    return not isinstance(argument, ast.Name | ast.Constant)


def _takes_only_numbers(function: ast.FunctionDef) -> bool:
    """Then it leaves every buffer alone."""
    return {*annotations_of(function).values()} <= {*NUMBERS}


def _statements(function: ast.FunctionDef) -> list[ast.stmt]:
    return [deepcopy(node) for node in function.body if not isinstance(node, ast.Pass)]


def _arguments(function: ast.FunctionDef, call: ast.Call) -> dict[str, ast.expr]:
    return {arg.arg: value for arg, value in zip(function.args.args, call.args, strict=True)}


class _Substitute(ast.NodeTransformer):
    """Put arguments in place of parameters; one that `locals_for` names is kept there at its first use."""

    def __init__(self, arguments: dict[str, ast.expr], locals_for: dict[str, str]) -> None:
        self.arguments = arguments
        self.locals_for = locals_for

    def visit_Name(self, node: ast.Name) -> ast.expr:
        argument = self.arguments.get(node.id, node)
        if local := self.locals_for.pop(node.id, None):
            self.arguments[node.id] = load(local)
            return ast.NamedExpr(ast.Name(local, ast.Store()), argument)
        return deepcopy(argument)


class InlineFormulas(ast.NodeTransformer):
    """Inline those of `functions` that are one expression, wherever the order of evaluation cannot matter."""

    def __init__(self, functions: Functions) -> None:
        self.functions = functions
        self.locals_taken = 0

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self.locals_taken = 0  # none outlives its statement
        return super().visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = self.functions.get(ast.unparse(node.func))
        if not callee or not (body := _statements(callee)) or not isinstance(body[0], ast.Return):
            return node
        formula = self.visit(body[0].value or ast.Constant(None))
        arguments = _arguments(callee, node)
        worked = [name for name, value in arguments.items() if _takes_work(value)]
        uses = Counter(child.id for child in ast.walk(formula) if isinstance(child, ast.Name))
        kept = [name for name in worked if uses[name] > 1]
        might_skip_first_use = kept and _has(formula, ast.IfExp | ast.BoolOp)
        parts = node.args if _takes_only_numbers(callee) else [formula, *node.args]
        if might_skip_first_use or (worked and any(map(self._may_write, parts))):
            return node
        locals_for = {name: f"_{number}" for number, name in enumerate(kept, self.locals_taken)}
        self.locals_taken += len(kept)
        inlined: ast.AST = _Substitute(arguments, locals_for).visit(formula)
        return inlined

    def _may_write(self, node: ast.AST) -> bool:
        called = (ast.unparse(call.func) for call in ast.walk(node) if isinstance(call, ast.Call))
        return not all(
            name in self.functions and _takes_only_numbers(self.functions[name]) for name in called
        )


def inline_accessors(tree: ast.Module, keep: Collection[str]) -> ast.Module:
    """Inline the functions marked `inline`. One that cannot go everywhere stays, as a hot function."""
    marked = {
        node.name: node
        for node in tree.body
        if isinstance(node, ast.FunctionDef) and "inline" in map(ast.unparse, node.decorator_list)
    }
    InlineFormulas(deepcopy(marked)).visit(tree)
    gone = marked.keys() - {*keep, *names_in(tree)}
    tree.body = [node for node in tree.body if getattr(node, "name", None) not in gone]
    for node in marked.values():
        node.decorator_list = [load("hot")]
    return tree


class _Returns(ast.NodeTransformer):
    """`return value` as `result = value; break`. A flag carries the break out of the function's own loops."""

    def __init__(self, store: Callable[[str, ast.expr], ast.stmt], flag: str) -> None:
        self.store = store
        self.flag = flag
        self.depth = 0

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        result = [self.store("return", node.value)] if node.value else []
        return [*result, *[_assign(self.flag, ast.Constant(1))] * bool(self.depth), ast.Break()]

    def visit_For(self, node: ast.For | ast.While) -> ast.AST | list[ast.stmt]:
        if not _has(node, ast.Return):
            return node
        self.depth += 1
        self.generic_visit(node)
        self.depth -= 1
        return [_assign(self.flag, ast.Constant(0)), node, ast.If(load(self.flag), [ast.Break()], [])]

    visit_While = visit_For


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for child in ast.walk(node):
        for field in ("body", "orelse"):
            if isinstance(block := getattr(child, field, None), list):
                yield block


def _first_evaluated(statement: ast.stmt) -> ast.expr | None:
    if isinstance(statement, ast.Expr | ast.Assign | ast.Return):
        return statement.value
    return statement.test if isinstance(statement, ast.If) else None


def _expansion(
    callee: ast.FunctionDef, call: ast.Call, statement: ast.stmt, caller: ast.AST, native: bool
) -> list[ast.stmt]:
    """`statement`, which begins with `call`, with the callee's body before it."""
    buffers = buffers_of(caller)
    types = annotations_of(callee)
    body = ast.Module(_statements(callee), [])
    names = [node for node in ast.walk(body) if isinstance(node, ast.Name)]
    assigned = _locals_of(body)
    arguments = _arguments(callee, call)
    # A buffer that the caller holds as a mere object gets a local, whose annotation viper's build reads.
    untyped = [
        name
        for name in arguments
        if native and types[name] in BUFFERS and ast.unparse(arguments[name]) not in buffers
    ]
    copied = [
        name for name, value in arguments.items() if name in (*assigned, *untyped) or _takes_work(value)
    ]

    def store(name: str, value: ast.expr) -> ast.stmt:
        if name in untyped:
            return ast.AnnAssign(
                ast.Name(f"{callee.name}_{name}", ast.Store()), load(types[name]), value, simple=1
            )
        cast = native and types.get(name) in NUMBERS  # as the call would have
        return _assign(f"{callee.name}_{name}", as_int(value) if cast else value)

    for node in names:
        if node.id in assigned or node.id in copied:
            node.id = f"{callee.name}_{node.id}"
    _Substitute({name: value for name, value in arguments.items() if name not in copied}, {}).visit(body)
    steps = _Returns(store, f"{callee.name}_returned").visit(body).body
    if steps and isinstance(steps[-1], ast.Break):
        steps.pop()
    if sum(isinstance(node, ast.Return) for node in ast.walk(callee)) > isinstance(
        callee.body[-1], ast.Return
    ):
        steps = [ast.While(ast.Constant(True), [*steps, ast.Break()], [])]
    steps = [*(store(name, arguments[name]) for name in copied), *steps]
    if isinstance(statement, ast.Expr):
        return steps or [ast.Pass()]
    setattr(statement, "test" if isinstance(statement, ast.If) else "value", load(f"{callee.name}_return"))
    return [*steps, statement]


def inline_body(caller: ast.AST, callee: ast.FunctionDef, native: bool) -> bool:
    """Inline one call that begins a statement. False if there is none, or the callee does not lend itself."""
    unusual = ast.Lambda | ast.Try | ast.With | ast.comprehension | ast.ImportFrom
    shadowed = (names_in(callee) - _locals_of(callee)) & _locals_of(caller)
    if shadowed or _has(callee, unusual):
        return False
    for block in _blocks(caller):
        for index, statement in enumerate(block):
            call = _first_evaluated(statement)
            if isinstance(call, ast.Call) and ast.unparse(call.func) == callee.name:
                block[index : index + 1] = _expansion(callee, call, statement, caller, native)
                return True
    return False
