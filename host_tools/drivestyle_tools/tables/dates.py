"""What stands around a clock time in a cell: a date, am or pm, and an offset from UTC."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from .numbers import folded

_HALF_DAY = re.compile(r"\b([ap])\.?m\b\.?")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_OFFSET = re.compile(r"(?:^| |gmt|utc)([-+])(\d\d?):?(\d\d)?\b")
_ZONE_NAME = re.compile(r"\b(?:z|utc|gmt|mes?z|msk|[a-z]{2,3}t)\b(?<!oct)(?<!sept)|(?<=\d)t\b")
# Hours east of UTC. Names that several zones share, such as CST and IST, are left out.
_ZONES_H = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2},
    **{"eet": 2, "eest": 3, "sast": 2, "msk": 3, "hkt": 8, "sgt": 8, "awst": 8, "jst": 9, "kst": 9},
    **{"acst": 9.5, "acdt": 10.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "brt": -3, "hst": -10},
    **{"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8},
}
_PLAIN_FORMATS = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%Y %b %d", "%d %b %y")
_ORDERED_FORMATS = {
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "ymd": ("%y %m %d",),
}
_LONGEST = 60


@dataclass(frozen=True)
class Surroundings:
    midnight_s: dict[str, float]  # since 1970, for each order of day and month that makes a date
    half_day: str | None  # "a" or "p"
    unknown_zone: str | None


def read_surroundings(text: str) -> Surroundings | None:
    """None if the text cannot be read. A time with no date has an empty `midnight_s`."""
    if len(text) > _LONGEST:
        return None
    text = folded(text)
    half_day = _HALF_DAY.search(text)
    offset = _OFFSET.search(text)
    rest = _ZONE_NAME.sub("", _WEEKDAY.sub("", _HALF_DAY.sub("", _OFFSET.sub(" ", text))))
    date = " ".join(re.sub(r"[-/.,_]", " ", rest).split())
    midnight_s = _midnights(date, rest) if date else {}
    if rest.strip() and not midnight_s:
        return None
    offset_s = int(f"{offset[1]}1") * (int(offset[2]) * 3600 + int(offset[3] or 0) * 60) if offset else 0
    zone = None if offset else next((name for name in _ZONE_NAME.findall(text) if name != "t"), None)
    offset_s += round(_ZONES_H.get(zone or "utc", 0) * 3600)
    unknown_zone = zone.upper() if zone and zone not in _ZONES_H else None
    midnight_s = {order: time_s - offset_s for order, time_s in midnight_s.items()}
    return Surroundings(midnight_s, half_day[1] if half_day else None, unknown_zone)


def _midnights(date: str, written: str) -> dict[str, float]:
    if re.fullmatch(r"\d{8}", date):
        date = f"{date[:4]} {date[4:6]} {date[6:]}"
    if (time_s := _first_fit(date, _PLAIN_FORMATS)) is not None:
        return dict.fromkeys(_ORDERED_FORMATS, time_s)
    # Whoever writes dots puts the day first, and only dashes follow a year of two digits.
    orders = ("dmy",) if "." in written else ("dmy", "mdy") if "/" in written else _ORDERED_FORMATS
    fits = {order: _first_fit(date, _ORDERED_FORMATS[order]) for order in orders}
    return {order: time_s for order, time_s in fits.items() if time_s is not None}


def _first_fit(date: str, formats: tuple[str, ...]) -> float | None:
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(date, each).replace(tzinfo=UTC).timestamp()
    return None
