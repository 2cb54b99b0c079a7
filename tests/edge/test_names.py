"""A reader of the core can trust a constant's name."""

import ast
from collections import defaultdict
from pathlib import Path

CORE = Path(__file__).parents[2] / "edge/drivestyle"


def test_no_constant_is_defined_twice():
    homes = defaultdict(list)
    for path in CORE.rglob("*.py"):
        if path.name != "floating.py":  # it offers the names of `fixed` on purpose
            for statement in ast.parse(path.read_text()).body:
                for target in getattr(statement, "targets", ()):
                    for node in ast.walk(target):
                        if isinstance(node, ast.Name) and node.id.isupper():
                            homes[node.id].append(str(path.relative_to(CORE)))
    assert not {name: paths for name, paths in homes.items() if len(paths) > 1}
