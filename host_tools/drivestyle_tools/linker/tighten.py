"""Other spellings of the same integer code, from which viper makes less. It has no optimiser of its own."""

import ast
from copy import deepcopy

from .syntax import assign, has, load

INDEX = "_0_in"  # a keyword, so no local of a merged function has this name


def _cheaper_test(test: ast.expr) -> ast.expr:
    """Viper makes a bool of every comparison and then tests that. An integer it tests at once."""
    match test:
        case ast.BoolOp(op, values):
            return ast.BoolOp(op, [_cheaper_test(value) for value in values])
        case ast.UnaryOp(ast.Not(), operand):
            return ast.UnaryOp(ast.Not(), _cheaper_test(operand))
        case ast.Compare(left, [ast.Eq()], right):
            return ast.UnaryOp(ast.Not(), _cheaper_test(ast.Compare(left, [ast.NotEq()], right)))
        case ast.Compare(left, [ast.NotEq()], [ast.Constant(0)]):
            return left
        case ast.Compare(left, [ast.NotEq()], [right]):
            return ast.BinOp(left, ast.BitXor(), right)
        case ast.Compare(left, [ast.Lt()], [ast.Constant(0)]):
            return ast.BinOp(left, ast.RShift(), ast.Constant(31))
        case ast.Compare(left, [ast.GtE()], [ast.Constant(0)]):
            return ast.UnaryOp(ast.Not(), ast.BinOp(left, ast.RShift(), ast.Constant(31)))
        case ast.IfExp(inner, ast.Constant(1), ast.Constant(0)):
            return _cheaper_test(inner)
    return test


class Tighten(ast.NodeTransformer):
    def visit_If(self, node: ast.If | ast.While | ast.IfExp) -> ast.AST:
        node.test = _cheaper_test(node.test)
        return self.generic_visit(node)

    visit_While = visit_IfExp = visit_If

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        """`a[i] += b` as `a[i] = a[i] + b`, which is shorter, and shows its load."""
        steps, target = [], node.target
        if isinstance(target, ast.Subscript) and has(target.slice, ast.Subscript | ast.Call | ast.NamedExpr):
            steps.append(assign(INDEX, target.slice))  # worked out once, and before `b` can change it
            target.slice = load(INDEX)
        before = deepcopy(target)
        before.ctx = ast.Load()
        steps.append(ast.Assign([target], ast.BinOp(before, node.op, node.value), lineno=0))
        return [self.generic_visit(step) for step in steps]
