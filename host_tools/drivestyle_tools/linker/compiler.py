"""Linked source in, object code out. A script, because its numba settings would slow a caller's own numba.

It reads what `host.machine_code` sends, and writes an object file that needs nothing from numba.
"""

import gc
import json
import os
import sys
from typing import Any

ROUNDS = 6


def object_code(source: str, signatures: dict[str, list[str]], entry: str, symbol: str) -> bytes:
    # numba would optimise each function again inside each of its callers. Once, as a whole, is enough.
    os.environ["NUMBA_OPT"] = "0"
    import llvmlite.binding as llvm
    import numba
    from numba import types

    namespace: dict[str, Any] = {"__name__": __name__, "int64": types.int64}
    exec(source, namespace)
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
            defined.name = symbol
        elif not defined.is_declaration:
            defined.linkage = "internal"
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu, features, opt=3, jit=True)
    # Seen whole, the calls inline and their error paths fall away: some only at the next round.
    for _ in range(ROUNDS):
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
        passes.getModulePassManager().run(code, passes)
        needed = [each.name for each in code.functions if each.name.startswith(("numba_", "NRT_"))]
        if not needed:
            return bytes(machine.emit_object(code))
    raise TypeError(f"{entry} can raise or allocate, and so needs {needed}")


if __name__ == "__main__":
    gc.disable()
    sys.stdout.buffer.write(object_code(**json.load(sys.stdin)))
