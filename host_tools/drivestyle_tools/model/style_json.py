"""Check a style model as it is read. The core's range proof holds for whatever passes here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.arithmetic.floating import LIMIT
from drivestyle.sensing.sampled import MAX_GEAR, WHOLE_SHARE
from drivestyle.style import layout
from drivestyle.style.forecast import MOST_FUEL

from ..output.wording import is_legible

FEWEST_STYLES = 2
LONGEST_NAME = 60
LEAST_COUNT, MOST_COUNT = 1 / 64, 100_000
ROW_SUM_TOLERANCE = 1e-3


def _numbers(
    fields: dict[str, Any], name: str, shape: tuple[int, ...], low: float, high: float, kinds: str = "if"
) -> NDArray[Any]:
    try:
        values = np.array(fields.get(name))
    except ValueError:
        raise ValueError(f"the styles' {name} have rows of different lengths") from None
    if values.dtype.kind not in kinds or values.shape != shape:
        wanted = " x ".join(map(str, shape)) + (" numbers" if "f" in kinds else " whole numbers")
        raise ValueError(f"the styles' {name} must be {wanted}")
    _check_range(name, values, low, high)
    return values.astype(np.float64) if "f" in kinds else values


def _check_range(name: str, values: NDArray[Any], low: float, high: float) -> None:
    if not ((low <= values) & (values <= high)).all():
        raise ValueError(f"the styles' {name} must lie between {low:g} and {high:g}")


def _whole_numbers(fields: dict[str, Any], name: str, size: int, low: int, high: int) -> tuple[int, ...]:
    return tuple(_numbers(fields, name, (size,), low, high, "i").tolist())


def _counted(fields: dict[str, Any], name: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    rows = _numbers(fields, name, shape, -LIMIT, MOST_COUNT)
    _check_range(f"counts of {name}", rows[..., layout.KAPPA], LEAST_COUNT, MOST_COUNT)
    _check_range(name, rows[..., layout.KAPPA + 1 :], -LIMIT, LIMIT)
    return rows


def _transitions(fields: dict[str, Any], name: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    rows = _counted(fields, name, shape)
    chances = rows[..., layout.CHANCES :]
    if chances.min() < 0 or np.abs(chances.sum(axis=-1) - 1).max() > ROW_SUM_TOLERANCE:
        raise ValueError(f"each row of the styles' {name} must hold chances that add up to 1")
    return rows


def _names(names: Any) -> tuple[str, ...]:
    if not isinstance(names, list) or not FEWEST_STYLES <= len(names) <= layout.MAX_STYLES:
        raise ValueError(f"there must be {FEWEST_STYLES} to {layout.MAX_STYLES} style names")
    for name in names:
        if not (isinstance(name, str) and name.strip() and is_legible(name) and len(name) <= LONGEST_NAME):
            raise ValueError(f"each style name must be 1 to {LONGEST_NAME} printable characters")
    if len(set(names)) < len(names):
        raise ValueError("two styles have the same name")
    return tuple(names)


def _flag(fields: dict[str, Any], name: str) -> bool:
    if not isinstance(flag := fields.get(name), bool):
        raise ValueError(f"the styles' setting {name} must be true or false")
    return flag


def read_fields(fields: Any) -> dict[str, Any]:
    """The arguments of a `StyleModel`, or ValueError with a plain cause."""
    if not isinstance(fields, dict):
        raise ValueError("the styles must be a table of named parts")
    names = _names(fields.get("names"))
    styles = len(names)
    components = fields.get("components")
    slots = len(components) if isinstance(components, list) else 0
    if not 0 <= slots - layout.NEUTRAL_SLOT - 1 <= MAX_GEAR:
        raise ValueError(f"the styles' components must cover 0 to {MAX_GEAR} forward gears")
    checked = {
        "names": names,
        "economies": _whole_numbers(fields, "economies", styles, 0, WHOLE_SHARE),
        "paper": _flag(fields, "paper"),
        "electric": _flag(fields, "electric"),
        "scales": _whole_numbers(fields, "scales", layout.Y_EXTENDED_SIZE, 1, MOST_FUEL),
        "fuel_bands": _whole_numbers(fields, "fuel_bands", 2, -MOST_FUEL, MOST_FUEL),
        "centres": _numbers(fields, "centres", (styles, layout.Y_SIZE), -LIMIT, LIMIT),
        "spreads": _numbers(fields, "spreads", (styles, layout.Y_PAIRS), -LIMIT, LIMIT),
        "components": _counted(fields, "components", (slots, styles, layout.COMPONENT_SIZE)),
        "switches": _transitions(fields, "switches", (layout.BANDS, styles, layout.CHANCES + styles)),
        "shifts": _transitions(fields, "shifts", (slots - 1, styles, slots)),
        "regressions": _numbers(
            fields, "regressions", (styles, layout.REGRESSION_ROWS, layout.REGRESSORS), -LIMIT, LIMIT
        ),
    }
    if extra := fields.keys() - checked.keys():
        raise ValueError(f"the styles have an unknown part, {min(map(repr, extra))[:LONGEST_NAME]}")
    return checked
