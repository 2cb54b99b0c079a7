"""The quantities that a profile can bind, with their units, ranges and words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from drivestyle.sensing import layout, meter
from drivestyle.sensing.fuel import SWEPT_PETROL_BITS
from drivestyle.sensing.sampled import MAX_GEAR, NO_TURN, TURN_RIGHT

from .units import (
    ACCELERATIONS,
    ENERGIES,
    LENGTHS,
    MASSES,
    PRESSURES,
    SPEEDS,
    TEMPERATURE_ZEROS,
    TEMPERATURES,
    VOLUMES,
    per_time,
    unit_key,
)
from .value_names import FLAG_WORDS, GEAR_WORDS, TURN_WORDS, Words, meaning_of

DENSITY_G_PER_ML = {"petrol": 0.745, "diesel": 0.835}
AIR_TO_PETROL = 14.7
AIR_GAS_CONSTANT = 0.28705  # J/(g K)
REVERSE_GEARS = 8  # trucks have several


@dataclass(frozen=True)
class Quantity:
    """Something that a vehicle can report: where the core keeps it, and what values it may have."""

    signal: int  # of the core; for the radar, a field of its objects
    lowest: int  # in the core's unit, as are the next two
    highest: int
    usual: tuple[int, int] | None = None  # a DBC's range that does not cover this is a placeholder
    units: Mapping[str, float] = field(default_factory=dict)  # the core's units in each; none if discrete
    words: Words = field(default_factory=dict)  # for a gear, switch or flag
    kind: int = layout.PLAIN
    stands_in_for: int | None = None  # the signal that the core works out from this one, if it must
    zeros: Mapping[str, float] = field(default_factory=dict)  # what 0 in a unit is, where that is not 0

    def zero(self, unit: str) -> float:
        """The core's value for 0 in `unit`."""
        return {unit_key(name): zero for name, zero in self.zeros.items()}.get(unit_key(unit), 0)

    def factor(self, unit: str) -> float | None:
        """How many of the core's units make one `unit`, however it is spelt. None if that is unknown."""
        return {unit_key(name): factor for name, factor in self.units.items()}.get(unit_key(unit))

    def meaning(self, text: str) -> int | None:
        """The value that a name in a value table stands for. KeyError if it cannot be told."""
        return meaning_of(text, self.words)


def _flag(signal: int) -> Quantity:
    return Quantity(signal, 0, 1, words=FLAG_WORDS)


FLAG = _flag(layout.CRUISE)  # any flag, for reading the names of its values
# By their keys in a profile. docs/adding-a-signal.md tells how to add one.
QUANTITIES = {
    "speed": Quantity(layout.SPEED, -10_000, 40_000, (0, 16_000), SPEEDS | {"cm/s": 3.6, "knots": 185.2}),
    "fuel": Quantity(layout.FUEL, 0, 600_000, (0, 20_000), per_time(VOLUMES) | {"lph": 1000}),
    "air_flow": Quantity(
        layout.AIR_FLOW,
        0,
        200_000,
        units=per_time({name: g / AIR_TO_PETROL / DENSITY_G_PER_ML["petrol"] for name, g in MASSES.items()}),
        stands_in_for=layout.FUEL,
    ),
    "manifold_pressure": Quantity(
        layout.MANIFOLD_PRESSURE, 0, 4000, units=PRESSURES, stands_in_for=layout.FUEL
    ),
    "intake_temperature": Quantity(
        layout.INTAKE_TEMPERATURE, -500, 2150, units=TEMPERATURES, zeros=TEMPERATURE_ZEROS
    ),
    "petrol": _flag(layout.PETROL),
    "power": Quantity(
        layout.FUEL, -layout.MAX_FUEL, layout.MAX_FUEL, (-20_000, 20_000), {"kW": 1000, "W": 1}
    ),
    "battery_voltage": Quantity(layout.VOLTAGE, 0, 15_000, units={"V": 10, "mV": 0.01}),
    "battery_current": Quantity(
        layout.BATTERY_CURRENT, -30_000, 30_000, units={"A": 10, "mA": 0.01}, stands_in_for=layout.FUEL
    ),
    "pedal": Quantity(layout.PEDAL, 0, 10_000, (0, 9900), {"%": 100, "fraction": 10_000}),
    "gear": Quantity(layout.GEAR, -1, MAX_GEAR, words=GEAR_WORDS),
    "engine_speed": Quantity(
        layout.ENGINE_SPEED, 0, 20_000, (0, 3000), {"rpm": 1, "1/min": 1, "r/min": 1, "rad/s": 30 / math.pi}
    ),
    "acceleration": Quantity(layout.ACCELERATION_SENSOR, -20_000, 20_000, (-3000, 3000), ACCELERATIONS),
    "lateral_acceleration": Quantity(
        layout.LATERAL_ACCELERATION, -20_000, 20_000, (-3000, 3000), ACCELERATIONS
    ),
    "yaw_rate": Quantity(
        layout.YAW_RATE, -4000, 4000, (-500, 500), {"deg/s": 1000 * math.pi / 180, "rad/s": 1000}
    ),
    "cruise": _flag(layout.CRUISE),
    "brake": _flag(layout.BRAKE),
    "power_take_off": _flag(layout.POWER_TAKE_OFF),
    "turn_signal": Quantity(layout.TURN_SIGNAL, NO_TURN, TURN_RIGHT, words=TURN_WORDS),
    "left_lamp": _flag(layout.LEFT_LAMP),
    "right_lamp": _flag(layout.RIGHT_LAMP),
    "lane_offset": Quantity(layout.LANE_OFFSET, -10_000, 10_000, (-1000, 1000), LENGTHS),
    "lane_width": Quantity(layout.LANE_WIDTH, 1500, 10_000, (2500, 4000), LENGTHS),
    "left_line": Quantity(layout.LEFT_LINE, -10_000, 10_000, units=LENGTHS),
    "right_line": Quantity(layout.RIGHT_LINE, -10_000, 10_000, units=LENGTHS),
    "lead_distance": Quantity(layout.LEAD, 1, 500_000, (5000, 80_000), LENGTHS),
}
RADAR_QUANTITIES = {
    "ahead": Quantity(layout.OBJECT_AHEAD, -500_000, 700_000, units=LENGTHS, kind=layout.RADAR_OBJECT),
    "left": Quantity(layout.OBJECT_LEFT, -500_000, 500_000, units=LENGTHS, kind=layout.RADAR_OBJECT),
    "range": Quantity(layout.OBJECT_AHEAD, 0, 700_000, units=LENGTHS, kind=layout.RADAR_OBJECT),
    "angle": Quantity(
        layout.OBJECT_LEFT,
        -1571,
        1571,
        units={"deg": 1000 * math.pi / 180, "rad": 1000},
        kind=layout.RADAR_OBJECT,
    ),
}
SPEED_DENSITY = ("manifold_pressure", "intake_temperature")  # of use only with a displacement
METERS = {"rate": layout.PLAIN, "amount": layout.AMOUNT, "counter": layout.COUNTER}
# A larger step of a meter, over the shortest time that a rate is taken from, would be out of range.
COARSE_STEP = layout.MAX_FUEL * meter.SHORTEST_METERING_MS // layout.TICK_MS
TOO_COARSE = (
    "moves in steps too large to believe. Check its unit and kind: a counter may step by 1 L or 1 kWh."
)


def swept_petrol(displacement_l: float, volumetric_efficiency: float) -> int:
    """The core's setting SWEPT_PETROL. A four-stroke engine fills its cylinders in every second turn."""
    air_m3_per_h = displacement_l / 1000 * volumetric_efficiency * 60 / 2  # for each rpm
    air_g_per_m3 = 100 / AIR_GAS_CONSTANT  # for each 0.1 kPa per kelvin
    petrol_ml_per_h = air_m3_per_h * air_g_per_m3 / AIR_TO_PETROL / DENSITY_G_PER_ML["petrol"]
    return round(petrol_ml_per_h * (1 << SWEPT_PETROL_BITS))


def quantity_of(name: str, kind: str, fuel_type: str | None, gears: int) -> Quantity:
    """The quantity as this vehicle reports it. Fuel by mass needs to know what fuel it is."""
    quantity = (QUANTITIES | RADAR_QUANTITIES)[name]
    if name == "gear":
        return replace(quantity, highest=gears)
    if name not in ("fuel", "power"):
        return quantity
    masses = {unit: g / DENSITY_G_PER_ML[fuel_type] for unit, g in MASSES.items()} if fuel_type else {}
    if kind == "rate":
        return replace(quantity, units={**quantity.units, **(per_time(masses) if name == "fuel" else {})})
    amounts = VOLUMES | masses if name == "fuel" else ENERGIES
    return Quantity(
        layout.FUEL,
        0 if name == "fuel" else -meter.MAX_AMOUNT,
        meter.MAX_AMOUNT,
        units={unit: size * layout.PARTS for unit, size in amounts.items()},
        kind=METERS[kind],
    )
