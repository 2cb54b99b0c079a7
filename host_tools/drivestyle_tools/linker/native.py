"""Call a function of the portable subset as machine code.

Importing numba and opening its cache takes longer than replaying a short log. So numba only compiles:
the object code is cached under a hash of its sources, and later runs load it with llvmlite alone.
"""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from ..errors import UserError
from ..output.files import replacing
from .sources import ENTRY_SYMBOL, closure, source_of

SCALARS = {"int": ctypes.c_int64, "float": ctypes.c_double, "bool": ctypes.c_bool, "None": None}
ELEMENTS = {"Bytes": np.uint8, "Ints": np.int32, "Longs": np.int64, "Floats": np.float64}
_BUILDERS = ("syntax", "join", "fold", "inline", "host", "compiler")
_LOADING = threading.Lock()  # threads that replay logs side by side must not each compile


class Job(NamedTuple):
    module: str
    entry: str
    fixed: bool


_expected: list[Job] = []
_compiled_ahead: dict[Job, tuple[bytes, str]] = {}


def is_compiled() -> bool:
    return find_spec("numba") is not None and os.environ.get("NUMBA_DISABLE_JIT", "0") == "0"


def expect(module: str, entry: str, *, fixed: bool = False) -> None:
    """Say that a kernel will be needed. If any must be compiled, those expected are compiled beside it."""
    _expected.append(Job(module, entry, fixed))


def _cache_path(job: Job, machine_name: str) -> Path:
    modules = [*closure(job.module, job.fixed), *(f"{__package__}.{name}" for name in _BUILDERS)]
    key = hashlib.sha256("\0".join([machine_name, job.entry, *map(source_of, modules)]).encode()).hexdigest()
    return user_cache_path("drivestyle") / f"{job.entry}-{key[:32]}.o"


def _cached(path: Path) -> tuple[bytes, str] | None:
    with suppress(OSError, ValueError):
        digest, types, code = path.read_bytes().split(b"\n", 2)
        if digest.decode() == hashlib.sha256(types + code).hexdigest():
            return code, types.decode()
    return None


def _compile(job: Job, path: Path) -> tuple[bytes, str]:
    from .host import machine_code

    code, signature = machine_code(*job)
    types = " ".join(signature).encode()
    with suppress(OSError, UserError):  # without a cache, the next run merely compiles again
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(b"\n".join([hashlib.sha256(types + code).hexdigest().encode(), types, code]))
    return code, types.decode()


def _object_code(job: Job, machine_name: str) -> tuple[bytes, str]:
    """The code, and the types of its parameters and result."""
    if found := _compiled_ahead.pop(job, None) or _cached(_cache_path(job, machine_name)):
        return found
    from concurrent.futures import ThreadPoolExecutor

    _announce_compiling()
    paths = {each: _cache_path(each, machine_name) for each in [*_expected, job]}
    paths = {each: path for each, path in paths.items() if each == job or not _cached(path)}
    _expected.clear()
    with ThreadPoolExecutor(len(paths)) as pool:  # each thread waits for a process
        _compiled_ahead.update(zip(paths, pool.map(_compile, paths, paths.values()), strict=True))
    return _compiled_ahead.pop(job)


@cache
def _announce_compiling() -> None:
    print("Compiling for this machine. Later runs start at once.", file=sys.stderr, flush=True)


def _load(module: str, entry: str, fixed: bool) -> tuple[Callable[..., Any], list[str]]:
    import llvmlite
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu, features, opt=3, jit=True)
    code, types = _object_code(Job(module, entry, fixed), f"{llvmlite.__version__} {cpu} {features}")
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    signature = types.split()
    *parameters, result = (SCALARS.get(kind, ctypes.c_void_p) for kind in signature)
    function = ctypes.CFUNCTYPE(result, *filter(None, parameters))(engine.get_function_address(ENTRY_SYMBOL))
    vars(function)["engine"] = engine  # the code lives as long as its engine
    return function, signature


class Kernel:
    """A function that takes contiguous numpy arrays and scalars. It does not check bounds."""

    def __init__(self, module: str, entry: str, fixed: bool) -> None:
        self._entry, self._compiled = entry, is_compiled()
        if self._compiled:
            with _LOADING:
                self._function, signature = _load(module, entry, fixed)
        else:
            from .host import plain_function

            self._function, signature = plain_function(module, entry, fixed)
        self._elements = [ELEMENTS.get(kind) for kind in signature[:-1]]

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != len(self._elements):
            raise TypeError(f"{self._entry} takes {len(self._elements)} arguments, not {len(arguments)}")
        return self._function(*map(self._convert, arguments, self._elements))

    def bind(self, *arguments: Any) -> "Kernel":
        """The same with its first arguments given. They are checked only now, so each call is cheaper."""
        bound = copy(self)
        bound._function = partial(self._function, *map(self._convert, arguments, self._elements))
        bound._elements = self._elements[len(arguments) :]
        vars(bound._function)["arrays"] = arguments, self._function  # an address keeps nothing alive
        return bound

    @property
    def unchecked(self) -> Callable[..., Any]:
        """For a kernel that has no arrays left to take."""
        assert not any(self._elements)
        return self._function

    def _convert(self, argument: Any, element: Any) -> Any:
        if element is None:
            return argument.item() if isinstance(argument, np.generic) else argument
        if argument.dtype != element or not argument.flags.c_contiguous:
            raise TypeError(
                f"{self._entry} needs a contiguous {element.__name__} array, not {argument.dtype}"
            )
        # numpy's own scalars wrap when shifted; a memoryview gives Python integers.
        return argument.ctypes.data if self._compiled else argument.reshape(-1).data


@cache
def kernel(module: str, entry: str, *, fixed: bool = False) -> Kernel:
    """The function `entry` of `module`."""
    return Kernel(module, entry, fixed)
