"""Put formulas, which are functions of one expression, in the place of their calls.

On a board a call costs hundreds of instructions, and a function a hundred bytes of heap beside its code.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from copy import deepcopy
from itertools import count

from .fold import Fold, simplified
from .syntax import (
    OWN_NAME,
    Functions,
    annotations_of,
    arguments_of,
    first_free_number,
    functions_of,
    globals_in,
    harmless_functions,
    has,
    integer_of,
    is_marked,
    load,
    locals_of,
    may_write,
    names_in,
    order_matters,
    scopes_of,
    sets_a_local,
)


def takes_work(argument: ast.expr) -> bool:
    return not isinstance(argument, ast.Name | ast.Constant) and integer_of(argument) is None


class Substitute(ast.NodeTransformer):
    """Put arguments in place of parameters. One that `held_in` names is stored there at its first use."""

    def __init__(self, arguments: dict[str, ast.expr], held_in: dict[str, str]) -> None:
        self.arguments = arguments
        self.held_in = held_in

    def visit_Name(self, node: ast.Name) -> ast.expr:
        argument = self.arguments.get(node.id, node)
        if temporary := self.held_in.pop(node.id, None):
            self.arguments[node.id] = load(temporary)
            return ast.NamedExpr(ast.Name(temporary, ast.Store()), argument)
        return deepcopy(argument)


def _uses(node: ast.AST, is_certain: bool = True) -> Iterator[tuple[str, bool]]:
    """Each use of a name in an expression, in order, and whether it is certain to be reached."""
    if isinstance(node, ast.Name):
        yield node.id, is_certain
    parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr | ast.keyword)]
    always = {ast.IfExp: 1, ast.BoolOp: 1, ast.Compare: 2}.get(type(node), len(parts))
    for index, part in enumerate(parts):
        yield from _uses(part, is_certain and index < always)


def _formula_of(function: ast.FunctionDef) -> ast.expr | None:
    match function.body:
        case [ast.Return(ast.expr() as value)] if not has(value, ast.Lambda | ast.comprehension | ast.Yield):
            return value
    return None


class _Inliner(ast.NodeTransformer):
    def __init__(self, caller: ast.FunctionDef, callees: Functions, harmless: set[str]) -> None:
        self.locals = locals_of(caller)
        self.callees = {name: node for name, node in callees.items() if name not in self.locals}
        self.harmless = harmless - self.locals
        self.temporaries = (f"_{number}" for number in count(first_free_number(caller)))

    def leave(self, node: ast.AST) -> ast.AST:
        return node

    # These have scopes of their own, where a temporary cannot always be set.
    visit_Lambda = visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = leave

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = self.callees.get(ast.unparse(node.func))
        if not callee or not (formula := _formula_of(callee)) or not is_plain_call(node, callee):
            return node
        if globals_in(callee) & names_in(formula) & self.locals:  # the caller hides a name that it needs
            return node
        arguments = {name: Fold().visit(value) for name, value in arguments_of(node, callee).items()}
        if order_matters([formula, *arguments.values()], self.harmless):
            return node
        uses = list(_uses(formula))
        times, first_is_certain = Counter(name for name, _ in uses), dict(reversed(uses))
        held_in = {}
        for name in (name for name, value in arguments.items() if takes_work(value)):
            if not first_is_certain.get(name) and may_write(arguments[name], self.harmless):
                return node
            if times[name] > 1 and has(formula, ast.IfExp | ast.BoolOp) and not is_marked(callee, "inline"):
                return node  # the call is shorter
            if times[name] > 1 and first_is_certain[name]:
                held_in[name] = next(self.temporaries)
        formula = deepcopy(formula)
        renamed: dict[str, str] = defaultdict(self.temporaries.__next__)
        for each in ast.walk(formula):  # its own temporaries must not meet those of the caller
            if isinstance(each, ast.Name) and OWN_NAME.match(each.id):
                each.id = renamed[each.id]
        inlined: ast.expr = Fold().visit(Substitute(arguments, held_in).visit(formula))
        is_accessor = is_marked(callee, "inline") and annotations_of(callee).get("return") == "int"
        return simplified(inlined) if is_accessor else inlined


def is_plain_call(call: ast.Call, callee: ast.FunctionDef) -> bool:
    """Whether each parameter gets one argument, by position."""
    given = callee.args
    special = given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs or call.keywords
    return (
        not special
        and len(call.args) == len(given.args)
        and not (has(call, ast.Starred) or sets_a_local(call))
    )


def inline_formulas(caller: ast.FunctionDef, callees: Functions, harmless: set[str]) -> None:
    """Inline the calls of those `callees` that are formulas, wherever that cannot change the result."""
    inliner = _Inliner(caller, callees, harmless)
    caller.body = [inliner.visit(statement) for statement in caller.body]


def inline_among(callers: Collection[ast.FunctionDef], callees: Functions, harmless: set[str]) -> None:
    """`inline_formulas` for each caller, after the same for the callees that it uses."""
    done = set()

    def work_on(caller: ast.FunctionDef) -> None:
        if caller not in done:
            done.add(caller)
            if used := {name: callees[name] for name in sorted(names_in(caller) & callees.keys())}:
                for callee in used.values():
                    work_on(callee)
                inline_formulas(caller, used, harmless)

    for caller in callers:
        work_on(caller)


def drop_unused(tree: ast.Module, candidates: Collection[str]) -> None:
    """Remove those of these functions that nothing uses."""
    while unused := {*candidates} & functions_of(tree).keys() - globals_in(tree):
        tree.body = [node for node in tree.body if getattr(node, "name", None) not in unused]


def inline_accessors(tree: ast.Module, keep: Collection[str]) -> None:
    """Inline the functions marked `inline`. One that cannot go everywhere stays, as a hot function."""
    functions = functions_of(tree)
    marked = {name: node for name, node in functions.items() if is_marked(node, "inline")}
    inline_among(list(scopes_of(tree)), marked, harmless_functions(functions))
    drop_unused(tree, marked.keys() - {*keep})
    for node in marked.values():
        node.decorator_list = [load("hot")]


def share_temporaries(function: ast.FunctionDef) -> None:
    """Number the temporaries of each statement from 0. None outlives its statement, and each takes stack."""
    for statement in ast.walk(function):
        if isinstance(statement, ast.stmt):
            numbers: dict[str, int] = {}
            for part in ast.iter_child_nodes(statement):
                for node in ast.walk(part) if isinstance(part, ast.expr) else ():
                    if isinstance(node, ast.Name) and OWN_NAME.fullmatch(node.id):
                        node.id = f"_{numbers.setdefault(node.id, len(numbers))}"
