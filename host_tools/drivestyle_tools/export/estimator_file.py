"""Write `estimator.bin`. The core's `loading` module describes the format, and reads it."""

import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np

from drivestyle import loading
from drivestyle.loading import FILE_MAGIC, LAYOUT, read_buffers, read_description

from ..model.file import Model
from ..replay.buffers import Buffers, make_buffers, state_identity
from ..vehicles.vehicle import Vehicle


def estimator_bytes(vehicle: Vehicle, model: Model, *, fixed: bool, names: bool = True) -> bytes:
    """Without `names` it lacks what only `Estimator` needs, for firmware that has no heap to read them."""
    buffers = make_buffers(vehicle, model, fixed=fixed)
    description = {
        "vehicle": Path(vehicle.name).name,
        "class": model.vehicle_class,
        "layout": LAYOUT,
        "fixed": fixed,
        "identity": state_identity(vehicle, model, fixed=fixed),
        "buffers": [(name, buffer.dtype.char, len(buffer)) for name, buffer in buffers._asdict().items()],
    }
    if names:
        description |= {"styles": model.style.names, "labels": model.behaviour.labels}
        description["signals"] = _decoded_signals(vehicle)
    text = json.dumps(description, separators=(",", ":"), ensure_ascii=False).encode()
    content = FILE_MAGIC + struct.pack("<I", len(text)) + text + b"".join(map(np.ndarray.tobytes, buffers))
    return content + struct.pack("<I", zlib.crc32(content))


def buffers_in(content: bytes) -> Buffers:
    """ValueError if the file is damaged."""
    file, found = io.BytesIO(content), loading.Buffers()
    read_buffers(file, read_description(file), found)
    return Buffers(**{name: np.array(buffer) for name, buffer in vars(found).items()})


def _decoded_signals(vehicle: Vehicle) -> dict[str, tuple[object, ...]]:
    """What `Estimator.on_signal` needs to know of each column of a signal table."""
    signals: dict[str, tuple[object, ...]] = {}
    for binding in vehicle.for_signal_tables().profile.bindings:
        quantity = binding.quantity
        scale = binding.scale(None) if quantity.units else 1
        scale = int(scale) if scale == int(scale) else scale  # whole readings then need no float
        words = {word: value for word, value in quantity.words.items() if word in ("none", "left", "right")}
        signals[binding.signal] = (
            quantity.kind,
            quantity.signal,
            scale,
            quantity.lowest,
            quantity.highest,
            words,
        )
    return signals
