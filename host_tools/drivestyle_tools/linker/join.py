"""Join a module and what it imports from our packages into one syntax tree.

Neither viper nor a board's heap can afford a global look-up for every named field, so upper-case
numbers and strings become literals. What nothing reaches is left out. Calls get their arguments by position.
"""

import ast
from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import Any

from .sources import closure, imported, path_of, source_of
from .subset import check_linkable, refusal
from .syntax import (
    PURE_BUILTINS,
    assign,
    functions_of,
    global_uses,
    globals_in,
    harmless_functions,
    is_builtin,
    literal,
    names_bound_by,
    names_in,
    order_matters,
    scopes_of,
)

Constants = dict[str, Any]


class _Literals(ast.NodeTransformer):
    """Put the values of constants in the place of their names, and drop docstrings."""

    def __init__(self, constants: Constants, statement: ast.stmt) -> None:
        self.values = {use: constants[use.id] for use in global_uses(statement) if use.id in constants}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node not in self.values:
            return node
        if not isinstance(node.ctx, ast.Load):
            raise refusal(node, f"the constant {node.id} is set a second time")
        return literal(self.values[node])

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        node.body = [each for each in node.body if not _does_nothing(each)] or [ast.Pass()]
        return self.generic_visit(node)

    visit_ClassDef = visit_FunctionDef


def _does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _constants_set_by(node: ast.stmt, known: Constants) -> Constants:
    if not isinstance(node, ast.Assign):
        return {}
    targets = set().union(*map(names_in, node.targets))
    if not all(map(str.isupper, targets)) or names_in(node.value) - {*known, *PURE_BUILTINS}:
        return {}
    scope = dict(known)
    exec(ast.unparse(node), scope)
    values = {name: scope[name] for name in targets}
    if again := sorted(name for name in targets & known.keys() if known[name] != values[name]):
        raise refusal(node, f"the constant {again[0]} is set a second time")
    return values if all(isinstance(value, int | float | str) for value in values.values()) else {}


def _is_only_a_marker(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name in ("hot", "inline")
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0]) in ("Real", "Reals")
    return _does_nothing(node) or (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")


def _origin(node: ast.AST, module: str, fixed: bool) -> str | None:
    """The module of ours that `node` imports from, if it does."""
    if isinstance(node, ast.ImportFrom):
        return imported("." * node.level + (node.module or ""), module, fixed)
    names = node.names if isinstance(node, ast.Import) else []
    return next((each.name for each in names if imported(each.name, module, fixed)), None)


def _statements(module: str, fixed: bool, constants: dict[str, Constants]) -> Iterator[ast.stmt]:
    """What remains of a module once its constants are literals. Adds those to `constants`."""
    tree = ast.parse(source_of(module), file := str(path_of(module)))
    for each in ast.walk(tree):
        vars(each).update(from_module=module, file=file)
    known = constants[module] = {}
    remaining = []
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and (origin := _origin(node, module, fixed)):
            if origin not in constants or node.names[0].name == "*":
                raise refusal(node, "name each thing that you import from a module: `from .x import y`")
            for alias in node.names:
                if alias.name in constants[origin]:
                    known[alias.asname or alias.name] = constants[origin][alias.name]
                elif alias.asname:
                    raise refusal(node, "only constants can be imported under another name")
        elif values := _constants_set_by(node, known):
            known.update(values)
        elif not _is_only_a_marker(node):
            remaining.append(node)
    for node in remaining:
        if inner := next((each for each in ast.walk(node) if _origin(each, module, fixed)), None):
            raise refusal(inner, "import our modules at the top of the file, with `from .x import y`")
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:  # one at a time, so that each can be left out
                node.names = [alias]
                yield deepcopy(node)
        else:
            yield _Literals(known, node).visit(node)


def _reached(body: list[ast.stmt], wanted: set[str]) -> list[ast.stmt]:
    """The statements that define the `wanted` names, those that do more than define, and what both need."""
    defining = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Assign
    left = {node: names_bound_by(node) if isinstance(node, defining) else set() for node in body}
    while found := [node for node, names in left.items() if not names or names & wanted]:
        for node in found:
            wanted |= globals_in(node)
            del left[node]
    return [node for node in body if node not in left]


def _by_position(call: ast.Call, function: ast.FunctionDef, harmless: set[str]) -> None:
    """Rewrite a call of a function with plain parameters, so that it gives every argument in its place."""
    names = [arg.arg for arg in function.args.args]
    defaults = dict(zip(reversed(names), reversed(function.args.defaults), strict=False))
    written = [*zip(names, call.args, strict=False), *((each.arg, each.value) for each in call.keywords)]
    given = defaults | dict(written)
    if given.keys() != set(names) or len(dict(written)) != len(call.args) + len(call.keywords):
        raise refusal(call, f"these are not the arguments of {function.name}({', '.join(names)})")
    for index, (name, value) in enumerate(written):
        for later_name, later in written[index + 1 :]:
            if names.index(str(later_name)) < names.index(str(name)) and order_matters(
                (value, later), harmless
            ):
                raise refusal(call, f"give {later_name} before {name}: one may change what the other reads")
    call.args = [deepcopy(given[name]) for name in names]
    call.keywords = []


def _has_plain_parameters(function: ast.FunctionDef) -> bool:
    given = function.args
    special = given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs
    return not special and not any(map(names_in, given.defaults))


def _bind_arguments(tree: ast.Module) -> None:
    functions = functions_of(tree)
    harmless = harmless_functions(functions)
    uses = set(global_uses(tree))
    for call in reversed([node for node in ast.walk(tree) if isinstance(node, ast.Call)]):  # inner ones first
        if call.func in uses and (function := functions.get(ast.unparse(call.func))):
            spread = any(isinstance(each, ast.Starred) for each in call.args) or not all(
                each.arg for each in call.keywords
            )
            if _has_plain_parameters(function) and not spread:
                _by_position(call, function, harmless)


def join(entry: str, *, fixed: bool, keep: Collection[str] = ()) -> ast.Module:
    """Keep the definitions named in `keep` or, without it, all those of `entry` itself."""
    constants: dict[str, Constants] = {}
    body: list[ast.stmt] = []
    owners: dict[str, tuple[str, ast.stmt]] = {}
    wanted = set(keep)
    for module in closure(entry, fixed):
        for node in _statements(module, fixed, constants):
            is_repeated_import = False
            for name in names_bound_by(node):
                owner, first = owners.setdefault(name, (module, node))
                if is_builtin(name) and not isinstance(node, ast.ImportFrom):
                    raise refusal(node, f"{name} would hide the built-in one from every linked module")
                if first is node:
                    continue
                is_repeated_import = isinstance(node, ast.Import | ast.ImportFrom)
                if ast.dump(first) != ast.dump(node) if is_repeated_import else _clashes(node, owner, module):
                    raise refusal(node, f"{owner}, linked with it, also defines {name}")
            if module == entry and not keep:
                wanted |= names_bound_by(node)
            if not is_repeated_import:
                body.append(node)
    tree = ast.Module(_reached(body, wanted), [])
    for node in tree.body:
        check_linkable(node)
    _bind_arguments(tree)
    tree.body += [assign(name, literal(value)) for name, value in constants[entry].items() if name in keep]
    return tree


def _clashes(node: ast.stmt, owner: str, module: str) -> bool:
    """A module may set its own variable again, but not define a function twice."""
    return owner != module or any(scopes_of(node))
