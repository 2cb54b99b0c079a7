"""The buffers of the core, as they are before the first frame."""

import json
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivestyle.behaviour.layout import TRIP_SCORES_END
from drivestyle.coaching.layout import COACH_OUTPUTS
from drivestyle.sensing.layout import LEARNT_RATIOS, STATE_SIZE
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style.layout import STYLE_OUTPUTS

from ..errors import UserError
from ..model.behaviour import BehaviourModel
from ..model.file import Model
from ..model.fuel import coach_buffer
from ..model.style import StyleModel
from ..vehicles.harsh_limits import CAR_LIMITS, HarshLimits
from ..vehicles.profile_file import built_in_names
from ..vehicles.vehicle import Vehicle


class Buffers(NamedTuple):
    """In the order that `tick` takes them."""

    table: NDArray[np.int32]
    state: NDArray[np.int32]
    style: NDArray[np.int32]
    mixture: NDArray[Any]
    lexicon: NDArray[np.uint8]
    behaviour: NDArray[np.int32]
    coach: NDArray[np.int32]


def styles_checksum(model: Model) -> int:
    """Of what the styles are. Their names may change without loss of what was learnt."""
    return zlib.crc32(json.dumps(model.style.to_json() | {"names": None}).encode())


def state_identity(vehicle: Vehicle, model: Model, *, fixed: bool) -> int:
    """Whose learning a saved state holds. It has 30 bits, so that it takes no heap on a board.

    It rests only on what gives the learning its meaning, and so outlives a new behaviour table, a signal that
    is added to a built-in vehicle, and changes to the core.
    """
    signals = vehicle.name if vehicle.name in built_in_names() else vehicle.signature
    return zlib.crc32(json.dumps([signals, styles_checksum(model), fixed]).encode()) >> 2


def make_buffers(vehicle: Vehicle, model: Model | None, *, fixed: bool) -> Buffers:
    """Without a model, they serve only to sense."""
    if model is None:
        state = np.zeros(STATE_SIZE, np.int32)
        coach = np.full(COACH_OUTPUTS, UNKNOWN, np.int32)
        style, behaviour = (np.full(size, UNKNOWN, np.int32) for size in (STYLE_OUTPUTS, TRIP_SCORES_END))
        mixture = np.zeros(1, np.int32 if fixed else np.float64)
        return Buffers(vehicle.table, state, style, mixture, np.zeros(1, np.uint8), behaviour, coach)
    if vehicle.electric != (model.vehicle_class == "electric"):
        raise UserError(
            f"The model is for the class {model.vehicle_class}, and {vehicle.name} is of the class "
            f"{vehicle.profile.vehicle_class}: fuel and battery power do not compare. Train on this vehicle."
        )
    profile = vehicle.profile
    buffers = model_buffers(model, profile.gears, profile.harsh, profile.manual_gearbox, fixed=fixed)
    return buffers._replace(table=vehicle.table)


def model_buffers(
    model: Model, gears: int, harsh: HarshLimits = CAR_LIMITS, manual: bool = False, *, fixed: bool
) -> Buffers:
    """All but the vehicle's table, which is empty."""
    state = np.zeros(STATE_SIZE, np.int32)
    state[LEARNT_RATIOS : LEARNT_RATIOS + len(model.gear_seconds)] = model.gear_seconds
    packed = _packed(model.style, model.behaviour, gears, harsh, fixed)
    style, mixture, lexicon, behaviour = (buffer.copy() for buffer in packed)
    coach = coach_buffer(model.vehicle_class, model.fuel, manual=manual)
    return Buffers(np.zeros(0, np.int32), state, style, mixture, lexicon, behaviour, coach)


@lru_cache(8)
def _packed(
    style: StyleModel, behaviour: BehaviourModel, gears: int, harsh: HarshLimits, fixed: bool
) -> tuple[NDArray[Any], ...]:
    """Packing a model takes a tenth of the replay of a short log, so many logs share the work."""
    return *style.buffers(gears, fixed), *behaviour.buffers(harsh)
