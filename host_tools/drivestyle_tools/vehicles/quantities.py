"""The quantities that a profile can bind, with their units, ranges and words."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from drivestyle.sensing import layout, meter
from drivestyle.sensing.sampled import MAX_GEAR, NO_TURN, TURN_LEFT, TURN_RIGHT

DENSITY_G_PER_ML = {"petrol": 0.745, "diesel": 0.835}
AIR_TO_PETROL = 14.7
US_GALLON_ML = 3785.411784
REVERSE_GEARS = 8  # trucks have several


@dataclass(frozen=True)
class Quantity:
    signal: int  # its record in the core's state
    lowest: int  # in the core's unit, as are the next two
    highest: int
    usual: tuple[int, int] | None = None  # a DBC's range that does not cover this is a placeholder
    units: Mapping[str, float] = field(default_factory=dict)  # the core's units in each; none if discrete
    words: Mapping[str, int | None] = field(default_factory=dict)  # None is "not available"
    kind: int = meter.PLAIN
    stands_in_for: int | None = None  # the signal that the core works out from this one, if it must

    def factor(self, unit: str) -> float | None:
        return {_unit_key(name): factor for name, factor in self.units.items()}.get(_unit_key(unit))

    def meaning(self, text: str) -> int | None:
        """The value that a name in a value table stands for. KeyError if it cannot be told."""
        key = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|-?\d+", text.replace("-1", " -1"))).lower()
        if key in self.words:
            return self.words[key]
        if NOT_AVAILABLE.search(text):
            return None
        meanings = {self.words[word] for word in key.split() if word in self.words}
        if self.signal == layout.GEAR and len(meanings) > 1:
            meanings = {-1} if -1 in meanings else meanings - {None}  # "Reverse 2", "D3"
        elif self.words.keys() >= _FLAG_WORDS.keys() and 0 in meanings:
            meanings = {0}  # "not pressed"
        if len(meanings) != 1:
            raise KeyError(text)
        return meanings.pop()


# A word starts after a separator or at a capital, and does not count after "no" or "not".
_WORD = r"(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z]))(?i:(?<!no)(?<!not)(?<!no[ _-])(?<!not[ _-])(?:{}))"
_FAULTS = r"sna|n/a|(un|not[ _-]?)avail|error|fault|fail|fehler|not[ _-]?support|nicht[ _-]?ver"
FAULTY = re.compile(_WORD.format(_FAULTS))
NOT_AVAILABLE = re.compile(
    _WORD.format(_FAULTS + r"|invalid|not[ _-]?valid|init|unknown|undefined|reserved|no[ _-]?data")
)
SOUND = re.compile(r"^\W*(ok|good|normal|g(ue|.)ltig|not?[ _-]?(fault|error|fail))", re.IGNORECASE)
NO_VEHICLE = re.compile(r"no[ _-]?(target|object|vehicle|lead)|not[ _-]?detected", re.IGNORECASE)
_SPELLINGS = {
    # AUTOSAR exports spell units out, as in Unit_KiloMeterPerHour and Unit_MinutInver.
    r"^unit_|_": "",
    r"minut(e?s?)inver(se)?": "1/min",
    r"secon(ds?)?squar(ed?)?": "s2",
    r"degreofarc": "deg",
    r"micro ?": "u",
    r"milli ?": "m",
    r"centi ?": "c",
    r"kilo ?(?=watt|gram)": "k",
    r"watts?[ -]?": "w",
    r"forceofgravi(ty)?": "g",
    r"miles?": "mi",
    r"^(u|rev|tr)?/min|^об/мин": "1/min",  # noqa: RUF001
    r"^км/ч|^km/[ut]$": "km/h",
    r"^л/ч": "l/h",
    r"^l/m$": "l/min",
    r"^mps": "m/s",
    r"gal(lons?|\.)": "gal",
    r"kilomet(er|re)s?": "km",
    r"met(er|re)s?": "m",
    r"lit(er|re)s?|ltr": "l",
    r"grams?": "g",
    r"hours?|hr": "h",
    r"seconds?|sec": "s",
    r"degrees?|°": "deg",
    r"volts?": "v",
    r"amp(ere?)?s?": "a",
    r"per ?cent|pct": "%",
    r" ?per ?": "/",
    r"[μµ]": "u",
    r"/s/s$": "/s2",
    r"[\s^*]": "",
}


@cache
def _unit_key(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit).casefold().strip()
    for pattern, spelling in _SPELLINGS.items():
        unit = re.sub(pattern, spelling, unit)
    return unit


def _per_time(amounts: Mapping[str, float]) -> dict[str, float]:
    times = {"h": 1, "min": 60, "s": 3600}
    return {f"{name}/{time}": size * count for name, size in amounts.items() for time, count in times.items()}


_VOLUMES = {"L": 1000, "ml": 1, "cm3": 1, "cc": 1, "ul": 0.001, "mm3": 0.001, "gal": US_GALLON_ML}
_MASSES = {"kg": 1000, "g": 1, "mg": 0.001, "lb": 453.59237}
_LENGTHS = {"m": 1000, "cm": 10, "mm": 1, "ft": 304.8}
_ENERGIES = {"kWh": 1000, "Wh": 1, "kJ": 1 / 3.6, "J": 1 / 3600}
_SPEEDS = {"km/h": 100, "kph": 100, "kmh": 100, "kmph": 100, "mph": 160.9344, "mi/h": 160.9344, "m/s": 360}
_ACCELERATIONS = {"m/s^2": 1000, "g": 9806.65, "mg": 9.80665, "km/h/s": 1000 / 3.6, "ft/s^2": 304.8}

_FLAG_WORDS: dict[str, int | None] = {
    **dict.fromkeys(["1", "on", "true", "yes", "active", "pressed", "engaged", "applied", "lit", "valid"], 1),
    **dict.fromkeys(["0", "off", "false", "no", "not", "inactive", "released", "disengaged", "standby"], 0),
}
_TURN_WORDS: dict[str, int | None] = {
    **dict.fromkeys(["none", "off", "idle", "neutral", "no", "hazard", "hazards", "both"], NO_TURN),
    **dict.fromkeys(["left", "l"], TURN_LEFT),
    **dict.fromkeys(["right", "r"], TURN_RIGHT),
}
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_GEAR_WORDS: dict[str, int | None] = {
    **dict.fromkeys(["-1", "r", "rev", "reverse"], -1),
    **dict.fromkeys(["n", "neutral", "p", "park", "parking"], 0),
    **dict.fromkeys(
        ["d", "drive", "s", "sport", "m", "manual", "l", "low", "b", "shifting"]
    ),  # the lever only
    **{str(gear): gear for gear in range(MAX_GEAR + 1)},
    **{word: gear for gear, word in enumerate(_ORDINALS, 1)},
}


def _flag(signal: int) -> Quantity:
    return Quantity(signal, 0, 1, words=_FLAG_WORDS)


FLAG = _flag(0)
QUANTITIES = {
    "speed": Quantity(layout.SPEED, -10_000, 40_000, (0, 16_000), _SPEEDS | {"cm/s": 3.6, "knots": 185.2}),
    "fuel": Quantity(layout.FUEL, 0, 600_000, (0, 20_000), _per_time(_VOLUMES) | {"lph": 1000}),
    "air_flow": Quantity(
        layout.AIR_FLOW,
        0,
        200_000,
        units=_per_time(
            {name: g / AIR_TO_PETROL / DENSITY_G_PER_ML["petrol"] for name, g in _MASSES.items()}
        ),
        stands_in_for=layout.FUEL,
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
    "gear": Quantity(layout.GEAR, -1, MAX_GEAR, words=_GEAR_WORDS),
    "engine_speed": Quantity(
        layout.ENGINE_SPEED, 0, 20_000, (0, 3000), {"rpm": 1, "1/min": 1, "r/min": 1, "rad/s": 30 / math.pi}
    ),
    "acceleration": Quantity(layout.ACCELERATION_SENSOR, -20_000, 20_000, (-3000, 3000), _ACCELERATIONS),
    "lateral_acceleration": Quantity(
        layout.LATERAL_ACCELERATION, -20_000, 20_000, (-3000, 3000), _ACCELERATIONS
    ),
    "yaw_rate": Quantity(
        layout.YAW_RATE, -4000, 4000, (-500, 500), {"deg/s": 1000 * math.pi / 180, "rad/s": 1000}
    ),
    "cruise": _flag(layout.CRUISE),
    "brake": _flag(layout.BRAKE),
    "power_take_off": _flag(layout.POWER_TAKE_OFF),
    "turn_signal": Quantity(layout.TURN_SIGNAL, NO_TURN, TURN_RIGHT, words=_TURN_WORDS),
    "left_lamp": _flag(layout.LEFT_LAMP),
    "right_lamp": _flag(layout.RIGHT_LAMP),
    "lane_offset": Quantity(layout.LANE_OFFSET, -10_000, 10_000, (-1000, 1000), _LENGTHS),
    "lane_width": Quantity(layout.LANE_WIDTH, 1500, 10_000, (2500, 4000), _LENGTHS),
    "left_line": Quantity(layout.LEFT_LINE, -10_000, 10_000, units=_LENGTHS),
    "right_line": Quantity(layout.RIGHT_LINE, -10_000, 10_000, units=_LENGTHS),
    "lead_distance": Quantity(layout.LEAD, 1, 500_000, (5000, 80_000), _LENGTHS),
}
RADAR_QUANTITIES = {
    "ahead": Quantity(0, -500_000, 700_000, units=_LENGTHS, kind=meter.OBJECT_DISTANCE),
    "left": Quantity(0, -500_000, 500_000, units=_LENGTHS, kind=meter.OBJECT_SIDE),
    "range": Quantity(0, 0, 700_000, units=_LENGTHS, kind=meter.OBJECT_DISTANCE),
    "angle": Quantity(
        0, -1571, 1571, units={"deg": 1000 * math.pi / 180, "rad": 1000}, kind=meter.OBJECT_SIDE
    ),
}
METERS = {"rate": meter.PLAIN, "amount": meter.AMOUNT, "counter": meter.COUNTER}
# A larger step of a meter, over the shortest time that a rate is taken from, would be out of range.
COARSEST_STEP = layout.MAX_FUEL * meter.SHORTEST_METERING_MS // layout.TICK_MS
TOO_COARSE = (
    "moves in steps too large to tell a rate from. Check its unit and kind, bind a rate or a counter with "
    f"steps of at most {COARSEST_STEP // layout.PARTS} ml or Wh, or leave it out."
)


def quantity_of(name: str, kind: str, fuel_type: str | None, gears: int) -> Quantity:
    """The quantity as this vehicle reports it. Fuel by mass needs to know what fuel it is."""
    quantity = (QUANTITIES | RADAR_QUANTITIES)[name]
    if name == "gear":
        return replace(quantity, highest=gears)
    if name not in ("fuel", "power"):
        return quantity
    masses = {unit: g / DENSITY_G_PER_ML[fuel_type] for unit, g in _MASSES.items()} if fuel_type else {}
    if kind == "rate":
        return replace(quantity, units={**quantity.units, **(_per_time(masses) if name == "fuel" else {})})
    amounts = _VOLUMES | masses if name == "fuel" else _ENERGIES
    return Quantity(
        layout.FUEL,
        0 if name == "fuel" else -meter.MAX_AMOUNT,
        meter.MAX_AMOUNT,
        units={unit: size * layout.PARTS for unit, size in amounts.items()},
        kind=METERS[kind],
    )
