"""The six buffers of the core, as they are before the first frame."""

import json
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour.layout import TRIP_SCORES_END
from drivestyle.sensing.layout import LEARNT_RATIOS, STATE_SIZE
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style.layout import STYLE_OUTPUTS

from ..errors import UserError
from ..model.file import Model, model_checksum
from ..vehicles.vehicle import Vehicle


class Buffers(NamedTuple):
    """In the order that `tick` takes them."""

    table: NDArray[np.int32]
    state: NDArray[np.int32]
    styling: NDArray[np.int32]
    mixture: NDArray[Any]
    lexicon: NDArray[np.uint8]
    scoring: NDArray[np.int32]

    def checksum(self) -> int:
        return zlib.crc32(b"".join(buffer.tobytes() for buffer in self))


def state_identity(vehicle: Vehicle, model: Model, *, fixed: bool) -> int:
    """Whose saved state this is. It rests on what the user gave, so that it outlives changes to the core."""
    return zlib.crc32(json.dumps([vehicle.signature, model_checksum(model), fixed]).encode())


def make_buffers(vehicle: Vehicle, model: Model | None, *, fixed: bool) -> Buffers:
    """Without a model, they serve only to sense."""
    state = np.zeros(STATE_SIZE, np.int32)
    if model is None:
        styling, scoring = (np.full(size, UNKNOWN, np.int32) for size in (STYLE_OUTPUTS, TRIP_SCORES_END))
        mixture = np.zeros(1, np.int32 if fixed else np.float64)
        return Buffers(vehicle.table, state, styling, mixture, np.zeros(1, np.uint8), scoring)
    if vehicle.electric != (model.vehicle_class == "electric"):
        raise UserError(
            f"The model is for the class {model.vehicle_class}, and {vehicle.name} is of the class "
            f"{vehicle.profile.vehicle_class}: fuel and battery power do not compare. Train on this vehicle."
        )
    state[LEARNT_RATIOS : LEARNT_RATIOS + len(model.gear_seconds)] = model.gear_seconds
    return Buffers(
        vehicle.table, state, *model.style.buffers(vehicle.profile.gears, fixed), *model.behaviour.buffers()
    )
