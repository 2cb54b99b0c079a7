"""Work out at build time what inlining has made constant.

`w(1)` becomes `W + 1` and then one number. Sums are regrouped only where they are sure to be of small
integers, in indices and accessors: floats would round otherwise, and large integers might allocate.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress

from .syntax import has, integer_of, literal

LONGEST_SHIFT = 64


def _terms(node: ast.expr, sign: int = 1) -> Iterator[tuple[int, ast.expr]]:
    """The terms of a sum with their signs, in the order in which they are worked out."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        yield from _terms(node.left, sign)
        yield from _terms(node.right, sign if isinstance(node.op, ast.Add) else -sign)
    else:
        yield sign, node


def _gathered(node: ast.expr) -> ast.expr:
    """A sum of integers with its constants added up, and last: `buffer[record + FIELD]`."""
    terms = [(sign, term) for sign, term in _terms(node) if integer_of(term) is None]
    constant = sum(sign * (integer_of(term) or 0) for sign, term in _terms(node))
    if not terms or terms[0][0] < 0:
        terms.insert(0, (1, literal(constant)))
    elif constant:
        terms.append((1 if constant > 0 else -1, literal(abs(constant))))
    total = terms[0][1]
    for sign, term in terms[1:]:
        total = ast.BinOp(total, ast.Add() if sign > 0 else ast.Sub(), term)
    return total


def simplified(node: ast.expr) -> ast.expr:
    """An expression that is known to give an integer, without its needless steps."""
    if isinstance(node, ast.IfExp):
        node.body, node.orelse = simplified(node.body), simplified(node.orelse)
    if not isinstance(node, ast.BinOp):
        return node
    node.left, node.right = simplified(node.left), simplified(node.right)
    match node.op, integer_of(node.left), integer_of(node.right):
        case ast.Add() | ast.Sub(), _, _:
            return _gathered(node)
        case (ast.Mult() | ast.FloorDiv(), _, 1) | (ast.LShift() | ast.RShift(), _, 0):
            return node.left
        case ast.Mult(), 1, _:
            return node.right
        case (ast.Mult(), 0, _) | (ast.Mult(), _, 0) if not has(node, ast.Call | ast.NamedExpr):
            return literal(0)
    return _worked_out(node, [node.left, node.right])


def _worked_out(node: ast.expr, operands: list[ast.expr]) -> ast.expr:
    """The value of an operation on integer literals, or else the operation."""
    values = [*map(integer_of, operands)]
    grows = isinstance(getattr(node, "op", None), ast.LShift | ast.Pow)
    if None not in values and not (grows and (values[-1] or 0) > LONGEST_SHIFT):
        with suppress(ArithmeticError, ValueError, TypeError):  # it may be in a branch that is never taken
            return literal(eval(ast.unparse(node)))
    return node


class Fold(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return _worked_out(node, [node.left, node.right])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _worked_out(node, [node.operand])

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        return _worked_out(node, [node.left, *node.comparators])

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        test = integer_of(node.test)
        return node if test is None else node.body if test else node.orelse

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        node.slice = simplified(node.slice)
        return node
