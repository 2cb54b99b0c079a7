"""Turns the time column, of numbers, clock times or dates with times, into microseconds."""

import re

import numpy as np
from numpy.typing import NDArray

from . import scan
from .blocks import Block
from .dates import read_surroundings
from .layout import DATE_ORDERS, Layout

SLOT = 0
HOUR_S = 3600
DAY_S = 24 * HOUR_S
FIRST_DATE_S = 946_684_800  # the year 2000; smaller numbers count from some start of the logger's own
MAX_TIME_S = 10_000_000_000
UNREADABLE = (
    "is not a time that can be read. Write seconds, 14:05:09.250 or 2024-03-01 14:05:09.250 "
    "(a spreadsheet drops the seconds unless the column's format shows them), or remove the row."
)

# Forms of time.
NUMBER, MINUTES, CLOCK, DATE = range(4)
_PERIOD_S = {MINUTES: HOUR_S, CLOCK: DAY_S}
# Excel saves a time with a fraction as minutes and seconds.
_MINUTES = re.compile(r"([0-5]\d):([0-5]\d[.,]\d{1,9})", re.ASCII)


class Times:
    def __init__(self, layout: Layout) -> None:
        self._unit_s = layout.time_unit_s
        self._orders = {layout.date_order} if layout.date_order else set(DATE_ORDERS)
        self._form: int | None = None
        self._last_s: float | None = None
        self._periods = 0
        self.dated = False
        self.unknown_zone: str | None = None

    def read_clocks(self, block: Block) -> NDArray[np.uint8]:
        """Complete the cells that hold a clock time, or mark them as text. Returns each row's form."""
        forms = np.full(len(block.row_starts), NUMBER, np.uint8)
        self._read_surroundings(block, forms)
        rows, texts, which = block.wordings(SLOT, scan.TEXT)
        matches = map(_MINUTES.fullmatch, texts)
        times_s = np.array([int(m[1]) * 60 + float(m[2].replace(",", ".")) if m else -1.0 for m in matches])[
            which
        ]
        rows, times_s = rows[times_s >= 0], times_s[times_s >= 0]
        block.values[SLOT, rows], block.kinds[SLOT, rows], forms[rows] = times_s, scan.CLOCK, MINUTES
        return forms

    def microseconds(
        self, block: Block, forms: NDArray[np.uint8], rows: NDArray[np.intp]
    ) -> NDArray[np.int64]:
        times_s, forms = block.values[SLOT, rows], forms[rows]
        first_block = self._form is None
        form = self._form = int(forms[0]) if self._form is None else self._form
        if (forms != form).any():
            cause = "is not written like the times before it. Use one form in the whole column."
            raise block.fault(rows[(forms != form).argmax()], SLOT, cause)
        if form in _PERIOD_S:
            times_s = self._unwrapped(times_s, _PERIOD_S[form])
        elif form == NUMBER:
            if first_block and self._unit_s == 1 and _are_serial_dates(times_s):
                cause = "looks like a spreadsheet's count of days. Format the column as date and time."
                raise block.fault(rows[0], SLOT, cause)
            with np.errstate(over="ignore"):
                times_s = times_s * self._unit_s
        if (beyond := np.abs(times_s) > MAX_TIME_S).any():
            cause = (
                "is too large for a time. If it counts milliseconds or less, give that unit in the profile."
            )
            raise block.fault(rows[beyond.argmax()], SLOT, cause)
        if first_block:
            self.dated = not self.unknown_zone and (form == DATE or bool(times_s[0] >= FIRST_DATE_S))
        return np.asarray(np.rint(times_s * 1e6), np.int64)

    def _read_surroundings(self, block: Block, forms: NDArray[np.uint8]) -> None:
        rows, texts, which = block.wordings(SLOT, scan.CLOCK)
        found = [read_surroundings(text) for text in texts]
        for each in found:
            self.unknown_zone = self.unknown_zone or (each.unknown_zone if each else None)
            if each and self._orders & each.midnight_s.keys():
                self._orders &= each.midnight_s.keys()
        # For each wording: its form, its midnight, and where its half of the day begins.
        facts = np.full((len(found), 3), np.nan)
        for index, each in enumerate(found):
            if not each:
                continue
            midnights_s = {time_s for order, time_s in each.midnight_s.items() if order in self._orders}
            if len(midnights_s) > 1:
                raise block.fault(
                    rows[(which == index).argmax()],
                    SLOT,
                    "could have the day or the month first. Write dates as 2024-03-01, or put "
                    'date_order = "dmy" or date_order = "mdy" in the profile.',
                )
            if midnights_s or not each.midnight_s:
                half_s = {"a": 0, "p": DAY_S / 2, None: np.nan}[each.half_day]
                facts[index] = DATE if midnights_s else CLOCK, sum(midnights_s), half_s
        times_s = block.values[SLOT, rows]
        if not np.isnan(facts[:, 2]).all():
            half_s = facts[which, 2]
            times_s = np.where(np.isnan(half_s), times_s, times_s % (DAY_S / 2) + half_s)
        block.values[SLOT, rows] = times_s + facts[which, 1]
        forms[rows] = np.nan_to_num(facts[:, 0])[which]
        block.kinds[SLOT, rows[np.isnan(facts[:, 0])[which]]] = scan.TEXT

    def _unwrapped(self, times_s: NDArray[np.float64], period_s: int) -> NDArray[np.float64]:
        """Carry a clock past midnight. It may also jitter back across it, but only by a little."""
        steps_s = np.diff(times_s, prepend=times_s[0] if self._last_s is None else self._last_s)
        turns = (steps_s < -period_s / 2).astype(np.int64) - (steps_s > period_s * 23 / 24)
        periods = self._periods + np.cumsum(turns)
        self._last_s, self._periods = float(times_s[-1]), int(periods[-1])
        return times_s + periods * float(period_s)


def _are_serial_dates(times: NDArray[np.float64]) -> bool:
    """Days since 1900 lie near 45,000 and, taken as seconds, would make rows a few microseconds apart."""
    if not 30_000 < times[0] < 60_000 or not np.isfinite(times).all():
        return False
    steps = np.diff(times)
    return bool(np.count_nonzero((steps > 0) & (steps < 2e-4)) > 0.9 * np.count_nonzero(steps))
