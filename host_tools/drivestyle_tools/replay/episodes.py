"""Episodes worth telling a driver of, found in the rows, and a sentence for each.

Every figure in a sentence is read from the rows of its episode, so that the driver can look it up.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour import layout
from drivestyle.behaviour.evidence import CRAWLING_SPEED
from drivestyle.behaviour.steering import LONGEST_SWING_TICKS, NEW_LANE_MM
from drivestyle.sensing import sampled
from drivestyle.sensing.sampled import CLEAR, UNKNOWN

from ..model.behaviour_words import STEADY_MM_S2, features_of
from ..vehicles.harsh_limits import CAR_LIMITS, HarshLimits
from .drive_kernel import ROW_ACCELERATION, ROW_BEHAVIOUR, ROW_BRAKE

Column = NDArray[np.float64]
# These pass over NaN as np.nanmin and np.nanmax do, at a fifth of the cost on a few rows.
_least, _greatest = np.fmin.reduce, np.fmax.reduce

# What few cars exceed, in m/s², at each of these speeds in km/h.
SPEEDS_KPH, HARD_ACCELERATION, HARD_BRAKING, HARD_CORNERING = (30, 100), (2.2, 1.0), (2.6, 1.8), (3.4, 2.5)
COASTING_MPS2 = 1.0  # no gentler slowing is told as braking
LAG_S = 2  # by which the acceleration from speed trails the speed
LEAST_CHANGE_KPH = 5
FAR_TOO_FAST_KPH, GRAVE_SPEEDING_KPH = 15, 75  # beyond the speed that counts for nothing
CLOSE_S, ROOMY_S = 1.4, (2.0, 4.5)
WEAVING_S, SOME_WEAVING_M, WEAVING_M = 10, 0.5, 1.5  # the travel to each side within that time
STEADY_KPH, STEADY_RANGE_KPH, STEADY_DRIFT_KPH = 30, 6, 2
STEADY_S, ROOMY_FOR_S = 30, 20


class Seconds(NamedTuple):
    """Rows, in their units. NaN is unknown."""

    time_s: Column
    speed: Column
    acceleration: Column  # as the rows give it: from a sensor, if there is one
    slope: Column  # from speed
    brake: Column
    headway: Column
    lateral: Column
    offset: Column
    word: Column

    def part(self, first: int, end: int) -> "Seconds":
        """A view, which keeps all the rows in memory."""
        return Seconds(*[column[first:end] for column in self])

    def copy(self) -> "Seconds":
        return Seconds(*[column.copy() for column in self])


def seconds_of(time_s: Column, rows: NDArray[np.int32]) -> Seconds:
    def column(field: int, per_unit: int = 1) -> Column:
        values = rows[:, field].astype(np.float64)
        values[(values == UNKNOWN) | (values == CLEAR)] = np.nan
        return values / per_unit

    speed, sensed = column(sampled.SAMPLE_SPEED, 100), column(ROW_ACCELERATION, 1000)
    slope = column(ROW_BEHAVIOUR + layout.ACCELERATION, 1000)
    return Seconds(
        time_s=time_s.copy(),
        speed=speed,
        acceleration=np.where(np.isnan(sensed), slope, sensed),
        slope=slope,
        brake=column(ROW_BRAKE),
        headway=3.6
        * column(sampled.SCENE_LEAD, 1000)
        / np.where(speed * 100 >= CRAWLING_SPEED, speed, np.nan),
        lateral=column(sampled.SCENE_LATERAL_ACCELERATION, 1000),
        offset=column(sampled.SCENE_LANE_OFFSET, 1000),
        word=column(ROW_BEHAVIOUR + layout.WORD),
    )


@dataclass(frozen=True)
class Episode:
    kind: str
    gravity: float  # about 1 for a moment at a harsh limit; below 0 for calm driving
    notable: bool  # the others are told only if a verdict would otherwise lack a reason
    seconds: Seconds

    @property
    def text(self) -> str:
        return _SENTENCES[self.kind](self.seconds)


def _duration(rows: Seconds) -> str:
    seconds = len(rows.speed)
    return f"{seconds} s" if seconds < 120 else f"{seconds // 60} min"


def _setting(rows: Seconds) -> str:
    low, high = (f"{speed:.0f}" for speed in (_least(rows.speed), _greatest(rows.speed)))
    return f"for {_duration(rows)} at {low if low == high else f'{low} to {high}'} km/h"


def _change(rows: Seconds, sign: int) -> str:
    end = int(np.fmax(sign * rows.speed, -np.inf).argmax())
    verb = "Sped up" if sign > 0 else "Slowed" if (rows.brake == 0).all() else "Braked"
    peak = _greatest(sign * rows.acceleration)
    text = f"{verb} from {rows.speed[0]:.0f} to {rows.speed[end]:.0f} km/h in {end} s"
    # The rows' acceleration is smoothed. Over a second or two, its peak can be below the speeds' own mean.
    return (
        f"{text}, at up to {peak:.1f} m/s²"
        if abs(rows.speed[end] - rows.speed[0]) / 3.6 / end < peak + 0.1
        else text
    )


def _weaving(rows: Seconds) -> str:
    ends = (
        f"{abs(m):.1f} m {'left' if m > 0 else 'right'}"
        for m in (_greatest(rows.offset), _least(rows.offset))
    )
    return f"Weaved between {' and '.join(ends)} of the lane's centre, {_setting(rows)}"


_SENTENCES: dict[str, Callable[[Seconds], str]] = {
    "hard_acceleration": lambda rows: _change(rows, 1),
    "hard_braking": lambda rows: _change(rows, -1),
    "close_following": lambda rows: (
        f"As little as {_least(rows.headway):.1f} s behind the car ahead, {_setting(rows)}"
    ),
    "high_speed": lambda rows: f"Drove {_setting(rows)}",
    "hard_cornering": lambda rows: (
        f"Cornered at up to {_greatest(np.abs(rows.lateral)):.1f} m/s², {_setting(rows)}"
    ),
    "weaving": _weaving,
    "lane_change": lambda rows: f"Signalled a lane change {_setting(rows)}",
    "roomy_following": lambda rows: (
        f"At least {_least(rows.headway):.1f} s behind the car ahead, {_setting(rows)}"
    ),
    "steady_pace": lambda rows: f"Kept a steady pace {_setting(rows)}",
}


def _runs(holds: NDArray[np.bool_], fewest: int = 1) -> NDArray[np.intp]:
    """The first index and the end of each run of at least so many."""
    padded = np.concatenate(([False], holds, [False]))
    runs = (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)
    return np.asarray(runs[runs[:, 1] - runs[:, 0] >= fewest])


class Finder:
    """Of each kind of episode in the rows, it gives the `most` gravest, and `minor` that are not notable."""

    def __init__(self, rows: Seconds, limits: HarshLimits, free_kph: float, most: int, minor: int) -> None:
        self.rows, self.limits, self.most, self.minor = rows, limits, most, minor
        self.judged = ~np.isnan(rows.word) & ~np.isnan(rows.speed)
        self.speeding = rows.speed - free_kph
        self.signal = features_of(np.fmax(rows.word, 0).astype(int)).signal
        self.adverse = np.zeros(len(rows.speed), bool)

    def episodes(self) -> Iterator[Episode]:
        rows, limits = self.rows, self.limits
        for kind, sign, least, hard, limit, cars in (
            (
                "hard_acceleration",
                1,
                STEADY_MM_S2 / 1000,
                HARD_ACCELERATION,
                limits.acceleration_mps2,
                CAR_LIMITS.acceleration_mps2,
            ),
            ("hard_braking", -1, COASTING_MPS2, HARD_BRAKING, limits.braking_mps2, CAR_LIMITS.braking_mps2),
        ):
            slope = sign * rows.slope
            notable = slope >= np.interp(rows.speed, SPEEDS_KPH, hard) * limit / cars
            for first, end, gravity, told in self._gravest(slope >= least, notable, slope / limit):
                if (manoeuvre := self._manoeuvre(first, end, sign)) is not None:
                    yield Episode(kind, gravity, told, manoeuvre)

        closeness = limits.close_following_s / rows.headway.clip(0.1)
        lateral = np.abs(rows.lateral) / limits.cornering_mps2
        hard_lateral = np.interp(rows.speed, SPEEDS_KPH, HARD_CORNERING) / CAR_LIMITS.cornering_mps2
        travel = self._weaving_m()
        for kind, holds, notable, severity, fewest in (
            ("close_following", closeness > 1, closeness > 1, closeness, 3),
            ("close_following", (rows.headway < CLOSE_S) & (closeness <= 1), closeness > 1, closeness, 3),
            (
                "high_speed",
                self.speeding > 0,
                self.speeding >= FAR_TOO_FAST_KPH,
                0.5 + self.speeding / (2 * GRAVE_SPEEDING_KPH),
                3,
            ),
            ("hard_cornering", lateral >= 0.7 * hard_lateral, lateral >= hard_lateral, lateral, 1),
            ("weaving", travel >= SOME_WEAVING_M, travel >= WEAVING_M, travel / (2 * WEAVING_M), WEAVING_S),
        ):
            for first, end, gravity, told in self._gravest(holds, notable, severity, fewest):
                yield Episode(kind, gravity, told, rows.part(first, end))
        yield from self._calm()

    def _gravest(
        self, holds: NDArray[np.bool_], notable: NDArray[np.bool_], severity: Column, fewest: int = 1
    ) -> Iterator[tuple[int, int, float, bool]]:
        """Runs in which something `holds`. One is notable if any of its seconds is."""
        holds = holds & self.judged
        if not holds.any():
            return
        self.adverse |= holds & notable
        if not len(runs := _runs(holds, fewest)):
            return
        peaks, told = (
            np.maximum.reduceat(np.append(np.where(holds, values, 0), 0), runs.ravel())[::2]
            for values in (severity, notable)
        )
        gravity = peaks**2 * (runs[:, 1] - runs[:, 0]) ** 0.25
        order = np.argsort(-gravity, kind="stable")
        for is_told, most in ((True, self.most), (False, self.minor)):
            for index in order[told[order] == is_told][:most].tolist():
                yield runs.item(index, 0), runs.item(index, 1), gravity.item(index), is_told

    def _manoeuvre(self, first: int, end: int, sign: int) -> Seconds | None:
        """From where the speed began to change. None if the speeds and the acceleration disagree."""
        speed, earliest = sign * self.rows.speed, max(first - LAG_S, 0)
        start = first - int(np.fmin(speed[earliest : first + 1][::-1], np.inf).argmin())
        # It looks two rows back, since a speed that is read every 2 s stands in two.
        while (
            start > 1 and speed[start - 1] <= speed[start] >= min(speed[start - 2 : start]) + LEAST_CHANGE_KPH
        ):
            start -= 1
        while end < len(speed) and speed[end] - speed[end - 1] >= LEAST_CHANGE_KPH:
            end += 1
        last = start + int(np.fmax(speed[start:end], -np.inf).argmax())
        change, peak = speed[last] - speed[start], _greatest(sign * self.rows.acceleration[start:end])
        if change < LEAST_CHANGE_KPH or peak <= 0:
            return None
        # A value that a logger held has been changing since it was read.
        while start and speed[start - 1] == speed[start] and change / 3.6 > 2 * peak * (last - start):
            start -= 1
        return self.rows.part(start, end) if change / 3.6 <= 2 * peak * (last - start) else None

    def _weaving_m(self) -> Column:
        """The lesser of the travel to the left and to the right, in the seconds around each.

        As in the core, neither a change to another lane's offset nor a signalled move is travel.
        """
        if np.isnan(self.rows.offset).all():
            return self.rows.offset
        steps = np.diff(self.rows.offset, prepend=np.nan)
        jumps = np.abs(steps) >= NEW_LANE_MM / 1000
        lone = jumps & (np.convolve(jumps, np.ones(LONGEST_SWING_TICKS // 10))[: len(steps)] < 2)
        steps = np.where(lone | (self.signal > layout.STRAIGHT), 0, np.nan_to_num(steps))
        left, right = (np.convolve(side.clip(0), np.ones(WEAVING_S)) for side in (steps, -steps))
        return np.asarray(np.minimum(left, right)[WEAVING_S // 2 :][: len(steps)])

    def _calm(self) -> Iterator[Episode]:
        rows, calm = self.rows, self.judged & ~self.adverse & (self.speeding <= 0)
        steady = calm & (rows.speed >= STEADY_KPH) & (np.abs(rows.slope) < 2 * STEADY_MM_S2 / 1000)
        for kind, runs in (
            (
                "lane_change",
                _runs(self.judged & np.isin(self.signal, (layout.LEFT_CHANGE, layout.RIGHT_CHANGE))),
            ),
            (
                "roomy_following",
                _runs(calm & (rows.headway >= ROOMY_S[0]) & (rows.headway < ROOMY_S[1]), ROOMY_FOR_S),
            ),
            (
                "steady_pace",
                [part for run in _runs(steady, STEADY_S).tolist() for part in self._level_parts(*run)],
            ),
        ):
            for first, end in sorted(runs, key=lambda run: run[0] - run[1])[: self.most]:
                yield Episode(kind, -1 / (end - first), True, rows.part(first, end))

    def _level_parts(self, first: int, end: int) -> Iterator[tuple[int, int]]:
        """Those in which the speed stays within a narrow range, so that a slow climb is no steady pace."""
        while end - first >= STEADY_S:
            speed = self.rows.speed[first:end]
            ranges = np.maximum.accumulate(speed) - np.minimum.accumulate(speed)
            length = int(np.searchsorted(ranges, STEADY_RANGE_KPH, side="right"))
            third = length // 3
            if (
                length >= STEADY_S
                and abs((speed[:third] - speed[length - third : length]).mean()) <= STEADY_DRIFT_KPH
            ):
                yield first, first + length
            first += length
