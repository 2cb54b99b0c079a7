"""Records frames as gzipped candump logs in a folder, and deletes its oldest logs to stay within a limit."""

import gzip
import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME

from ..logs.batches import Frames
from .background import Background
from .claims import OWNER_ONLY_FILE, OWNER_ONLY_FOLDER

OWN_NAME = re.compile(r"drivestyle-(\d{6,})\.log\.gz")  # numbered, since a Pi does not know the date
LOGS_PER_LIMIT = 8
WRITE_EVERY_US = 2_000_000
FRAMES_PER_MEMBER = 2000


class Recorder:
    """Each write is a whole gzip member, so a power cut costs only what was not yet written."""

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        folder.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        self._folder, self._limit_bytes = folder, limit_bytes
        numbered = {int(m[1]): path for path in folder.iterdir() if (m := OWN_NAME.fullmatch(path.name))}
        self._sizes = {numbered[number]: numbered[number].stat().st_size for number in sorted(numbered)}
        self._number = max(numbered, default=0)
        self._log: Path | None = None
        self._waiting: list[Frames] = []
        self._background = Background(f"The recording in {folder}")

    def add(self, frames: Frames | None, until_us: int | None) -> None:
        if frames:
            self._waiting.append(frames)
        if self._waiting and until_us is not None and until_us - self._waiting[0].time_us[0] > WRITE_EVERY_US:
            self._hand_over()

    def close(self) -> None:
        self._hand_over()
        self._background.close()

    def _hand_over(self) -> None:
        self._background.submit(partial(self._write, self._waiting))
        self._waiting = []

    def _write(self, batches: list[Frames]) -> None:
        lines = [line for frames in batches for line in _candump_lines(frames)]
        for first in range(0, len(lines), FRAMES_PER_MEMBER):
            text = "".join(lines[first : first + FRAMES_PER_MEMBER]).encode()
            self._append(gzip.compress(text, compresslevel=3), sync=first + FRAMES_PER_MEMBER >= len(lines))

    def _append(self, member: bytes, sync: bool) -> None:
        # After a failed write the log may end in half a member, and nothing behind that could be read.
        log, self._log = self._log, None
        if log is None or self._sizes[log] + len(member) > self._limit_bytes // LOGS_PER_LIMIT:
            log = self._new_log()
        while len(self._sizes) > 1 and sum(self._sizes.values()) + len(member) > self._limit_bytes:
            oldest = next(iter(self._sizes))
            oldest.unlink(missing_ok=True)
            del self._sizes[oldest]
        try:
            with log.open("ab") as file:
                file.write(member)
                file.flush()
                if sync:
                    os.fsync(file.fileno())
            self._log = log
        finally:
            self._sizes[log] = log.stat().st_size
            if not self._sizes[log]:  # a full disk must not fill with empty logs
                log.unlink()
                del self._sizes[log]

    def _new_log(self) -> Path:
        self._number += 1
        log = self._folder / f"drivestyle-{self._number:06}.log.gz"
        log.touch(OWNER_ONLY_FILE, exist_ok=False)  # a bus carries the VIN, and often positions
        self._sizes[log] = 0
        return log


def _candump_lines(frames: Frames) -> Iterator[str]:
    digits = frames.data.tobytes().hex().upper()
    columns = (frames.time_us, frames.channel, frames.can_id, frames.length, frames.start)
    for time_us, channel, can_id, length, start in zip(*(column.tolist() for column in columns), strict=True):
        name = f"{can_id - EXTENDED:08X}" if can_id & EXTENDED else f"{can_id:03X}"
        if length == ERROR_FRAME:
            frame = "20000080#0000000000000000"
        elif length == REMOTE_FRAME:
            frame = f"{name}#R"
        else:
            frame = f"{name}{'##0' if length > 8 else '#'}{digits[2 * start : 2 * (start + length)]}"
        yield f"({time_us // 1_000_000}.{time_us % 1_000_000:06}) can{channel} {frame}\n"
