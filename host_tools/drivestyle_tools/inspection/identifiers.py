"""The identifiers of a log, for a reader who has no DBC file and must find the signals."""

import numpy as np

from drivestyle.sensing.frames import EXTENDED

from ..output.terminal import print_table, say
from .survey import Stream, Survey

MOST_LISTED = 400
MOVES, COUNTS = "**", "++"
COUNTING_SHARE = 0.8


def _byte(values: np.ndarray) -> str:
    """Its value in hex, if it has only one."""
    if values.min() == values.max():
        return f"{values[0]:02X}"
    # A rolling counter fills either half of a byte, or the lowest two bits of a half, and wraps round.
    steps = (np.diff((values >> shift).astype(int)) & mask for shift in (0, 4) for mask in (15, 3))
    counts = len(values) > 8 and any(np.mean(each == 1) > COUNTING_SHARE for each in steps)
    return COUNTS if counts else MOVES


def _bytes(stream: Stream | None) -> str:
    if stream is None:
        return ""
    return " ".join(_byte(column[stream.length > at]) for at, column in enumerate(stream.payload.T))


def print_identifiers(survey: Survey) -> None:
    found = [(bus, can_id) for bus in survey.buses for can_id in sorted(bus.counts)]
    if not found:
        return
    rows = []
    for bus, can_id in found[:MOST_LISTED]:
        count = bus.counts[can_id]
        rate_hz = count / bus.duration_s if bus.duration_s else 0
        rate = f"{rate_hz:,.{int(rate_hz < 9.95)}f} Hz" if count > 1 and rate_hz >= 0.05 else "seldom"
        name = f"{can_id - EXTENDED:08X}" if can_id & EXTENDED else f"{can_id:03X}"
        rows.append([bus.name, name, f"{count:,}", rate, _bytes(survey.streams.get((bus.name, can_id)))])
    say("")
    print_table(["Channel", "Identifier", "Frames", "Rate", f"Bytes: {MOVES} moves, {COUNTS} counts"], rows)
    if len(found) > MOST_LISTED:
        say(f"And {len(found) - MOST_LISTED:,} more identifiers.")
    say("")
