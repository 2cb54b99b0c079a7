"""The two CSV formats that hold frames."""

import re
import string

import numpy as np
from numpy.typing import NDArray

from .scan.python_can import SEXTETS
from .scan.savvycan import TIME_UNIT_US
from .text import TextLog

_BASE64 = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()
_TIME_AND_ID = re.compile(rb'^"?(-?\d{1,18}(?:\.\d{1,9})?)[",;\t ]{1,8}(\w{1,10})', re.MULTILINE)
_TIME_UNITS = {"microseconds": 1, "milliseconds": 1000, "seconds": 1_000_000}
_SHORTEST_PERIOD_US = 2500  # of a bus's typical identifier; real ones have 10 to 1,000 ms


def _has_header(head: bytes, *names: bytes) -> bool:
    return b"extended" in head.lower() and bool(re.search(rb'[",;\t ]{1,8}'.join(names), head, re.IGNORECASE))


class CsvLog(TextLog):
    blanks = b' "'
    commas = b",;\t"


class SavvyCan(CsvLog):
    format = "SavvyCAN CSV"
    scanner = "savvycan"
    example = "166064000,000000B4,false,Rx,0,8,00,00,00,00,1D,0B,7A,5E,"

    @staticmethod
    def recognises(head: bytes) -> bool:
        return _has_header(head, b"time ?stamp", b"id", b"extended", b"(dir|bus)")

    def _prepare(self, state: NDArray[np.int64]) -> None:
        """SavvyCAN counts microseconds, but loggers that write its format also use larger units."""
        times: dict[bytes, list[float]] = {}
        for time, can_id in _TIME_AND_ID.findall(self.head):
            times.setdefault(can_id, []).append(float(time))
        periods = [np.ptp(each) / (len(each) - 1) for each in times.values() if len(each) >= 4]
        period = np.median(periods) if periods else 0
        fitting = (unit for unit, size in _TIME_UNITS.items() if period * size >= _SHORTEST_PERIOD_US)
        unit = next(fitting, "microseconds")
        state[TIME_UNIT_US] = _TIME_UNITS[unit]
        if unit != "microseconds":
            self.notes.append(
                f"The times were read as {unit}. In SavvyCAN's usual unit, microseconds, "
                f"a typical identifier would come {1e6 / period:,.0f} times a second."
            )


class PythonCan(CsvLog):
    format = "python-can CSV"
    scanner = "python_can"
    example = "1557265716.818982,0xb4,0,0,0,8,AAAAAB0Lel4="

    @staticmethod
    def recognises(head: bytes) -> bool:
        return _has_header(head, b"timestamp", b"arbitration_id", b"extended", b"remote", b"error", b"dlc")

    def _prepare(self, state: NDArray[np.int64]) -> None:
        state[SEXTETS : SEXTETS + 256] = [_BASE64.find(byte) for byte in range(256)]
