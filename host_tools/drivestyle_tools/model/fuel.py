"""The fuel model: what each class starts from, and what has been learnt of one vehicle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.coaching import layout
from drivestyle.coaching.fuel_model import HIGHEST_OFF_SCORE, LARGEST_SUM, MOST_BLOCKS
from drivestyle.coaching.symbols import COEFFICIENT_ONE, product_sum

from .checks import checked_numbers

HIGHEST_TOP_RATIO = 20_002
MODEL_NAMES = ("motion", "engine")


@dataclass(frozen=True)
class VehicleClass:
    settings: dict[int, int]  # by field of the `coach` buffer
    top_ratio: int
    # L/h or kW for each 100 units of a term, which is 1 W/kg: base, inertia, rolling, drag, braked, ripple,
    # hard, and for the engine's model rpm squared and rpm while driven.
    motion: tuple[float, ...]
    engine: tuple[float, ...]


_CAR_SETTINGS = {
    layout.FUEL_UNIT: 8,
    layout.HAS_ENGINE: 1,
    layout.ROLLING_RESISTANCE: 100,
    layout.DRAG_AT_100_KPH: 208,
    layout.BASE_LOAD: 180,
    layout.FRICTION: 180,
    layout.EASY_RPM: 1400,
    layout.RPM_PER_POWER: 50,
    layout.RPM_MARGIN: 400,
    layout.USUAL_FROM_REST: 2200,
    layout.EASY_SPEED: 9000,
    layout.GOOD_SPEED: 10_500,
    layout.HINT_SPEED: 13_500,
}
_HEAVY_SETTINGS = _CAR_SETTINGS | {
    layout.FUEL_UNIT: 64,
    layout.ROLLING_RESISTANCE: 60,
    layout.DRAG_AT_100_KPH: 110,
    layout.BASE_LOAD: 50,
    layout.FRICTION: 50,
    layout.EASY_RPM: 1100,
    layout.RPM_PER_POWER: 40,
    layout.RPM_MARGIN: 250,
    layout.USUAL_FROM_REST: 1500,
    layout.EASY_SPEED: 8000,
    layout.GOOD_SPEED: 9000,
    layout.HINT_SPEED: 11_500,
}
# The car's coefficients lie between the medians of a real fleet and a saloon on a dynamometer. The
# lorry's are those of 25 t, and the electric car's those of 1.7 t that wins back 60 % of its braking.
VEHICLE_CLASSES = {
    "car": VehicleClass(
        _CAR_SETTINGS,
        2400,
        (0.55, 0.58, 0.7, 0.48, 0.58, 0.2, 0.1),
        (0.2, 0.3, 0.1, 0.15, 0.3, 0, 0.05, 0.55, 0.1),
    ),
    "heavy": VehicleClass(
        _HEAVY_SETTINGS, 1500, (1.5, 6, 6, 6, 6, 2, 0), (0.5, 5.5, 5, 5, 5.5, 0, 0, 1, 0.5)
    ),
    "electric": VehicleClass(
        _CAR_SETTINGS | {layout.FUEL_UNIT: 32, layout.HAS_ENGINE: 0, layout.BASE_LOAD: 50},
        0,
        (0.5, 1.9, 1.9, 1.8, 0.75, 0.3, 0.1),
        (),
    ),
}


@dataclass(frozen=True)
class FuelModel:
    """All that the coach has learnt of a vehicle."""

    learnt: tuple[int, ...]  # the `coach` buffer from COACH_LEARNT on

    @staticmethod
    def of(coach: NDArray[np.int32]) -> "FuelModel":
        return FuelModel(tuple(coach[layout.COACH_LEARNT :].tolist()))

    def to_json(self) -> dict[str, Any]:
        top_ratio, engine_off_score, *models = self.learnt
        fields: dict[str, Any] = {"top_ratio": top_ratio, "engine_off_score": engine_off_score}
        for index, name in enumerate(MODEL_NAMES):
            model = models[index * layout.MODEL_SIZE :][: layout.MODEL_SIZE]
            fields[name] = {
                "blocks": model[layout.BLOCKS],
                "coefficients": model[layout.COEFFICIENTS : layout.PRODUCTS],
                "products": model[layout.PRODUCTS :],
            }
        return fields

    @staticmethod
    def from_json(fields: Any) -> "FuelModel":
        """ValueError, KeyError or TypeError if any number is missing, or beyond what the core is safe for."""
        learnt = [
            *_checked("top_ratio", [fields["top_ratio"]], 1, 0, HIGHEST_TOP_RATIO),
            *_checked("engine_off_score", [fields["engine_off_score"]], 1, 0, HIGHEST_OFF_SCORE),
        ]
        for model in (fields[name] for name in MODEL_NAMES):
            size = layout.MODEL_SIZE - layout.PRODUCTS
            products = _checked("products", model["products"], size, -LARGEST_SUM, LARGEST_SUM)
            if any(products[product_sum(0, i, i) - product_sum(0, 0, 0)] < 0 for i in range(layout.TERMS)):
                raise ValueError("the fuel model has a negative sum of squares")
            learnt += _checked("blocks", [model["blocks"]], 1, 0, MOST_BLOCKS)
            learnt += _checked("coefficients", model["coefficients"], layout.TERMS, 0, COEFFICIENT_ONE - 1)
            learnt += products
        return FuelModel(tuple(learnt))


def _checked(name: str, numbers: Any, count: int, lowest: int, highest: int) -> list[int]:
    checked = checked_numbers(f"the fuel model's {name}", numbers, (count,), lowest, highest, whole=True)
    return list(checked.tolist())


def coach_buffer(
    vehicle_class: str, model: FuelModel | None = None, *, manual: bool = False
) -> NDArray[np.int32]:
    """Without a model, the coach starts from its class."""
    usual = VEHICLE_CLASSES[vehicle_class]
    coach = np.zeros(layout.COACH_SIZE, np.int32)
    coach[list(usual.settings)] = list(usual.settings.values())
    coach[layout.DRIVER_SHIFTS] = manual
    coach[layout.TOP_RATIO] = usual.top_ratio
    per_unit = 1000 / usual.settings[layout.FUEL_UNIT] / 100 * (COEFFICIENT_ONE >> 3)
    for index, rates in enumerate((usual.motion, usual.engine)):
        coefficients = [round(rate * per_unit) for rate in rates]
        coach[layout.CLASS_COEFFICIENTS + index * layout.TERMS :][: len(rates)] = coefficients
        coach[layout.MODELS + index * layout.MODEL_SIZE + layout.COEFFICIENTS :][: len(rates)] = coefficients
    if model:
        coach[layout.COACH_LEARNT :] = model.learnt
    return coach
