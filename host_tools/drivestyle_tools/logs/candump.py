"""The log files and the screen output of can-utils' candump."""

import re

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from .scan.lines import DELTAS
from .text import TextLog, looks_like_deltas

_FRAME = rb"[^\s(]{1,64} +(?:[RT]X \S \S +)?[0-9A-Fa-f]{1,8}(?:#| +[\[{]\w\w?[\]}])"
_TIMED = re.compile(rb"\([-\d :.]{1,40}\)[ \t]+" + _FRAME)
_UNTIMED = re.compile(rb"^ {0,32}" + _FRAME, re.MULTILINE)
_SHORT_TIME = re.compile(rb"\((0\d\d\.\d{1,9})\)")  # as `-tz` and `-td` both write it


class Candump(TextLog):
    format = "candump"
    scanner = "candump"
    example = "(1557265716.818982) can0 0B4#000000001D0B7A5E"

    @staticmethod
    def recognises(head: bytes) -> bool:
        has_marks = any(mark in head for mark in b"#[{")  # this spares most tables the search
        return has_marks and bool(_TIMED.search(head) or _UNTIMED.search(head))

    def _prepare(self, state: NDArray[np.int64]) -> None:
        if not _TIMED.search(self.head):
            raise UserError(
                f"{self.path}: this candump output has no times. Record with `candump -l` or `-ta`."
            )
        times = _SHORT_TIME.findall(self.head)
        whole_seconds = all(float(time).is_integer() for time in times)
        state[DELTAS] = not whole_seconds and looks_like_deltas(times)
