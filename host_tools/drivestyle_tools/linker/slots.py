"""Let locals that are never needed at the same time share a slot.

Merged functions have scores of locals. Bytecode reaches the first 16 in one byte, and each takes stack.
"""

import ast

from .syntax import has

Spans = dict[str, tuple[int, int]]  # the first and the last statement in which each local may hold a value


def _repeats(statement: ast.stmt) -> bool:
    """A merged function's body may be in a `while True` that ends in `break`, and so runs once."""
    match statement:
        case ast.While(body=[*body, ast.Break()]):
            return any(map(_continues, body))
    return isinstance(statement, ast.For | ast.While)


def _continues(node: ast.AST) -> bool:
    """Whether it has a `continue` that belongs to the loop around it."""
    parts = node.orelse if isinstance(node, ast.For | ast.While) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Continue) or any(map(_continues, parts))


def _note_spans(node: ast.AST, spans: Spans, now: int) -> int:
    """Statements are numbered as they come, and all of a loop is one. Returns the last number."""
    is_loop = isinstance(node, ast.stmt) and _repeats(node)
    now += isinstance(node, ast.stmt)
    for name in (each.id for each in (ast.walk(node) if is_loop else [node]) if isinstance(each, ast.Name)):
        spans[name] = spans.get(name, (now, now))[0], now
    for child in () if is_loop else ast.iter_child_nodes(node):
        now = _note_spans(child, spans, now)
    return now


def shared_slots(function: ast.FunctionDef, names: list[str]) -> dict[str, int]:
    """A slot for each of these locals of a bytecode function."""
    if has(function, ast.Lambda | ast.comprehension):  # they may read a local at any later time
        return {name: slot for slot, name in enumerate(names)}
    spans = {arg.arg: (0, 0) for arg in ast.walk(function.args) if isinstance(arg, ast.arg)}
    _note_spans(function, spans, 0)
    slots: dict[str, int] = {}
    taken_until: list[int] = []
    for name in sorted(names, key=lambda name: spans[name][0]):
        first, last = spans[name]
        slots[name] = next((slot for slot, end in enumerate(taken_until) if end < first), len(taken_until))
        taken_until[slots[name] : slots[name] + 1] = [last]
    return slots
