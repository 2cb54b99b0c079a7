"""Run the core's own files in floating point, without a build.

Its modules import `fixed` by name. So they are imported a second time, while `floating` answers to that name.
"""

import sys

from .port import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

_copies: "list[Any]" = []


def _take_modules(package: str) -> "dict[str, Any]":
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == package}


def core_in_floats() -> "Any":
    """That second copy of the package. ImportError in a linked module, which holds only one arithmetic."""
    if not _copies:
        package = __name__.split(".")[0]
        __import__(package + ".arithmetic.floating")
        originals = _take_modules(package)
        try:
            sys.modules[package + ".arithmetic.fixed"] = originals[package + ".arithmetic.floating"]
            _copies.append(__import__(package))
        finally:
            _take_modules(package)
            sys.modules.update(originals)
    return _copies[0]
