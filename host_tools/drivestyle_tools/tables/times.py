"""Turns the time column, of numbers, clock times or dates with times, into microseconds."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .dates import read_surroundings
from .grid import distinct, distinct_pairs, to_numpy
from .layout import DATE_ORDERS, Layout
from .numbers import UNREADABLE, Fault, holds, read_text

HOUR_S = 3600
DAY_S = 24 * HOUR_S
FIRST_DATE_S = 946_684_800  # the year 2000; smaller numbers count from some start of the logger's own
MAX_TIME_S = 10_000_000_000
NO_TIME = (
    "is not a time that can be read, or is not written like the times before it. Write seconds, 14:05:09.250 "
    "or 2024-03-01 14:05:09.250 (a spreadsheet drops the seconds unless the column's format shows them)."
)
_CLOCK = r"^(?P<minute>[^:]*\d:[0-5]\d):(?P<second>[0-6]\d(?:[.,:]\d*)?)(?P<after>.*)$"
# Excel saves a time with a fraction as minutes and seconds.
_MINUTES = r"^ *(?P<minute>[0-5]\d):(?P<second>[0-5]\d[.,]\d+)(?P<after> *)$"
_MIDNIGHT = " 00:00:00"  # as the dates of a workbook end


class Times:
    def __init__(self, layout: Layout) -> None:
        self._unit_s = layout.time_unit_s
        self._orders = {layout.date_order} if layout.date_order else set(DATE_ORDERS)
        self.pattern: str | None = None  # empty for plain numbers; the first time sets this and the next
        self._has_date: bool | None = None
        self._last_s: float | None = None
        self._periods = 0
        self._joins_dates = False
        self._unknown_months: dict[str, int] = {}
        self.dated = False
        self.note: str | None = None

    def are_clocks(self, cells: pa.Array) -> bool:
        """Whether the column holds clock times, and not plain numbers."""
        if self.pattern is None and cells.null_count < len(cells):
            texts = cells.drop_null()[:50].to_pylist() if holds(cells, ":") else []
            forms = (form for text in texts for form in (_CLOCK, _MINUTES) if re.match(form, text))
            self.pattern = next(forms, "")
        return bool(self.pattern)

    def read_clocks(self, cells: pa.Array, dates: pa.Array | None, fault: Fault) -> NDArray[np.float64]:
        """Seconds since midnight or since 1970. Python reads each minute once, and Arrow the seconds."""
        minute, second, after = pc.extract_regex(cells, self.pattern).flatten()
        minutes, minute_at = distinct(minute)
        if dates is not None and self._takes_dates(dates, minutes):
            dated, minute_at = distinct_pairs(distinct(dates), (minutes, minute_at))
            minutes = [f"{day.removesuffix(_MIDNIGHT)} {clock}" for day, clock in dated]
        pairs, which = distinct_pairs((minutes, minute_at), distinct(after))
        starts_s = [self._minute_s(*pair) for pair in pairs]
        if len(self._orders) < len(DATE_ORDERS):  # a later date may have shown which number is the day
            starts_s = [self._minute_s(*pair) for pair in pairs]
        if None in starts_s:
            raise fault(
                int((which == starts_s.index(None)).argmax()),
                "could have the day or the month first. Write dates as 2024-03-01, or put "
                'date_order = "dmy" or date_order = "mdy" in the profile.',
            )
        for mark in ",:":
            second = pc.replace_substring(second, mark, ".") if holds(second, mark) else second
        times_s = np.array(starts_s, np.float64)[which] + to_numpy(second.cast(pa.float64()))
        for row in np.flatnonzero(np.isnan(times_s)).tolist():
            value = read_text(cells[row].as_py() or "", {}, ".")
            times_s[row] = value if np.isnan(value) else UNREADABLE
        return np.asarray(times_s)

    def _takes_dates(self, dates: pa.Array, minutes: list[str]) -> bool:
        """A column of dates beside a clock without any is used if its first rows leave no doubt."""
        if self._has_date is None and self.pattern == _CLOCK and len(minutes[0]) <= len("14:05"):
            texts = [text.removesuffix(_MIDNIGHT) for text in distinct(dates)[0] if re.search(r"\d", text)]
            days = [found.midnight_s if (found := read_surroundings(text, "")) else {} for text in texts]
            orders = self._orders.intersection(*days)
            meanings = {len({day[order] for order in orders}) for day in days}
            self._joins_dates = not dates.null_count and meanings == {1}
            if not self._joins_dates:
                self.note = (
                    "The start is unknown, as the column of dates leaves doubt. Write them as 2024-03-01."
                )
        return self._joins_dates

    def _minute_s(self, text: str, after: str) -> float | None:
        """When a minute begins. NaN if it cannot be read, and None if its date is ambiguous."""
        if self.pattern == _MINUTES:
            return int(text) * 60 if text else np.nan
        match = re.fullmatch(r"(.*?)([0-9]{1,3}):(\d\d)", text)
        found = read_surroundings(match[1], after) if match else None
        if not match or not found:
            return np.nan
        if self._has_date is None:
            self._has_date = bool(found.midnight_s)
        orders = self._orders & found.midnight_s.keys()
        if bool(found.midnight_s) != self._has_date or (self._has_date and not orders):
            return np.nan
        self._orders = orders or self._orders
        midnights_s = {found.midnight_s[order] for order in orders}
        if found.unknown_zone and self._has_date:
            self.note = f"The start is unknown, as the offset of {found.unknown_zone} from UTC is not known."
        months = 0
        if found.unknown_month:
            self.note = f"The start is unknown, as {found.unknown_month!r} is not known as a month."
            months = self._unknown_months.setdefault(found.unknown_month, len(self._unknown_months))
        hours = int(match[2]) % 12 + 12 * (found.half_day == "p") if found.half_day else int(match[2])
        time_s = sum(midnights_s) + 31 * months * DAY_S + hours * HOUR_S + int(match[3]) * 60
        return time_s if len(midnights_s) <= 1 else None

    def microseconds(self, times: NDArray[np.float64], fault: Fault) -> NDArray[np.int64]:
        """For the rows that are kept, in the order of the file."""
        is_first, times_s = self._last_s is None, times
        if not self.pattern:
            if is_first and self._unit_s == 1 and _are_serial_dates(times):
                raise fault(
                    0, "looks like a spreadsheet's count of days. Format the column as date and time."
                )
            with np.errstate(over="ignore"):
                times_s = times * self._unit_s
        elif not self._has_date:
            times_s = self._unwrapped(times, HOUR_S if self.pattern == _MINUTES else DAY_S)
        self._last_s = float(times[-1])
        if (beyond := np.abs(times_s) > MAX_TIME_S).any():
            cause = (
                "is too large for a time. If it counts milliseconds or less, give that unit in the profile."
            )
            raise fault(int(beyond.argmax()), cause)
        if is_first:
            self.dated = not self.note and bool(self._has_date or times_s[0] >= FIRST_DATE_S)
        return np.asarray(np.rint(times_s * 1e6), np.int64)

    def _unwrapped(self, times_s: NDArray[np.float64], period_s: int) -> NDArray[np.float64]:
        """Carry a clock past midnight. It may also jitter back across it, but only by a little."""
        steps_s = np.diff(times_s, prepend=times_s[0] if self._last_s is None else self._last_s)
        turns = (steps_s < -period_s / 2).astype(np.int64) - (steps_s > period_s * 23 / 24)
        periods = self._periods + np.cumsum(turns)
        self._periods = int(periods[-1])
        return times_s + periods * float(period_s)


def _are_serial_dates(times: NDArray[np.float64]) -> bool:
    """Days since 1900 lie near 45,000 and, taken as seconds, would make rows a few microseconds apart."""
    if not 30_000 < times[0] < 60_000 or not np.isfinite(times).all():
        return False
    steps = np.diff(times)
    return bool(np.count_nonzero((steps > 0) & (steps < 2e-4)) > 0.9 * np.count_nonzero(steps))
