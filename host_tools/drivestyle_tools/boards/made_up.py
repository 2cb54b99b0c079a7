"""A short drive in any vehicle's frames, for the self-test. Every value just creeps up."""

import numpy as np

from drivestyle.sensing import obd
from drivestyle.sensing.decoder import FAILS_INSIDE, RULE_LENGTH
from drivestyle.sensing.frames import CLASSIC_PAYLOAD

from ..logs.batches import Frames
from ..vehicles.frames import OBD_REPLIES
from ..vehicles.rules import Rule
from ..vehicles.vehicle import Vehicle

ROUNDS = 40
ROUND_US = 500_000


def made_up_drive(vehicle: Vehicle) -> Frames:
    sent = [
        (turn * ROUND_US, frame.bus, frame.ids[0][0], payload)
        for turn in range(ROUNDS)
        for frame in vehicle.frames
        for payload in dict.fromkeys(
            _payload(rule, 4 + turn // 2, frame.ids == OBD_REPLIES) for rule in frame.rules
        )
    ]
    time_us, bus, can_id, payloads = zip(*sent, strict=True)
    return Frames(
        np.array(time_us, np.int64),
        np.array(bus, np.int32),
        np.array(can_id, np.int32),
        np.full(len(sent), CLASSIC_PAYLOAD, np.int32),
        np.arange(len(sent), dtype=np.int32) * CLASSIC_PAYLOAD,
        np.frombuffer(b"".join(payloads), np.uint8).copy(),
    )


def _payload(rule: Rule, filling: int, is_reply: bool) -> bytes:
    """One byte over and over, but with the selectors and validity flags that the rule wants."""
    data = bytearray([filling] * CLASSIC_PAYLOAD)
    for field, lowest, _, failure in rule.tests:
        if failure < FAILS_INSIDE:
            shift, bits = field >> 18 & 7, field >> 21  # as `read_field` takes it apart
            for bit in range(bits):
                at, mask = field >> 6 * ((shift + bit) // 8) & 63, 1 << (shift + bit) % 8
                data[at] = data[at] | mask if lowest >> bit & 1 else data[at] & ~mask
    if is_reply:
        data[obd.COUNT_BYTE] = rule.fields[RULE_LENGTH] - 1
        data[obd.SERVICE_BYTE] = obd.CURRENT_DATA_REPLY
    return bytes(data)
