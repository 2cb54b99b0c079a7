"""Find the source files behind a module without importing any of them."""

import re
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

PACKAGES = ("drivestyle", "drivestyle_firmware", "drivestyle_tools")
FIXED, FLOAT = "drivestyle.arithmetic.fixed", "drivestyle.arithmetic.floating"
ENTRY_SYMBOL = "kernel_entry"


def path_of(module: str) -> Path:
    package, *inner = module.split(".")
    spec = find_spec(package)
    assert spec and spec.origin, module
    return Path(spec.origin).parent.joinpath(*inner).with_suffix(".py")


@cache
def source_of(module: str) -> str:
    return path_of(module).read_text(encoding="utf-8")


def imported(name: str, importer: str, fixed: bool) -> str | None:
    """The module of ours that `from name import ...` means in this arithmetic; None for any other."""
    module = resolve_name(name, importer.rpartition(".")[0])
    if module.partition(".")[0] not in PACKAGES:
        return None
    return FLOAT if module == FIXED and not fixed else module


def closure(entry: str, fixed: bool) -> list[str]:
    """`entry` and all of our modules that it needs, each after those it imports."""
    order: list[str] = []

    def visit(module: str) -> None:
        if module not in order:
            for name in re.findall(r"^from (\S+) import", source_of(module), re.MULTILINE):
                if (needed := imported(name, module, fixed)) and path_of(needed).is_file():
                    visit(needed)
            order.append(module)

    visit(entry)
    return order
