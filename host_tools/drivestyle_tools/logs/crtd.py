"""The CRTD logs of the Open Vehicle Monitoring System."""

import re

from .text import TextLog

_RECORD = re.compile(rb"^\d{1,12}\.\d{1,9} \d?(?:[RT](?:11|29) [0-9A-Fa-f]{1,8}\b|CXX )", re.MULTILINE)


class Crtd(TextLog):
    format = "OVMS CRTD"
    scanner = "crtd"
    example = "1542473901.020305 1R11 0B4 00 00 00 00 1d 0b 7a 5e"

    @staticmethod
    def recognises(head: bytes) -> bool:
        return b" " in head and bool(_RECORD.search(head))
