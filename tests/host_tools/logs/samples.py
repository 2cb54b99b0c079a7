"""Frames to write, and reading them back as plain values."""

import random
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import can

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME
from drivestyle_tools.errors import UserError
from drivestyle_tools.linker import native
from drivestyle_tools.logs import blf, text
from drivestyle_tools.logs.mf4 import records
from drivestyle_tools.logs.reader import open_log

START_S = 1_557_265_716


class Frame(NamedTuple):
    time_us: int
    channel: str
    can_id: int
    payload: bytes | int  # or the type of a frame that has none


def traffic(count, seed=0):
    """Frames of every type, on two buses. The first thirteen hold one of each."""
    chance = random.Random(seed)
    time_us = START_S * 10**6
    messages = []
    for index in range(count):
        extended, kind = index % 3 == 1, index % 13
        length = {3: 0, 5: chance.choice((12, 16, 20, 24, 32, 48, 64)), 7: 0, 9: 0}.get(kind, 8)
        messages.append(
            can.Message(
                timestamp=time_us / 1e6,
                channel=int(index % 4 == 2 and kind != 9),  # python-can logs errors on a candump's first bus
                arbitration_id=0
                if kind == 9
                else chance.getrandbits(chance.choice((8, 29)) if extended else 11),
                is_extended_id=extended and kind != 9,
                is_fd=kind == 5,
                is_remote_frame=kind == 7,
                is_error_frame=kind == 9,
                data=chance.randbytes(chance.randint(1, 7) if kind in (1, 12) else length),
            )
        )
        time_us += chance.randint(1, 4000)
    return messages


def expected_frames(kind, messages):
    return [
        Frame(
            round(message.timestamp * 1e6),
            kind.channels[message.channel],
            message.arbitration_id | EXTENDED * message.is_extended_id,
            ERROR_FRAME
            if message.is_error_frame
            else REMOTE_FRAME
            if message.is_remote_frame
            else bytes(message.data),
        )
        for message in filter(kind.holds, messages)
    ]


def frames_of(log):
    frames = []
    for batch in log.batches():
        columns = (batch.time_us, batch.channel, batch.can_id, batch.length, batch.start)
        assert all(column.flags.c_contiguous and len(column) == len(batch) > 0 for column in columns)
        data = batch.data.tobytes()
        for time_us, channel, can_id, length, start in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            assert channel >= 0 and 0 <= can_id < 2 * EXTENDED
            assert ERROR_FRAME <= length <= 64 and 0 <= start <= len(data) - length
            payload = data[start : start + length] if length >= 0 else length
            frames.append(Frame(time_us, log.channels[channel], can_id, payload))
    return frames


def read(path, content=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    log = open_log(path)
    return log, frames_of(log)


def outcome(path):
    """All that a user can get from a file: frames and notes, one message, or that it is no log."""
    try:
        log = open_log(path)
        return log and (frames_of(log), log.problems, log.notes)
    except UserError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
        return str(error)


@cache
def plain_kernel(module, entry):
    with patch.object(native, "is_compiled", lambda: False):
        return native.kernel.__wrapped__(module, entry)


@contextmanager
def uncompiled():
    """Run the scanners as plain Python, where an index out of bounds raises."""
    with ExitStack() as stack:
        for module in (text, blf, records):
            stack.enter_context(patch.object(module, "kernel", plain_kernel))
        yield
