"""BusMaster's logs, in which each session has a header of its own."""

import re
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from .log import wall_clock_us
from .scan.busmaster import DAY_US, LAST_CLOCK_US
from .scan.lines import BASE, DELTAS, ORIGIN_US
from .text import TextLog


class BusMaster(TextLog):
    format = "BusMaster"
    scanner = "busmaster"
    example = "11:49:53:5661 Rx 1 0x0B4 s 8 00 00 00 00 1D 0B 7A 5E"

    @staticmethod
    def recognises(head: bytes) -> bool:
        return b"*" in head and bool(re.search(rb"^\*\*\*(BUSMASTER|<Time><)", head, re.MULTILINE))

    def _prepare(self, state: NDArray[np.int64]) -> None:
        self._start_us = 0

    def _heed(self, line: str, state: NDArray[np.int64]) -> None:
        setting = line.strip("* ")
        if setting in ("HEX", "DEC"):
            state[BASE] = 16 if setting == "HEX" else 10
        elif setting in ("ABSOLUTE MODE", "RELATIVE MODE"):
            state[ORIGIN_US] = self._start_us
            state[LAST_CLOCK_US] = 0
            state[DELTAS] = setting == "RELATIVE MODE"
        elif setting.startswith("START DATE AND TIME"):
            # Unless a mode follows, times are those of the day.
            self._start_us = _date_us(setting)
            state[LAST_CLOCK_US] = self._start_us % DAY_US
            state[ORIGIN_US] = self._start_us - self._start_us % DAY_US
            state[DELTAS] = False


def _date_us(setting: str) -> int:
    try:
        day, month, year, hour, minute, second, millisecond = map(int, re.findall(r"\d{1,4}", setting))
        return wall_clock_us(datetime(year, month, day, hour, minute, second, 1000 * millisecond))
    except ValueError:
        return 0
