"""The lane, and the distance to the vehicle ahead."""

from collections.abc import Iterator

import numpy as np

from ...vehicles.quantities import QUANTITIES
from ..traces import Trace
from .guess import Findings, Guess, measure

LEAD = r"(lead|target|tgt|front|ahead|preced|forward|radar|\bacc\b|\bobj)"
DISTANCE = r"(dist|\bdst|tdst|range|\bgap|abstand)"
NOT_LANE = r"range|curv|view|mark\w* width|line width|next|adjacent|\bmap\b"


def _lengths(findings: Findings, name: str, pattern: str, unless: str) -> Iterator[Guess]:
    for trace in findings.called(pattern, unless):
        if guess := measure(trace, QUANTITIES[name], "m", None if trace.place else "m"):
            guess.favour(2, "named so")
            guess.favour(1, "", trace.varies)
            guess.refuse("it never changes", findings.moved and not trace.varies and name != "lane_width")
            yield guess


def lane_offset(findings: Findings) -> Iterator[Guess]:
    pattern = r"lane.*(offset|position|deviation|cent(er|re)|\bc 0\b)|offset.*lane"
    for guess in _lengths(findings, "lane_offset", pattern, NOT_LANE + "|left|right"):
        guess.assume_positive("when the vehicle is left of the centre")
        yield guess


def lane_width(findings: Findings) -> Iterator[Guess]:
    if "lane_offset" in findings.chosen:
        yield from _lengths(findings, "lane_width", r"lane width", NOT_LANE)


def _line(findings: Findings, side: str) -> Iterator[Guess]:
    if "lane_offset" not in findings.chosen:
        pattern = rf"^(?=.*\b({side}|{side[0]}h)\b).*(lane|line|marking)"
        for guess in _lengths(findings, f"{side}_line", pattern, NOT_LANE + "|width"):
            if guess.fault or 0.5 < np.median(np.abs(guess.trace.values)) < 3.5:
                yield guess


def left_line(findings: Findings) -> Iterator[Guess]:
    return _line(findings, "left")


def right_line(findings: Findings) -> Iterator[Guess]:
    return _line(findings, "right")


def empty_raws(trace: Trace) -> list[int]:
    """A distance sensor that sees nothing sends the lowest or the highest value, and does so for long."""
    ends = {trace.values.min(), trace.values.max()} if len(trace.values) else set()
    raws = [
        (int(trace.raw(np.array(end))), end) for end in sorted(ends) if np.mean(trace.values == end) > 0.02
    ]
    highest = (1 << trace.bits) - 4 if trace.bits else 200
    return [raw for raw, value in raws if value <= 0 or raw >= highest or value >= 200]


def without_raws(trace: Trace, raws: list[int]) -> Trace:
    return trace.converted(lambda values: np.where(np.isin(trace.raw(values), raws), np.nan, values))


def lead_distance(findings: Findings) -> Iterator[Guess]:
    """A radar's own objects tell more, and come first."""
    pattern = f"^(?=.*{LEAD}).*{DISTANCE}|headway dist|following dist"
    unless = r"\blat|\by\b|\brel|rate|time|stop|rear|park|\bmap\b"
    for trace in () if "radar" in findings.chosen else findings.called(pattern, unless):
        empty = empty_raws(trace)
        seen = without_raws(trace, empty)
        if guess := measure(seen, QUANTITIES["lead_distance"], "m", None if trace.place else "m"):
            guess.favour(2, "named so")
            guess.favour(1, "", trace.named("lead|preced|ahead"))
            guess.refuse("it never changes", not seen.varies)
            guess.keys |= {"empty": empty} if empty else {}
            yield guess
        elif trace.varies and (trace.bits or 0) >= 7 and not trace.unit:
            yield Guess(trace, fault="it has no unit")
