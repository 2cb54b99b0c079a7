"""Checks of the parts of a model file. Each raises ValueError, with a message that names the part."""

from dataclasses import fields
from typing import Any

import numpy as np


def checked_numbers(name: str, value: Any, shape: tuple[int, ...], least: int, most: int, whole: bool) -> Any:
    """`value` as an array. A -1 in `shape` is any length."""
    try:
        array = np.array(value)
        array = array if array.size else np.zeros((0, *shape[1:]), np.int64)
        fits = all(wanted in (-1, length) for wanted, length in zip(shape, array.shape, strict=True))
    except ValueError:
        fits = False
    if fits and array.dtype.kind in ("i" if whole else "if") and ((least <= array) & (array <= most)).all():
        return array if whole else array.astype(np.float64)
    size = " x ".join("n" if length < 0 else str(length) for length in shape)
    raise ValueError(f"{name} must be {size} {'whole ' * whole}numbers from {least} to {most}")


def checked_parts(name: str, data: Any, kind: Any) -> list[Any]:
    """The values of `data`, in the order of the fields of the dataclass `kind`."""
    keys = [field.name for field in fields(kind)]
    if not isinstance(data, dict) or data.keys() != set(keys):
        raise ValueError(f"{name} must hold exactly {', '.join(keys)}")
    return [tuple(data[key]) if isinstance(data[key], list) else data[key] for key in keys]
