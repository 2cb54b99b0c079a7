"""Refuse, with its file and line, what a build would get wrong or could not compile."""

import ast
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from .syntax import OWN_NAME, Functions, buffers_of, globals_in, integer_of, is_marked, locals_of, scopes_of

NOWHERE = {
    ast.Global: "`global`",
    ast.Nonlocal: "`nonlocal`",
    ast.AsyncFunctionDef: "`async`",
    ast.Match: "`match`",
}
NOT_IN_MACHINE_CODE = {
    **dict.fromkeys((ast.List, ast.Dict, ast.Set), "a list, dict or set"),
    **dict.fromkeys((ast.ListComp, ast.DictComp, ast.SetComp, ast.GeneratorExp), "a comprehension"),
    **dict.fromkeys((ast.Try, ast.Raise, ast.Assert, ast.With), "`try`, `raise`, `assert` or `with`"),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), "`yield`"),
    **dict.fromkeys((ast.Import, ast.ImportFrom), "an import"),
    ast.Tuple: "a tuple as a value",
    ast.Slice: "a slice",
    ast.Starred: "`*` before a value",
    ast.JoinedStr: "an f-string",
    ast.NamedExpr: "`:=`",
    ast.Lambda: "`lambda`",
    ast.Delete: "`del`",
}


def refusal(node: ast.AST, message: str) -> SyntaxError:
    """`join` gives every node its `file`."""
    return SyntaxError(f"{vars(node)['file']}, line {vars(node)['lineno']}: {message}")


def check_linkable(statement: ast.stmt) -> None:
    """The rules for all linked code."""
    for node in ast.walk(statement):
        if what := NOWHERE.get(type(node)):
            raise refusal(node, f"linked code cannot use {what}")
    for function in scopes_of(statement):
        for node in ast.walk(function):
            if node is not function and isinstance(node, ast.FunctionDef | ast.ClassDef):
                raise refusal(node, f"define {node.name} outside {function.name}")
        if taken := sorted(filter(OWN_NAME.match, {function.name, *locals_of(function)})):
            raise refusal(function, f"names like {taken[0]} are the linker's own")
        for decorator in function.decorator_list:
            if (ast.unparse(decorator) in ("hot", "inline")) != (function is statement):
                raise refusal(decorator, "@hot and @inline are the decorators of functions, not of methods")
        if is_marked(function, "inline") and [*map(type, function.body)] != [ast.Return]:
            raise refusal(function, f"{function.name} is marked @inline, so it must be one `return`")


def check_compilable(functions: Functions, names: Iterable[str], *, viper: bool) -> None:
    """The further rules for the named functions, which become machine code."""
    calls = {name: globals_in(functions[name]) & functions.keys() for name in names}
    for name in calls:
        _check_signature(functions[name])
        _check_body(functions[name], viper)
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        name = error.args[1][0]
        raise refusal(functions[name], f"{name} calls itself, which machine code cannot") from None


def _check_signature(function: ast.FunctionDef) -> None:
    given = function.args
    if given.vararg or given.kwarg or given.kwonlyargs or given.posonlyargs:
        raise refusal(function, f"{function.name} can have only plain parameters, without * or /")
    if not function.returns or not all(arg.annotation for arg in given.args):
        raise refusal(function, f"annotate the result and every parameter of {function.name}")


def _check_body(function: ast.FunctionDef, viper: bool) -> None:
    buffers = buffers_of(function)
    unbuilt: list[ast.AST] = []  # tuples that are written but never made, as in `a, b = x, y`
    for node in (node for statement in function.body for node in ast.walk(statement)):
        what = None if node in unbuilt else NOT_IN_MACHINE_CODE.get(type(node))
        match node:
            case ast.Tuple(ctx=ast.Store()):
                what = None
            case ast.Assign([ast.Tuple()], ast.Tuple() as values):
                unbuilt.append(values)
            case ast.Compare(_, [ast.In() | ast.NotIn()], [values]) if not viper:
                unbuilt.append(values)
            case ast.BinOp(op=ast.Div() | ast.Pow()) | ast.Constant(float()) if viper:
                what = "floats, `/` or `**` on a board"
            case ast.Assign([ast.Name(name), *_], value) if {name, ast.unparse(value)} & buffers.keys():
                what = "a buffer under another name, without its annotation"
            case ast.Call(ast.Name("range"), [_, _, step]) if integer_of(step) is None:
                what = "a range whose step is not a constant"
            case ast.For(iter=values) if not ast.unparse(values).startswith("range("):
                what = "a loop over anything but a range"
        if what:
            raise refusal(node, f"{function.name} becomes machine code, which cannot have {what}")
