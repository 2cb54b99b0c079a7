"""Vector ASC. python-can's reader takes cut lines for frames and ignores relative times."""

import re
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from .log import wall_clock_us
from .scan.lines import BASE, DELTAS, ORIGIN_US
from .text import TextLog, looks_like_deltas

_SIGN = re.compile(
    rb"^base +(?:hex|dec)\b|"
    rb"^[ \t]{0,32}-?\d{1,12}\.\d{1,9}\s{1,32}(?:\d{1,3}\s{1,32}\w{1,9}|CANFD +\d+)\s{1,32}[RT]x\s",
    re.MULTILINE | re.IGNORECASE,
)
_TIME = re.compile(rb"^[ \t]{0,32}(-?\d{1,12}\.\d{1,9})\s", re.MULTILINE)
_DATE = re.compile(
    r"(\S{3})\S? +(\d\d?) (\d\d?):(\d\d):(\d\d(?:\.\d{1,9})?) +(?:([ap])m )?(?:[a-z]+ )?(\d{4})"
)
_MONTHS = ("jan", "feb", "m.r|mrz", "apr", "ma[yi]", "jun", "jul", "aug", "sep", "o[ck]t", "nov", "de[cz]")
_TIMES_TO_DOUBT_HEADER = 16


class Asc(TextLog):
    format = "Vector ASC"
    scanner = "asc"
    example = "17.876708 1 B4 Rx d 8 00 00 00 00 1D 0B 7A 5E"

    @staticmethod
    def recognises(head: bytes) -> bool:
        return (b" " in head or b"\t" in head) and bool(_SIGN.search(head))

    def _prepare(self, state: NDArray[np.int64]) -> None:
        self._block_start_us = 0
        # Some converters write "relative" above times that count from the start.
        times = _TIME.findall(self.head)
        self._may_be_deltas = len(times) < _TIMES_TO_DOUBT_HEADER or looks_like_deltas(times)

    def _heed(self, line: str, state: NDArray[np.int64]) -> None:
        line = line.lower()
        if line.startswith("base"):
            state[BASE] = 10 if "dec" in line else 16
            state[DELTAS] = "relative" in line and self._may_be_deltas
        elif line.startswith("date"):
            state[ORIGIN_US] = self._block_start_us = _date_us(line)
        elif line.startswith("begin"):
            self._block_start_us = _date_us(line) or self._block_start_us
        elif "start of measurement" in line:
            # Times run on through later trigger blocks, so only the one that opens a measurement dates them.
            state[ORIGIN_US] = self._block_start_us


def _date_us(line: str) -> int:
    """An English or German date such as `Sat Sep 30 03:06:13.191 pm 2017`, or 0."""
    match = _DATE.search(line)
    if not match:
        return 0
    name, day, hour, minute, second, half, year = match.groups()
    month = next((number for number, month in enumerate(_MONTHS, 1) if re.match(month, name)), 0)
    hours = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
    try:
        date = datetime(int(year), month, int(day), hours, int(minute)) + timedelta(seconds=float(second))
    except (ValueError, OverflowError):
        return 0
    return wall_clock_us(date)
