"""Units as people spell them. Each table gives the size of its units in the unit that the core uses."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

US_GALLON_ML = 3785.411784

# Regular expressions and their replacements, applied in this order.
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
    r"^л/ч|^升/小时": "l/h",
    r"^(公里|千米)/小时": "km/h",
    r"^转/分钟?": "1/min",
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
def unit_key(unit: str) -> str:
    """One spelling for all the ways of writing a unit: `Kilometres per hour` gives `km/h`."""
    unit = unicodedata.normalize("NFKC", unit).casefold().strip()
    for pattern, spelling in _SPELLINGS.items():
        unit = re.sub(pattern, spelling, unit)
    return unit


def per_time(amounts: Mapping[str, float]) -> dict[str, float]:
    """From units of an amount to units of its rate, as so much an hour."""
    times = {"h": 1, "min": 60, "s": 3600}
    return {f"{name}/{time}": size * count for name, size in amounts.items() for time, count in times.items()}


VOLUMES = {"L": 1000, "ml": 1, "cm3": 1, "cc": 1, "ul": 0.001, "mm3": 0.001, "gal": US_GALLON_ML}
MASSES = {"kg": 1000, "g": 1, "mg": 0.001, "lb": 453.59237}
LENGTHS = {"m": 1000, "cm": 10, "mm": 1, "ft": 304.8}
ENERGIES = {"kWh": 1000, "Wh": 1, "kJ": 1 / 3.6, "J": 1 / 3600}
SPEEDS = {"km/h": 100, "kph": 100, "kmh": 100, "kmph": 100, "mph": 160.9344, "mi/h": 160.9344, "m/s": 360}
ACCELERATIONS = {"m/s^2": 1000, "g": 9806.65, "mg": 9.80665, "km/h/s": 1000 / 3.6, "ft/s^2": 304.8}
PRESSURES = {"kPa": 10, "Pa": 0.01, "hPa": 1, "mbar": 1, "bar": 1000, "psi": 68.94757, "inHg": 33.86389}
TEMPERATURES = {"°C": 10, "C": 10, "°F": 10 / 1.8, "F": 10 / 1.8, "K": 10}
TEMPERATURE_ZEROS = {"°F": -320 / 1.8, "F": -320 / 1.8, "K": -2731.5}
