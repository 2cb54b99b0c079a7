"""Writing status frames: the plan that a board, or a Pi, packs them by."""

import zlib
from typing import NamedTuple

import numpy as np
from cantools.database import Message, Signal
from numpy.typing import NDArray

from drivestyle.behaviour import layout as scoring
from drivestyle.behaviour.names import EVENT_KINDS, SCORE_CAUSES
from drivestyle.coaching import layout as coaching
from drivestyle.sensing import layout, sampled
from drivestyle.sensing.frames import EXTENDED
from drivestyle.style import layout as style_layout
from drivestyle_firmware import status as plan
from drivestyle_firmware.status import IN_BEHAVIOUR, IN_COACH, IN_STATE, IN_STATUS, IN_STYLE

from ..errors import UserError
from ..model.file import Model, model_bytes
from ..replay.buffers import Buffers
from ..vehicles.vehicle import Vehicle
from .filters import identifier_bits
from .status import status_messages

PER_10_000 = 1e-4
LABELS_A_MESSAGE = 4


class Field(NamedTuple):
    """Where the core keeps the value of a status signal."""

    buffer: int
    at: int
    unit: float = 1  # in the DBC's unit
    entries: int = 1
    proof: int = 0


SOURCES = {
    "style": Field(IN_STYLE, style_layout.STYLE),
    "economy_rank": Field(IN_STYLE, style_layout.ECONOMY_RANK),
    "style_probability": Field(IN_STYLE, style_layout.STYLE_PROBABILITY, PER_10_000),
    "economy": Field(IN_COACH, coaching.ECONOMY, PER_10_000),
    "next_fuel_lph": Field(IN_STYLE, style_layout.NEXT_FUEL, 0.001),
    "next_speed_kph": Field(IN_STYLE, style_layout.NEXT_SPEED, 0.01),
    "next_pedal_pct": Field(IN_STYLE, style_layout.NEXT_PEDAL, 0.01),
    "next_gear": Field(IN_STYLE, style_layout.NEXT_GEAR),
    "behaviour": Field(IN_BEHAVIOUR, scoring.VERDICT),
    "hint": Field(IN_COACH, coaching.HINT),
    "trip_behaviour": Field(IN_BEHAVIOUR, scoring.TRIP_VERDICT),
    **{
        f"{name}_{label}": Field(IN_BEHAVIOUR, first + label, PER_10_000)
        for name, first in (("share", scoring.SHARES), ("trip_share", scoring.TRIP_SHARES))
        for label in range(scoring.MAX_LABELS)
    },
    "behaviour_score": Field(IN_BEHAVIOUR, scoring.SCORE),
    "trip_behaviour_score": Field(IN_BEHAVIOUR, scoring.TRIP_SCORE),
    "trip_score_uncertain": Field(IN_BEHAVIOUR, scoring.TRIP_UNCERTAIN),
    **{
        f"lost_to_{name}": Field(IN_BEHAVIOUR, scoring.CAUSE_POINTS + at) for name, at in SCORE_CAUSES.items()
    },
    **{f"harsh_{name}": Field(IN_BEHAVIOUR, scoring.HARSH_EVENTS + at) for name, at in EVENT_KINDS.items()},
    "speed_kph": Field(IN_STATE, sampled.SCENE_SPEED, 0.01),
    "cruise_active": Field(IN_STATE, sampled.SCENE_CRUISE),
    "bad_frames": Field(IN_STATE, layout.SHORT_FRAMES, entries=layout.ERROR_FRAMES + 1 - layout.SHORT_FRAMES),
    "trip_duration_s": Field(IN_STATE, layout.TRIP_TICKS, 0.1),
    "trip_idle_s": Field(IN_STATE, layout.TRIP_IDLE_TICKS, 0.1),
    "trip_distance_km": Field(IN_STATE, layout.TRIP_DISTANCE, 0.01),
    "trip_fuel_l": Field(IN_STATE, layout.TRIP_FUEL, 0.001, proof=layout.TRIP_FUEL_TICKS),
    "trip_avoidable_share": Field(IN_COACH, coaching.TRIP_AVOIDABLE, PER_10_000),
    "trip_advice": Field(IN_COACH, coaching.TRIP_ADVICE),
    "trip_advice_share": Field(IN_COACH, coaching.TRIP_ADVICE_SHARE, PER_10_000),
    "lost_frames": Field(IN_STATUS, plan.LOST_FRAMES),
    "bus_restarts": Field(IN_STATUS, plan.BUS_RESTARTS),
    "storage": Field(IN_STATUS, plan.STORAGE),
    "bus_0": Field(IN_STATUS, plan.BUS_0),
    "bus_1": Field(IN_STATUS, plan.BUS_1),
    "electric": Field(IN_STATUS, plan.ELECTRIC),
    "firmware_id": Field(IN_STATUS, plan.FIRMWARE_ID),
    "model_id": Field(IN_STATUS, plan.MODEL_ID),
    "reset_cause": Field(IN_STATUS, plan.RESET_CAUSE),
}


def status_id(text: str) -> int:
    """The first identifier, from hexadecimal. One above 7FF has 29 bits."""
    try:
        first = int(text, 16)
    except ValueError:
        first = -1
    can_id = first | EXTENDED if first > 0x7FF else first
    if not 0 <= first <= identifier_bits(can_id) + 1 - len(status_messages()):
        raise UserError(
            f"--status-id {text} is not the first of {len(status_messages())} identifiers. "
            "Write it in hexadecimal, such as 6E0 or 18FF6E00."
        )
    return can_id


def check_collisions(first_id: int, vehicle: Vehicle) -> None:
    for number, bus in enumerate(vehicle.buses):
        taken = [(other, identifier_bits(other)) for other in vehicle.identifiers(number)] + vehicle.filters(
            number
        )
        for can_id in range(first_id, first_id + len(status_messages())):
            if any(not (can_id ^ other) & (mask | EXTENDED) for other, mask in taken):
                raise UserError(
                    f"The status frame {can_id & ~EXTENDED:X} has an identifier that {vehicle.name} uses on "
                    f"the bus {bus.name}. Move the status frames with --status-id."
                )


def model_id(model: Model) -> int:
    """A checksum, cut to what the status frames can tell."""
    return zlib.crc32(model_bytes(model)) >> 5


def status_plan(first_id: int, model: Model, firmware_checksum: int) -> NDArray[np.int32]:
    words = [0] * (plan.SCHEDULE + plan.ROUND_TICKS)
    words[plan.BUS_0] = words[plan.BUS_1] = words[plan.RESET_CAUSE] = sampled.UNKNOWN
    words[plan.ELECTRIC] = model.vehicle_class == "electric"
    words[plan.MODEL_ID], words[plan.FIRMWARE_ID] = model_id(model), firmware_checksum >> 13
    for can_id, message in sorted(enumerate(status_messages(), first_id), key=lambda pair: _ticks(pair[1])):
        if "MORE_SHARES" not in message.name or len(model.behaviour.labels) > LABELS_A_MESSAGE:
            # Each period divides the longer ones, so the first free tick is free in every period.
            turns = range(words.index(0, plan.SCHEDULE), plan.SCHEDULE + plan.ROUND_TICKS, _ticks(message))
            for turn in turns:
                words[turn] = len(words)
            signals = [signal for signal in message.signals if signal.name not in ("counter", "checksum")]
            fields = [word for signal in signals for word in _field(signal)]
            words += [can_id, 0, len(words) + plan.MESSAGE_SIZE + len(fields), *fields]
    return np.array(words, np.int32)


def _ticks(message: Message) -> int:
    assert message.cycle_time
    return message.cycle_time // layout.TICK_MS


def _field(signal: Signal) -> list[int]:
    source = SOURCES[signal.name]
    place = (
        signal.length << plan.PLACE_WIDTH
        | signal.start << plan.PLACE_FIRST_BIT
        | source.buffer << plan.PLACE_BUFFER
        | source.entries << plan.PLACE_COUNT
        | source.at << plan.PLACE_INDEX
    )
    step = round(signal.scale / source.unit)
    return [place, round(signal.offset / source.unit) - step // 2, source.proof << plan.STEP_PROOF | step]


class StatusWriter:
    """The board's packing, for a computer. Its caller may keep the health fields of `status` up to date."""

    def __init__(self, status: NDArray[np.int32]) -> None:
        self.status: list[int] = status.tolist()

    def next_frame(self, buffers: Buffers) -> tuple[int, bytes] | None:
        """Call every 100 ms."""
        frame = bytearray(8)
        read = (buffers.state, buffers.style, buffers.behaviour, buffers.coach)
        can_id = plan.pack_status(self.status, frame, *(buffer.data for buffer in read))
        return None if can_id == plan.NO_FRAME else (can_id, bytes(frame))
