"""Every small change that the operators can make to a module."""

import ast
from copy import copy
from dataclasses import dataclass

PAIRS = [
    (ast.Lt, ast.LtE),
    (ast.Gt, ast.GtE),
    (ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.FloorDiv),
    (ast.LShift, ast.RShift),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
]
SWAPS = dict(PAIRS) | {new: old for old, new in PAIRS}
SWAPS |= {ast.Div: ast.Mult, ast.Mod: ast.FloorDiv, ast.BitXor: ast.BitOr}
EXTREMES = {"min": "max", "max": "min"}
DELETED = (ast.Assign, ast.AugAssign, ast.Return, ast.Break)


@dataclass(frozen=True)
class Mutant:
    module: str
    function: str  # empty outside any
    line: int  # where its statement starts
    place: str
    change: str
    node_index: int
    replacement: ast.AST

    def __str__(self):
        return f"{self.module}.py:{self.place} {self.change}"

    def applied_to(self, source):
        tree = ast.parse(source)
        target = list(ast.walk(tree))[self.node_index]
        target.__class__, target.__dict__ = type(self.replacement), vars(self.replacement)
        return ast.unparse(ast.fix_missing_locations(tree))


def _with(node, **fields):
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node, parent, in_function):
    match node:
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                yield _with(node, ops=[*ops[:at], SWAPS[type(op)](), *ops[at + 1 :]])
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield _with(node, op=SWAPS[type(node.op)]())
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool()):
            yield ast.Constant(not node.value)
        case ast.Constant(value=int() | float()):
            yield ast.Constant(node.value + 1)
        case ast.Call(func=ast.Name(id=name)) if name in EXTREMES:
            yield _with(node, func=ast.Name(EXTREMES[name], ast.Load()))
        case ast.Call(func=ast.Name(id="abs")):
            yield node.args[0]
        case ast.Expr(value=ast.Call()):
            yield ast.Pass()
    if in_function and isinstance(node, DELETED):
        yield ast.Pass()
    if node is getattr(parent, "test", None) and not isinstance(node, ast.UnaryOp):
        yield ast.UnaryOp(ast.Not(), node)


def mutants_of(module, source):
    nodes = list(ast.walk(ast.parse(source)))
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    for index, node in enumerate(nodes):
        lineage = [node]
        while lineage[-1] in parents:
            lineage.append(parents[lineage[-1]])
        function = next((each.name for each in lineage if isinstance(each, ast.FunctionDef)), "")
        for replacement in _replacements(node, parents.get(node), bool(function)):
            line = next(each.lineno for each in lineage if isinstance(each, ast.stmt))
            change = f"{ast.unparse(node)}  ->  {ast.unparse(replacement)}"
            yield Mutant(
                module, function, line, f"{node.lineno}:{node.col_offset}", change, index, replacement
            )


def sources_in(package):
    """The source of each module, by its dotted name within the package."""
    paths = sorted(package.rglob("[!_]*.py"))
    return {".".join(path.relative_to(package).with_suffix("").parts): path.read_text() for path in paths}
