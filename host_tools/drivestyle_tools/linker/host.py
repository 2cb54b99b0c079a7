"""The host builds: machine code from numba, and plain Python for machines without it."""

import ast
from collections.abc import Callable
from graphlib import TopologicalSorter
from typing import Any

from .join import WrapLoads, annotations_of, join, names_in
from .sources import ENTRY_SYMBOL


def _functions(
    module: str, entry: str, fixed: bool, load: str
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The linked namespace, and each function's parameter types and result type, callees first."""
    tree = join(module, fixed=fixed, keep=[entry])
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    real = {"Real": "int", "Reals": "Ints"} if fixed else {"Real": "float", "Reals": "Floats"}
    calls = {name: names_in(node) & functions.keys() for name, node in functions.items()}
    signatures = {}
    for name in TopologicalSorter(calls).static_order():
        node = functions[name]
        types = {arg: real.get(kind, kind) for arg, kind in annotations_of(node).items()}
        signatures[name] = list(types.values())
        WrapLoads([arg for arg, kind in types.items() if kind in ("Ints", "Bytes")], load).visit(node)
        node.decorator_list, node.returns = [], None
        for arg in node.args.args:
            arg.annotation = None
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(ast.unparse(tree), f"<linked {module}>", "exec"), namespace)
    return namespace, signatures


def plain_function(module: str, entry: str, fixed: bool) -> tuple[Callable[..., Any], list[str]]:
    namespace, signatures = _functions(module, entry, fixed, "{}")
    return namespace[entry], signatures[entry]


def machine_code(module: str, entry: str, fixed: bool, machine: Any) -> tuple[bytes, list[str]]:
    """An object file that defines `ENTRY_SYMBOL` as a C function and needs nothing from numba."""
    import llvmlite.binding as llvm
    import numba
    from numba import types

    # Widening each load keeps unsigned bytes from turning sums into floats.
    namespace, signatures = _functions(module, entry, fixed, "int64({})")
    namespace["int64"] = types.int64
    elements = {"Bytes": types.uint8, "Ints": types.int32, "Longs": types.int64, "Floats": types.float64}
    kinds = {name: types.CPointer(element) for name, element in elements.items()}
    kinds |= {"int": types.int64, "float": types.float64, "bool": types.boolean, "None": types.none}
    options = {"error_model": "numpy", "_nrt": False}
    for name, (*parameters, result) in signatures.items():
        signature = kinds[result](*(kinds[kind] for kind in parameters))
        if name == entry:
            function = numba.cfunc(signature, **options)(namespace[name])
        else:
            compiler = numba.njit(signature, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
            namespace[name] = compiler(namespace[name])
    code = llvm.parse_assembly(function.inspect_llvm())
    for defined in code.functions:
        if defined.name == function.native_name:
            defined.name = ENTRY_SYMBOL
        elif not defined.is_declaration:
            defined.linkage = "internal"
    # numba compiles each function apart. Seen whole, the calls inline and their error paths fall away.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(code, passes)
    if needed := [symbol.name for symbol in code.functions if symbol.name.startswith(("numba_", "NRT_"))]:
        raise TypeError(f"{module}.{entry} can raise or allocate, and so needs {needed}")
    return machine.emit_object(code), signatures[entry]
