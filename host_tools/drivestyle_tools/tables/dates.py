"""What stands around a clock time in a cell: a date, am or pm, and a time zone."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from .layout import DATE_ORDERS, conventions

_HALF_DAY = re.compile(r"\b([ap])\.? ?m\b\.?")
_OFFSET = re.compile(r"(?:gmt|utc)?([-+])(\d\d?):?(\d\d)?\b")
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST = 60


@dataclass(frozen=True)
class Surroundings:
    midnight_s: dict[str, float]  # since 1970, for each order of day and month that makes a date
    half_day: str | None  # "a" or "p"
    unknown_zone: str | None = None
    unknown_month: str | None = None  # January then stands in for it


@lru_cache(1024)
def read_surroundings(before: str, after: str) -> Surroundings | None:
    """None if the text cannot be read. A time with no date has an empty `midnight_s`."""
    if len(before + after) > _LONGEST:
        return None
    for word, english in conventions()["half_days"].items():
        if word in before:
            before, after = before.replace(word, ""), f"{after} {english}"
    before, after = (
        re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", x).lower()) for x in (before, after)
    )
    half_day, offset = _HALF_DAY.search(after), _OFFSET.search(after)
    after = _OFFSET.sub("", _HALF_DAY.sub("", after))
    zone = "utc" if offset else " ".join(_WORD.findall(after)) or "utc"
    zone_h = next((float(hours) for hours, names in conventions()["zones"].items() if zone in names), None)
    offset_s = int(f"{offset[1]}1") * (int(offset[2]) * 3600 + int(offset[3] or 0) * 60) if offset else 0
    numbers = re.findall(r"[0-9]+", re.sub(r"^(\d{4})(\d\d)(\d\d)(?!\d)", r"\1 \2 \3", f"{before} {after}"))
    words = [word for word in _WORD.findall(before) if len(word) > 2]
    months = [
        n for word in words for n, name in enumerate(conventions()["months"], 1) if re.match(name, word)
    ]
    unknown_month = None
    if len(numbers) == 2 and words:
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        dates = dict.fromkeys(DATE_ORDERS, (year, str(months[-1]) if months else "1", day))
        unknown_month = None if months else words[-1]
    elif len(numbers) == 3 and len(numbers[0]) == 4:
        dates = dict.fromkeys(DATE_ORDERS, (numbers[0], numbers[1], numbers[2]))
    elif len(numbers) == 3:
        # Whoever writes dots puts the day first, and only dashes follow a year of two digits.
        orders = ("dmy",) if "." in before else ("dmy", "mdy") if "/" in before else DATE_ORDERS
        dates = {o: (numbers[o.index("y")], numbers[o.index("m")], numbers[o.index("d")]) for o in orders}
    else:
        dates = {}
    midnight_s = {}
    for order, (year, month, day) in dates.items():
        with suppress(ValueError, OverflowError):
            date = datetime(int(year) + 2000 * (len(year) == 2), int(month), int(day), tzinfo=UTC)
            midnight_s[order] = date.timestamp() - offset_s - (zone_h or 0) * 3600
    if (numbers or before.strip()) and not midnight_s:
        return None
    return Surroundings(
        midnight_s, half_day and half_day[1], zone.upper() if zone_h is None else None, unknown_month
    )
