"""The core in plain Python, failing on any value beyond 31 bits and on any index outside its buffer."""

import ast

from drivestyle_tools.linker.join import join


class Watch(ast.NodeTransformer):
    def visit_BinOp(self, node):
        return ast.Call(ast.Name("in_31_bits", ast.Load()), [self.generic_visit(node)], [])

    visit_UnaryOp = visit_BinOp

    def visit_AugAssign(self, node):
        value = ast.BinOp(ast.parse(ast.unparse(node.target), mode="eval").body, node.op, node.value)
        return self.visit(ast.Assign([node.target], value, lineno=0))

    def visit_Subscript(self, node):
        node.slice = ast.Call(ast.Name("not_negative", ast.Load()), [self.visit(node.slice)], [])
        return node

    def visit_FunctionDef(self, node):
        node.decorator_list, node.returns = [], None
        for argument in node.args.args:
            argument.annotation = None
        return self.generic_visit(node)


def in_31_bits(value):
    assert -(1 << 30) <= value < 1 << 30
    return value


def not_negative(index):
    assert index >= 0
    return index


def watched_core(module, keep=()):
    names = {"in_31_bits": in_31_bits, "not_negative": not_negative}
    exec(ast.unparse(Watch().visit(join(module, fixed=True, keep=keep))), names)
    return names
