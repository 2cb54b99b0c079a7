"""The few names that differ between interpreters.

MicroPython never evaluates annotations, so the buffer types exist for the type checker and for the
builds, which read them to choose machine types.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

    class Ints(Protocol):
        """A flat buffer of signed 32-bit integers. On a board, all values stay within 31 bits."""

        def __getitem__(self, index: int) -> int: ...
        def __setitem__(self, index: int, value: int) -> None: ...

    Bytes = Ints  # unsigned bytes
    Longs = Ints  # signed 64-bit integers, for host kernels only
else:
    Ints = Bytes = Longs = None


def hot(function: "Function") -> "Function":
    """Mark a function that the board build compiles to machine code."""
    return function


def inline(function: "Function") -> "Function":
    """Mark an accessor: a function of one expression, which every build puts in the place of its calls."""
    return function
