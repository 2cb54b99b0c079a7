"""Which statements a test reaches. The linker drops line numbers, so the source itself reports them."""

import ast

from drivestyle_tools.linker.syntax import names_in

PROBE = "note_reached"


def with_probes(module, source):
    """The source with a probe wherever control can branch, and the probe that stands for each line."""
    tree, probes = ast.parse(source), {}

    def probed(block):
        branched = True
        for statement in block:
            if branched:
                probe = f"{module}:{statement.lineno}"
                yield ast.parse(f"{PROBE}({probe!r})").body[0]
            probes[module, statement.lineno] = probe
            branched = hasattr(statement, "orelse")
            if branched:
                statement.body, statement.orelse = [*probed(statement.body)], [*probed(statement.orelse)]
            yield statement

    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.body = [*probed(node.body)]
            node.decorator_list = []  # with a probe, an accessor is no longer one expression
        elif isinstance(node, ast.ClassDef):
            for method in node.body:
                if isinstance(method, ast.FunctionDef):
                    method.body = [*probed(method.body)]
    return ast.unparse(tree), probes


def lines_that_use(trees, module, line):
    """The statements that read a constant which this line sets, or one that is derived from it."""
    names = set()
    for node in trees[module].body:
        if node.lineno == line and isinstance(node, ast.Assign):
            names = names_in(node.targets[0])
    constants = [node for tree in trees.values() for node in tree.body if isinstance(node, ast.Assign)]
    while True:
        derived = [names_in(node.targets[0]) for node in constants if names_in(node.value) & names]
        if names.issuperset(set().union(*derived)):
            break
        names.update(*derived)
    return [
        (name, node.lineno)
        for name, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and names_in(getattr(node, "test", node)) & names
    ]
