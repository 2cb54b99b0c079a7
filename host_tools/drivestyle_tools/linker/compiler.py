"""Linked source in, object code out. A script, because its numba settings would slow a caller's own numba.

It reads what `host.machine_code` sends, and writes an object file that needs nothing from numba.
numba takes most of the time, so the functions are shared out among the cores, and LLVM joins the results.
"""

import gc
import json
import multiprocessing
import os
import sys
from functools import partial
from typing import Any

ROUNDS = 6
LEAST_SHARE = 12_000  # characters of source; for less, another process costs more than it saves
Functions = dict[
    str, dict[str, Any]
]  # by name, callees first: `source`, `calls`, and `types`, the result's last


def _shares(functions: Functions) -> list[list[str]]:
    """Runs of neighbouring functions, one for each core, with about as much source in each."""
    total = sum(len(function["source"]) for function in functions.values())
    shares: list[list[str]] = [[] for _ in range(max(min(os.cpu_count() or 1, total // LEAST_SHARE), 1))]
    done = 0
    for name, function in functions.items():
        shares[done * len(shares) // total].append(name)
        done += len(function["source"])
    return [share for share in shares if share]


def _translate(head: str, functions: Functions, entry: str, symbol: str, share: list[str]) -> list[bytes]:
    """LLVM bitcode for these functions. What they call outside the share is a stub, until all are joined."""
    import llvmlite.binding as llvm
    import numba
    from numba import types

    elements = {"Bytes": types.uint8, "Ints": types.int32, "Longs": types.int64, "Floats": types.float64}
    kinds = {name: types.CPointer(element) for name, element in elements.items()}
    kinds |= {"int": types.int64, "float": types.float64, "bool": types.boolean, "None": types.none}
    options = {"error_model": "numpy", "_nrt": False, "no_rewrites": True}
    namespace: dict[str, Any] = {"__name__": __name__, "int64": types.int64}
    exec(head, namespace)
    called = {callee for name in share for callee in functions[name]["calls"]}
    symbols, texts = {}, []
    for name in [*sorted(called - {*share}), *share]:
        *parameters, result = functions[name]["types"]
        signature = kinds[result](*(kinds[kind] for kind in parameters))
        names = ", ".join(f"_{index}" for index in range(len(parameters)))
        stub = f"def {name}({names}): return {None if result == 'None' else 0}"
        exec(functions[name]["source"] if name in share else stub, namespace)
        if name == entry:
            compiled = numba.cfunc(signature, **options)(namespace[name])
            symbols[compiled.native_name] = symbol, "external"
            texts.append(compiled.inspect_llvm())
            continue
        compiler = numba.njit(signature, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
        compiled = namespace[name] = compiler(namespace[name])
        linkage = "weak_odr" if name in share else "available_externally"
        symbols[compiled.overloads[signature.args].fndesc.mangled_name] = f"{symbol}.{name}", linkage
        if name not in called:  # the others come with their callers
            texts.append(compiled.inspect_llvm(signature.args))
    modules = [*map(llvm.parse_assembly, texts)]
    for defined in (each for module in modules for each in module.functions if not each.is_declaration):
        defined.name, defined.linkage = symbols.get(defined.name, (defined.name, "internal"))
    return [module.as_bitcode() for module in modules]


def object_code(head: str, functions: Functions, entry: str, symbol: str) -> bytes:
    # numba would optimise each function again inside each of its callers. Once, as a whole, is enough.
    os.environ["NUMBA_OPT"] = "0"
    import llvmlite.binding as llvm
    import numba  # noqa: F401 - once, for the processes that inherit it

    translate, (*others, last) = partial(_translate, head, functions, entry, symbol), _shares(functions)
    if others:
        with multiprocessing.get_context("fork" if sys.platform == "linux" else None).Pool(
            len(others)
        ) as pool:
            waiting = pool.map_async(translate, others)
            translated = [translate(last), *waiting.get()]
    else:
        translated = [translate(last)]
    code, *modules = (llvm.parse_bitcode(bitcode) for share in translated for bitcode in share)
    for module in modules:
        code.link_in(module)
    for defined in code.functions:
        if defined.name != symbol and not defined.is_declaration:
            assert defined.linkage != llvm.Linkage.available_externally, f"{defined.name} is still a stub"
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
    sys.stdout.flush()
    os._exit(0)  # taking numba's objects apart would take a while
