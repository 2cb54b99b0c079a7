"""Reach a record's fields through a pointer to the record.

Viper works out the address of `buffer[record + FIELD]` afresh each time. From a pointer that is renewed
whenever `record` changes, a field is one instruction away.
"""

import ast
from collections import Counter, defaultdict

from .syntax import names_in

ELEMENT_SHIFTS = {"ptr8": 0, "ptr32": 2}


def _pointer(buffer: str, record: str) -> str:
    return f"_{len(buffer)}at_{buffer}_{record}"  # the length keeps (a_b, c) apart from (a, b_c)


def _field(node: ast.AST) -> tuple[str, str, int] | None:
    match node:
        case ast.Subscript(ast.Name(buffer), ast.Name(record)):
            return buffer, record, 0
        case ast.Subscript(
            ast.Name(buffer), ast.BinOp(ast.Name(record), ast.Add(), ast.Constant(int(field)))
        ):
            return buffer, record, field
    return None


def _set_by(node: ast.AST) -> list[str]:
    """The names that a statement sets, in such a way that a pointer can be renewed after it."""
    targets = (
        node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.For) else []
    )
    indexing = {name for target in targets if isinstance(target, ast.Subscript) for name in names_in(target)}
    return [target.id for target in targets if isinstance(target, ast.Name) and target.id not in indexing]


class _Rebase(ast.NodeTransformer):
    def __init__(self, pointers: dict[str, str], buffers_of: dict[str, list[str]]) -> None:
        self.pointers = pointers
        self.buffers_of = buffers_of

    def renewals(self, records: list[str]) -> list[ast.stmt]:
        lines = []
        for record in records:
            for buffer in self.buffers_of[record]:
                kind = self.pointers[buffer]
                address = f"({record} << {ELEMENT_SHIFTS[kind]}) + int({buffer})"
                lines.append(f"{_pointer(buffer, record)} = {kind}({address})")
        return ast.parse("\n".join(lines)).body

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if (found := _field(node)) and found[0] in self.buffers_of[found[1]]:
            buffer, record, field = found
            return ast.Subscript(
                ast.Name(_pointer(buffer, record), ast.Load()), ast.Constant(field), node.ctx
            )
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> list[ast.AST]:
        return [self.generic_visit(node), *self.renewals(_set_by(node))]

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body[:0] = self.renewals(_set_by(node))
        return node


def point_at_records(function: ast.FunctionDef, pointers: dict[str, str]) -> None:
    """`pointers` gives the viper type of each buffer that is a pointer from the function's start."""
    nodes = list(ast.walk(function))
    parameters = [arg.arg for arg in function.args.args]
    followed = Counter(name for node in nodes for name in _set_by(node))
    stores = Counter(
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    buffers_of: dict[str, list[str]] = defaultdict(list)
    for (buffer, record), uses in Counter(found[:2] for node in nodes if (found := _field(node))).items():
        renewals = stores[record] + (record in parameters)
        if buffer in pointers and stores[record] == followed[record] and uses > renewals:
            buffers_of[record].append(buffer)
    rebase = _Rebase(pointers, buffers_of)
    rebase.visit(function)
    function.body[:0] = rebase.renewals(parameters)
