"""Move a function that is called from one place into its caller."""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from .inline import Substitute, inline_formulas, is_plain_call, takes_work
from .syntax import (
    BUFFERS,
    NUMBERS,
    OWN_NAME,
    annotations_of,
    arguments_of,
    as_int,
    assign,
    buffers_of,
    first_free_number,
    functions_of,
    global_uses,
    globals_in,
    harmless_functions,
    has,
    load,
    locals_of,
    scopes_of,
)

UNMOVABLE = (
    ast.Lambda | ast.Try | ast.With | ast.comprehension | ast.alias | ast.Yield | ast.YieldFrom | ast.Delete
)


class _Returns(ast.NodeTransformer):
    """`return value` as `result = value; break`. A flag carries the break out of the function's own loops."""

    def __init__(self, store: Callable[[str, ast.expr], ast.stmt], flag: str) -> None:
        self.store = store
        self.flag = flag
        self.depth = 0

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        result = [self.store("return", node.value)] if node.value else []
        return [*result, *[assign(self.flag, ast.Constant(1))] * bool(self.depth), ast.Break()]

    def visit_For(self, node: ast.For | ast.While) -> ast.AST | list[ast.stmt]:
        if not has(node, ast.Return):
            return node
        self.depth += 1
        self.generic_visit(node)
        self.depth -= 1
        return [assign(self.flag, ast.Constant(0)), node, ast.If(load(self.flag), [ast.Break()], [])]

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


def _always_gives_a_value(block: list[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_gives_a_value(last.body) and _always_gives_a_value(last.orelse)
    returns = (node for statement in block for node in ast.walk(statement) if isinstance(node, ast.Return))
    return isinstance(last, ast.Return) and all(node.value for node in returns)


def _expansion(
    callee: ast.FunctionDef, call: ast.Call, statement: ast.stmt, caller: ast.AST, native: bool
) -> list[ast.stmt]:
    """`statement`, which begins with `call`, with the callee's body before it."""
    prefix = f"_{first_free_number(caller)}_"
    buffers = buffers_of(caller)
    types = annotations_of(callee)
    body = ast.Module(callee.body, [])
    assigned = locals_of(body)
    arguments = arguments_of(call, callee)
    # A buffer that the caller holds as a mere object gets a local, whose annotation viper's build reads.
    untyped = [
        name
        for name in arguments
        if native and types[name] in BUFFERS and ast.unparse(arguments[name]) not in buffers
    ]
    copied = [name for name, value in arguments.items() if name in (*assigned, *untyped) or takes_work(value)]

    def store(name: str, value: ast.expr) -> ast.stmt:
        if name in untyped:
            return ast.AnnAssign(ast.Name(prefix + name, ast.Store()), load(types[name]), value, simple=1)
        cast = native and types.get(name) in NUMBERS  # as the call would have
        return assign(prefix + name, as_int(value) if cast else value)

    has_early_return = sum(isinstance(node, ast.Return) for node in ast.walk(body)) > isinstance(
        body.body[-1], ast.Return
    )
    for node in ast.walk(body):
        if isinstance(node, ast.Name) and node.id in (*assigned, *copied) and not OWN_NAME.fullmatch(node.id):
            node.id = prefix + node.id
    Substitute({name: value for name, value in arguments.items() if name not in copied}, {}).visit(body)
    steps: list[ast.stmt] = _Returns(store, prefix + "break").visit(body).body
    if isinstance(steps[-1], ast.Break):
        steps.pop()
    if has_early_return:
        steps = [ast.While(ast.Constant(True), [*steps, ast.Break()], [])]
    steps = [*(store(name, arguments[name]) for name in copied), *steps]
    if isinstance(statement, ast.Expr):
        return steps or [ast.Pass()]
    setattr(statement, "test" if isinstance(statement, ast.If) else "value", load(prefix + "return"))
    return [*steps, statement]


def _move_body(caller: ast.FunctionDef, callee: ast.FunctionDef, native: bool) -> None:
    """Inline the call if it begins a statement, and the callee lends itself."""
    if globals_in(callee) & locals_of(caller) or has(callee, UNMOVABLE):
        return
    for block in _blocks(caller):
        for index, statement in enumerate(block):
            call = _first_evaluated(statement)
            if isinstance(call, ast.Call) and ast.unparse(call.func) == callee.name:
                has_result = isinstance(statement, ast.Expr) or _always_gives_a_value(callee.body)
                if has_result and is_plain_call(call, callee):
                    block[index : index + 1] = _expansion(callee, call, statement, caller, native)
                return


def merge_sole_callees(tree: ast.Module, hot: Collection[str], keep: Collection[str], native: bool) -> None:
    """Merge where both functions are hot or neither is. `native` says that hot ones become viper."""
    functions = functions_of(tree)
    harmless = harmless_functions(functions)
    uses = Counter(use.id for use in global_uses(tree))
    users = {name: scope for scope in scopes_of(tree) for name in globals_in(scope)}
    for name, callee in functions.items():
        caller = users.get(name, callee)
        is_hot = caller.name in hot and caller in functions.values()
        if name in keep or uses[name] != 1 or caller is callee or is_hot != (name in hot):
            continue
        if sum(use.id == name for use in global_uses(caller)) != 1:
            continue  # an inlined formula has repeated or dropped the call, as one of its arguments
        needed = globals_in(callee)
        inline_formulas(caller, {name: callee}, harmless)
        if name in globals_in(caller):
            _move_body(caller, callee, native and is_hot)
        if name not in globals_in(caller):
            tree.body.remove(callee)
            users |= dict.fromkeys(needed, caller)
