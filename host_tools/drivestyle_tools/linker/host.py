"""The host builds: machine code from numba, and plain Python for machines without it."""

import ast
import json
import subprocess
import sys
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from .fold import Fold
from .inline import inline_accessors
from .join import join
from .sources import ENTRY_SYMBOL
from .subset import check_compilable
from .syntax import WrapLoads, annotations_of, drop_annotations, functions_of, globals_in


def _linked(module: str, entry: str, fixed: bool, load: str) -> tuple[str, dict[str, list[str]]]:
    """The source, and each function's parameter types and result type, callees first."""
    tree = Fold().visit(join(module, fixed=fixed, keep=[entry]))
    check_compilable(functions_of(tree), functions_of(tree), viper=False)
    inline_accessors(tree, [entry])
    functions = functions_of(Fold().visit(tree))
    real = {"Real": "int", "Reals": "Ints"} if fixed else {"Real": "float", "Reals": "Floats"}
    calls = {name: sorted(globals_in(node) & functions.keys()) for name, node in functions.items()}
    signatures = {}
    for name in TopologicalSorter(calls).static_order():
        node = functions[name]
        types = {arg: real.get(kind, kind) for arg, kind in annotations_of(node).items()}
        signatures[name] = list(types.values())
        WrapLoads([arg for arg, kind in types.items() if kind in ("Ints", "Bytes")], load).visit(node)
        node.decorator_list, node.args.defaults = [], []
        drop_annotations(node)
    return ast.unparse(tree), signatures


def plain_function(module: str, entry: str, fixed: bool) -> tuple[Callable[..., Any], list[str]]:
    source, signatures = _linked(module, entry, fixed, "{}")
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, f"<linked {module}>", "exec"), namespace)
    return namespace[entry], signatures[entry]


def machine_code(module: str, entry: str, fixed: bool) -> tuple[bytes, list[str]]:
    """An object file that defines `ENTRY_SYMBOL` as a C function."""
    # Widening each load keeps unsigned bytes from turning sums into floats.
    source, signatures = _linked(module, entry, fixed, "int64({})")
    job = {"source": source, "signatures": signatures, "entry": entry, "symbol": ENTRY_SYMBOL}
    command = [sys.executable, "-P", str(Path(__file__).with_name("compiler.py"))]
    done = subprocess.run(command, input=json.dumps(job).encode(), capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{module}.{entry} did not compile:\n{done.stderr.decode(errors='replace')}")
    return done.stdout, signatures[entry]
