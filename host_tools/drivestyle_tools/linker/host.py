"""The host builds: machine code from numba, and plain Python for machines without it."""

import ast
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .compiler import Functions
from .fold import Fold
from .inline import inline_accessors
from .join import join
from .sources import ENTRY_SYMBOL
from .subset import check_compilable
from .syntax import WrapLoads, annotations_of, drop_annotations, functions_of, globals_in

_PARSING = threading.Lock()  # on Python 3.11, two threads in `ast.parse` can raise SystemError


def _linked(module: str, entry: str, fixed: bool, load: str) -> tuple[str, Functions]:
    """The module's other statements, such as imports, and the functions as `compiler` takes them."""
    tree = Fold().visit(join(module, fixed=fixed, keep=[entry]))
    check_compilable(functions_of(tree), functions_of(tree), viper=False)
    inline_accessors(tree, [entry])
    nodes = functions_of(Fold().visit(tree))
    real = {"Real": "int", "Reals": "Ints"} if fixed else {"Real": "float", "Reals": "Floats"}
    functions: Functions = {}

    def add(name: str) -> None:
        node = nodes[name]
        calls = sorted(globals_in(node) & nodes.keys())
        for callee in calls:
            if callee not in functions:
                add(callee)
        types = {arg: real.get(kind, kind) for arg, kind in annotations_of(node).items()}
        WrapLoads([arg for arg, kind in types.items() if kind in ("Ints", "Bytes")], load).visit(node)
        node.decorator_list, node.args.defaults = [], []
        drop_annotations(node)
        functions[name] = {"source": ast.unparse(node), "types": [*types.values()], "calls": calls}

    add(entry)
    others = [node for node in tree.body if not isinstance(node, ast.FunctionDef)]
    return ast.unparse(ast.Module(others, [])), functions


def plain_function(module: str, entry: str, fixed: bool) -> tuple[Callable[..., Any], list[str]]:
    head, functions = _linked(module, entry, fixed, "{}")
    source = "\n".join([head, *(function["source"] for function in functions.values())])
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, f"<linked {module}>", "exec"), namespace)
    return namespace[entry], functions[entry]["types"]


def machine_code(module: str, entry: str, fixed: bool) -> tuple[bytes, list[str]]:
    """An object file that defines `ENTRY_SYMBOL` as a C function."""
    # Widening each load keeps unsigned bytes from turning sums into floats.
    with _PARSING:
        head, functions = _linked(module, entry, fixed, "int64({})")
    job = {"head": head, "functions": functions, "entry": entry, "symbol": ENTRY_SYMBOL}
    command = [sys.executable, "-P", str(Path(__file__).with_name("compiler.py"))]
    done = subprocess.run(command, input=json.dumps(job).encode(), capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{module}.{entry} did not compile:\n{done.stderr.decode(errors='replace')}")
    return done.stdout, functions[entry]["types"]
