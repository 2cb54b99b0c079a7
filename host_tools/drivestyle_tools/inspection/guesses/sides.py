"""Which side a radar counts as positive. No DBC says, but in a left bend all it sees swings to the right."""

import numpy as np

from ..traces import Series, Trace, correlation
from .guess import Findings

STEP_S = 0.5
NEAREST_M = 10
MOST_SWING_RAD = 0.1  # in one step; more is another object in the same slot
LEAST_T = 2.5  # of the correlation, so that noise decides one case in a hundred
LEFT_WHEEL = r"\b([fr]l|l[fr]|[vh]l|left)\b|[fr]l$"
RIGHT_WHEEL = r"\b([fr]r|rf|[vh]r|right)\b|[fr]r$"


def _wheels(findings: Findings, side: str) -> list[Trace]:
    return [
        trace
        for trace in findings.called(side, "fault")
        if (trace.bits or 0) > 8 and correlation(findings.speed_kph, trace.by_second) > 0.99
    ]


def _mean_in_steps(trace: Trace, edges_s: Series) -> Series:
    time_s, values = trace.readings
    area = np.cumsum(values * np.diff(time_s, prepend=time_s[0]))
    return np.diff(np.interp(edges_s, time_s, area)) / STEP_S


def _turning_left(findings: Findings, edges_s: Series) -> Series | None:
    """In proportion to the yaw rate. The outer wheels run faster, whatever signs the maker chose."""
    left, right = _wheels(findings, LEFT_WHEEL), _wheels(findings, RIGHT_WHEEL)
    by_wheels = None
    if left and right:
        speeds = [np.mean([_mean_in_steps(each, edges_s) for each in side], axis=0) for side in (left, right)]
        by_wheels = speeds[1] - speeds[0]
    for trace in findings.called(r"yaw|\byr\b|gierrate", r"acc|offset|zero"):
        if trace.varies and (trace.bits or 0) >= 8:
            yaw = _mean_in_steps(trace, edges_s)
            # Without wheels to check it by, it is taken to be positive to the left, as in ISO 8855.
            agreement = 1.0 if by_wheels is None else correlation(by_wheels, yaw)
            if abs(agreement) > 0.5:
                return np.asarray(yaw * np.sign(agreement))
    return by_wheels


def positive_side(findings: Findings, tracks: list[Series]) -> str | None:
    """Each track has rows of time, distance in m and bearing in rad. None if the log does not tell."""
    edges_s = np.arange(0, len(findings.speed_kph), STEP_S)
    turning = _turning_left(findings, edges_s)
    if turning is None or not any(map(len, tracks)):
        return None
    swings = []
    for rows in filter(len, tracks):
        bearings = np.where(rows[:, 1] > NEAREST_M, rows[:, 2], np.nan)
        swing = np.diff(np.interp(edges_s, rows[:, 0], bearings, np.nan, np.nan))
        swings.append(np.where(np.abs(swing) < MOST_SWING_RAD, swing, np.nan))
    seen = np.isfinite(swings).any(axis=0)
    usual = np.nanmedian(np.array(swings)[:, seen], axis=0)
    follows = correlation(turning[seen], usual)
    if not follows or follows**2 * len(usual) < LEAST_T**2 * (1 - follows**2):
        return None
    return "right" if follows > 0 else "left"
