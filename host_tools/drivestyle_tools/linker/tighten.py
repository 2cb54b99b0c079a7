"""Other spellings of the same integer code, from which viper makes less. It has no optimiser of its own."""

import ast
from functools import reduce

COMMUTING = ast.Mult | ast.BitAnd | ast.BitOr | ast.BitXor


def _constant(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(int(value)):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return -value
    return None


def _is_pure(node: ast.AST) -> bool:
    return not any(isinstance(child, ast.Call | ast.NamedExpr) for child in ast.walk(node))


def _weight(node: ast.expr) -> int:
    return 0 if _constant(node) is not None else sum(1 for _ in ast.walk(node))


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _terms(node.left) + _terms(node.right)
    return [node]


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

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """Add up constants, and start with the operand that takes most work, so that none has to wait."""
        self.generic_visit(node)
        if isinstance(node.op, ast.Add):
            terms = [term for term in _terms(node) if _constant(term) is None]
            if _is_pure(node):
                terms.sort(key=_weight, reverse=True)
            if (total := sum(_constant(term) or 0 for term in _terms(node))) or not terms:
                terms.append(ast.parse(str(total), mode="eval").body)
            return reduce(lambda left, right: ast.BinOp(left, ast.Add(), right), terms)
        if isinstance(node.op, COMMUTING) and _is_pure(node) and _weight(node.right) > _weight(node.left):
            node.left, node.right = node.right, node.left
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """`a[i] += b` as `a[i] = a[i] + b`, which is shorter, and shows its load."""
        value = ast.BinOp(ast.parse(ast.unparse(node.target), mode="eval").body, node.op, node.value)
        return self.generic_visit(ast.Assign([node.target], value, lineno=0))
