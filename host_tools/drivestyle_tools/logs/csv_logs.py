"""The two CSV formats that hold frames."""

import re
import string

import numpy as np
from numpy.typing import NDArray

from .scan.python_can import SEXTETS
from .text import TextLog

_BASE64 = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()


def _has_header(head: bytes, *names: bytes) -> bool:
    return bool(re.search(rb'[",;\t ]{1,8}'.join(names), head, re.IGNORECASE))


class CsvLog(TextLog):
    blanks = b' "'
    commas = b",;\t"


class SavvyCan(CsvLog):
    format = "SavvyCAN CSV"
    scanner = "savvycan"
    example = "166064000,000000B4,false,Rx,0,8,00,00,00,00,1D,0B,7A,5E,"

    @staticmethod
    def recognises(head: bytes) -> bool:
        return _has_header(head, b"time stamp", b"id", b"extended", b"(dir|bus)")


class PythonCan(CsvLog):
    format = "python-can CSV"
    scanner = "python_can"
    example = "1557265716.818982,0xb4,0,0,0,8,AAAAAB0Lel4="

    @staticmethod
    def recognises(head: bytes) -> bool:
        return _has_header(head, b"timestamp", b"arbitration_id", b"extended", b"remote", b"error", b"dlc")

    def _prepare(self, state: NDArray[np.int64]) -> None:
        state[SEXTETS : SEXTETS + 256] = [_BASE64.find(byte) for byte in range(256)]
