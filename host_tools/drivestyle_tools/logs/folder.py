"""A folder as one recording, which the logger split into files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..output import kinds
from .batches import Frames
from .log import Log

OVERLAP_US = 1_000_000  # loggers interleave their buses this loosely


class Start(NamedTuple):
    """The first batch of one file."""

    first_us: int
    last_us: int
    dated: bool

    @classmethod
    def of(cls, time_us: NDArray[np.int64], dated: bool) -> "Start":
        return cls(int(time_us[0]), int(time_us[-1]), dated)


def files_in(folder: Path) -> list[Path]:
    """At any depth, with log9 before log10. Hidden files and our own results are no part of a recording."""

    def natural(path: Path) -> list[str]:
        return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]

    paths = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size]
    results = [kind.recognises for kind in (kinds.ROWS, kinds.SUMMARY, kinds.REPORT) if kind.recognises]
    return [
        path
        for path in sorted(paths, key=natural)
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not any(is_result(path) for is_result in results)
    ]


def in_time_order(starts: dict[Path, Start]) -> list[Path]:
    """By their times if they share one clock. If each has its own, they stay in the order of their names."""
    paths = sorted(starts, key=lambda path: starts[path].first_us)
    follow = all(starts[a].last_us <= starts[b].first_us + OVERLAP_US for a, b in pairwise(paths))
    dated = {start.dated for start in starts.values()}
    return paths if dated == {True} or (dated == {False} and follow) else list(starts)


class Overlaps:
    """Refuses dated parts that cover the same time, such as a copy, which would be counted twice."""

    def __init__(self) -> None:
        self._latest: tuple[Path, object, int] | None = None

    def check(self, path: Path, time_us: NDArray[np.int64], trip: object = None) -> None:
        """Call this with each batch of a part that is dated. Parts of different trips may overlap."""
        earlier, earlier_trip, end_us = self._latest or (path, trip, 0)
        if earlier != path and earlier_trip == trip and time_us[0] < end_us - 10 * OVERLAP_US:
            raise UserError(
                f"{path} and {earlier.name} cover the same time, so they are not parts of one recording. "
                "Remove a copy, or name the files in place of their folder."
            )
        self._latest = path, trip, int(time_us[-1])


def left_out_note(folder: Path, paths: list[Path]) -> list[str]:
    names = ", ".join(str(path.relative_to(folder)) for path in paths[:5]) + ", ..." * (len(paths) > 5)
    return [f"Files that hold no part of the recording were left out: {names}."] if paths else []


class FolderLog(Log):
    """The CAN logs in a folder. Channels of the same name are one."""

    def __init__(self, path: Path, open_file: Callable[[Path], Log | None]) -> None:
        super().__init__(path, b"")
        self._open, self._others = open_file, []
        starts = {}
        for file in files_in(path):
            if (log := open_file(file)) and (first := next(log.batches(), None)):
                starts[file], self.format = Start.of(first.time_us, log.dated), log.format
            else:
                self._others.append(file)
        self.parts = in_time_order(starts)
        self.dated = all(start.dated for start in starts.values())
        self._progress = 0.0

    def progress(self) -> float:
        return self._progress

    def _from_start(self) -> Iterator[Frames]:
        self.problems, self.notes = {}, left_out_note(self.path, self._others)
        overlaps = Overlaps()
        for done, log in enumerate(filter(None, map(self._open, self.parts))):
            for frames in log.batches():
                if log.dated:
                    overlaps.check(log.path, frames.time_us)
                self.channels += [name for name in log.channels if name not in self.channels]
                indices = np.array([self.channels.index(name) for name in log.channels], np.int32)
                self._progress = (done + log.progress()) / len(self.parts)
                yield replace(frames, channel=indices.take(frames.channel))
            self.problems |= {
                name: self.problems.get(name, 0) + count for name, count in log.problems.items()
            }
            self.notes += [f"{log.path.name}: {note}" for note in log.notes]
