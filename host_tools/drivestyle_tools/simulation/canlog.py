"""A drive as a candump log of the frames in demo.dbc."""

import gzip
from collections.abc import Iterator
from typing import BinaryIO

import cantools
import numpy as np
from cantools.database.can import Database, Message
from numpy.typing import NDArray

from ..locations import DBC
from .powertrain import TICK_S
from .sensors import Drive
from .vehicles import Series

FLASHES_PER_S = 1.5
START_S = 1_717_228_800  # 1 June 2024, 08:00 UTC
FRAME_SPACING_US = 500
TICKS_PER_WRITE = 6000

Characters = NDArray[np.uint8]
_DIGITS = np.frombuffer(b"0123456789ABCDEF", np.uint8)


def _held(values: Series) -> Series:
    """Each gap filled with the last value before it."""
    last = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.nan_to_num(values[last])


def _flashing(on: NDArray[np.bool_]) -> Series:
    ticks = np.arange(len(on))
    since_s = (ticks - np.maximum.accumulate(np.where(on, 0, ticks + 1))) * TICK_S
    return (on & (since_s * FLASHES_PER_S % 1 < 0.5)).astype(float)


def _messages(drive: Drive) -> Iterator[tuple[str, dict[str, Series]]]:
    """The frames of one tick, in the order they are sent, with their signals over all ticks."""
    signals = drive.signals
    yield "MOTION", {"SPEED": signals["speed_kph"], "ACCELERATION": signals["accel_mps2"]}
    if "fuel_lph" in signals:
        engine = {"FUEL_RATE": "fuel_lph", "ENGINE_SPEED": "engine_rpm", "GEAR": "gear"}
        yield "ENGINE", {name: signals[quantity] for name, quantity in engine.items()}
    else:
        yield "BATTERY", {"BATTERY_POWER": signals["battery_kw"]}
    controls = {
        "PEDAL": signals["pedal_pct"],
        "BRAKE_PRESSED": signals["brake_pressed"],
        "CRUISE_ACTIVE": signals["cruise_active"],
        "LEFT_LAMP": _flashing(signals["turn_signal"] > 0),
        "RIGHT_LAMP": _flashing(signals["turn_signal"] < 0),
    }
    yield "CONTROLS", controls
    half_m, offset_m = signals["lane_width_m"] / 2, signals["lane_offset_m"]
    yield "LANE", {"LEFT_LINE": half_m - offset_m, "RIGHT_LINE": half_m + offset_m}
    for slot, (ahead_m, left_m) in enumerate(zip(drive.object_ahead_m.T, drive.object_left_m.T, strict=True)):
        track = {
            "SLOT": np.full(len(drive), float(slot)),
            f"VALID_{slot}": np.isfinite(ahead_m).astype(float),
            f"AHEAD_{slot}": _held(ahead_m),
            f"LEFT_{slot}": _held(left_m),
        }
        yield "OBJECTS", track


def _payloads(message: Message, values: dict[str, Series]) -> Characters:
    """Encode all ticks at once; cantools takes one frame at a time."""
    payloads = np.zeros((len(next(iter(values.values()))), 8), np.uint8)
    for name, series in values.items():
        signal = message.get_signal_by_name(name)
        limited = np.clip(np.nan_to_num(series), signal.minimum, signal.maximum)
        raw = np.rint((limited - signal.offset) / signal.scale).astype(np.int64) & ((1 << signal.length) - 1)
        if signal.byte_order == "little_endian":
            words = (raw << signal.start).astype("<i8")
        else:
            words = (raw << (57 - signal.start // 8 * 8 + signal.start % 8 - signal.length)).astype(">i8")
        payloads |= words.view(np.uint8).reshape(-1, 8)
    return payloads[:, : message.length]


def _lines(message: Message, time_us: NDArray[np.int64], payloads: Characters) -> Characters:
    template = f"(0000000000.000000) can0 {message.frame_id:03X}#{'00' * message.length}\n"
    lines = np.tile(np.frombuffer(template.encode(), np.uint8), (len(time_us), 1))
    digits = _DIGITS[time_us[:, None] // 10 ** np.arange(15, -1, -1) % 10]
    lines[:, 1:11], lines[:, 12:18] = digits[:, :10], digits[:, 10:]
    first = template.index("#") + 1
    lines[:, first:-1:2], lines[:, first + 1 : -1 : 2] = _DIGITS[payloads >> 4], _DIGITS[payloads & 15]
    return lines


def write_log(drive: Drive, stream: BinaryIO) -> None:
    """Write gzipped. The same drive gives the same bytes."""
    database = cantools.database.load_file(DBC / "demo.dbc")
    assert isinstance(database, Database)
    frames = []
    for name, values in _messages(drive):
        message = database.get_message_by_name(name)
        frames.append((message, _payloads(message, values), np.isfinite(sum(values.values()))))
    time_us = START_S * 1_000_000 + np.arange(len(drive)) * round(TICK_S * 1e6)
    with gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0) as packed:
        for first in range(0, len(drive), TICKS_PER_WRITE):
            part = slice(first, first + TICKS_PER_WRITE)
            text = np.hstack(
                [
                    _lines(message, time_us[part] + order * FRAME_SPACING_US, payloads[part])
                    * sent[part, None]
                    for order, (message, payloads, sent) in enumerate(frames)
                ]
            )
            packed.write(text[text != 0].tobytes())
