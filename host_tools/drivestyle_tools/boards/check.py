"""Compare a flashed board with the desktop, on a log or on made-up frames."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from drivestyle.saving import trip_parts
from drivestyle.sensing import layout
from drivestyle.sensing.record import ever_heard
from drivestyle.sensing.sampled import SAMPLE_END
from drivestyle.style import layout as style_layout

from ..errors import UserError
from ..logs.batches import Frames
from ..output.terminal import progress_bar
from ..replay.drive_kernel import ROW_STYLE
from ..replay.engine import Engine, Stretch
from ..replay.intake import Intake
from ..replay.source import Source
from ..vehicles.vehicle import Vehicle
from .connection import Connection
from .flashed import Flashed
from .image import core_checksum
from .made_up import made_up_drive
from .push import Pushed, push

Report = dict[str, Any]

# A board's floats are shorter than the desktop's. Its probabilities and forecasts may then differ by 1 %, or
# by this many of the core's units; all else must still be the same.
FLOAT_SLACK = 20
ROUNDED_OUTPUTS = [
    SAMPLE_END + getattr(style_layout, name)
    for name in ("STYLE_PROBABILITY", "NEXT_FUEL", "NEXT_SPEED", "NEXT_PEDAL")
]


def check_log(link: Connection, flashed: Flashed, source: Source, channels: Sequence[str]) -> Report:
    settings, log = flashed.settings, source.log
    if not log:
        raise UserError(f"{source.path} is no CAN log, and a board takes only frames. Give --log a CAN log.")
    if settings.get("core") != core_checksum():
        raise UserError(
            f"{link.port} was flashed by another release, and may rightly differ. Flash it again."
        )
    if not np.array_equal(flashed.buffers().table, source.vehicle.table):
        raise UserError(
            f"{link.port} was flashed for another profile ({settings['vehicle']}). "
            "Give that --vehicle, or flash it again."
        )
    intake = Intake(source.vehicle, source.path.name, channels)
    return _compared(link, flashed, (intake.frames(frames, log.channels) for frames in log.batches()))


def self_test(link: Connection, flashed: Flashed, vehicle: Vehicle) -> Report:
    frames, channels = made_up_drive(vehicle), [bus.name for bus in vehicle.buses]
    return _compared(link, flashed, [Intake(vehicle, "", channels).frames(frames, channels)])


class _Desktop:
    """What `replay --as-board` computes, from the board's own buffers."""

    def __init__(self, flashed: Flashed) -> None:
        self.rows: dict[int, list[int]] = {}  # by the log's second
        self.trips: list[list[int]] = []
        self._engine = Engine(flashed.buffers())

    def overhear(self, batches: Iterable[Frames]) -> Iterator[Frames]:
        for frames in batches:
            self._take(self._engine.frames(frames))
            yield frames
        self._take(self._engine.finish())

    def _take(self, stretches: Iterable[Stretch]) -> None:
        buffers = self._engine.buffers
        for stretch in stretches:
            raw = np.delete(stretch.rows, np.s_[SAMPLE_END:ROW_STYLE], axis=1)
            self.rows.update(zip(map(int, stretch.time_s), raw.tolist(), strict=True))
            if stretch.ends_trip and ever_heard(buffers.state, layout.SPEED):
                self.trips.append([word for part in trip_parts(buffers) for word in part])


def _compared(link: Connection, flashed: Flashed, batches: Iterable[Frames]) -> Report:
    desktop = _Desktop(flashed)
    rows, trips = desktop.rows, desktop.trips
    link.clear_heap(soft_reset=flashed.settings["in_vehicle"])
    with progress_bar("Checking", 1) as update:
        pushed = push(link, desktop.overhear(batches), lambda count: update(0, count / max(len(rows), 1)))
    link.clear_heap(soft_reset=False)
    if not rows:
        raise UserError("The log holds no speed for this vehicle, so nothing was compared. Check --vehicle.")
    fixed = flashed.settings["fixed"]
    differing = [second for second, row in rows.items() if not _agree(pushed.rows.get(second), row, fixed)]
    return {
        "arithmetic": "fixed" if fixed else "float",
        "frames": pushed.frames,
        "rows": len(rows),
        "trips": len(trips),
        "mismatches": len(differing)
        + sum(ours != theirs for ours, theirs in zip_longest(trips, pushed.trips)),
        "first_mismatch_s": min(differing, default=None),
        "allocated_bytes": pushed.allocated_bytes,
        "heap_bytes": pushed.heap_bytes,
        **_times(pushed),
    }


def _agree(board: list[int] | None, desktop: list[int], fixed: bool) -> bool:
    if fixed or board is None:
        return board == desktop
    slack = np.zeros(len(desktop))
    slack[ROUNDED_OUTPUTS] = np.maximum(FLOAT_SLACK, 0.01 * np.abs(desktop)[ROUNDED_OUTPUTS])
    return bool((np.abs(np.subtract(board, desktop)) <= slack).all())


def _times(pushed: Pushed) -> Report:
    """The check calls `listen` only for frames. An empty call and a whole idle wait are timed apart."""
    empty, wait, look, tick, word, step = map(
        pushed.times.__getitem__, ("empty", "wait", "look", "tick", "word", "step")
    )
    frames_us = max(look.total_us - look.count * empty.mean_us, 0)
    seconds = max(word.count, 1) / layout.TICKS_PER_SECOND
    figures = {
        "frame_us": frames_us / max(pushed.frames, 1),
        "word_us": word.mean_us,
        "worst_word_us": word.worst_us,
        "step_us": step.mean_us,
        "worst_step_us": step.worst_us,
        "worst_tick_us": tick.worst_us,
        "second_us": (frames_us + tick.total_us) / seconds + layout.TICKS_PER_SECOND * wait.mean_us,
    }
    return {name: round(value, 2) for name, value in figures.items()}
