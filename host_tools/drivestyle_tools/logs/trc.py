"""PEAK TRC, of any version. python-can's reader takes cut lines for frames."""

import re
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from .log import wall_clock_us
from .scan.lines import MAX_SETTINGS, ORIGIN_US
from .scan.trc import COLUMNS
from .text import TextLog

_SIGN = re.compile(rb"^;\$FILEVERSION=|^ {0,9}\d{1,12}\) {1,16}\d{1,12} +[0-9A-F]{4,8} +\d ", re.MULTILINE)
_FIXED_COLUMNS = {"1.0": "NOIlD", "1.1": "NOTIlD", "1.2": "NOBTIlD", "1.3": "NOBTIRlD", "2.0": "NOTIdlD"}
_VALID_COLUMNS = re.compile(rf"(?=.*O)(?=.*I)(?=.*[lL])[A-Za-z]{{3,{MAX_SETTINGS - 1}}}D")
_DAY_ZERO = datetime(1899, 12, 30)


class Trc(TextLog):
    format = "PEAK TRC"
    scanner = "trc"
    example = "3) 3109.5 Rx 18EEFF27 8 00 00 20 38 00 1E 00 00"

    @staticmethod
    def recognises(head: bytes) -> bool:
        return bool(_SIGN.search(head))

    def _prepare(self, state: NDArray[np.int64]) -> None:
        self._set_columns(_FIXED_COLUMNS["1.0"], state)

    def _heed(self, line: str, state: NDArray[np.int64]) -> None:
        key, _, value = line.removeprefix(";$").strip().partition("=")
        if key == "FILEVERSION":
            self._set_columns(_FIXED_COLUMNS.get(value, "NOTBIdRLD"), state)
        elif key == "COLUMNS":
            self._set_columns(re.sub("[, ]", "", value), state)
        elif key == "STARTTIME" and re.fullmatch(r"\d{1,6}([.,]\d*)?", value):
            state[ORIGIN_US] = wall_clock_us(_DAY_ZERO + timedelta(days=float(value.replace(",", "."))))

    def _set_columns(self, letters: str, state: NDArray[np.int64]) -> None:
        if not _VALID_COLUMNS.fullmatch(letters):
            raise self._refusal(
                state, "must list the columns O, I, L and, last, D. Record the trace with them."
            )
        state[COLUMNS : COLUMNS + len(letters)] = [*letters[:-1].encode(), 0]
