"""Saved state of format 1, which release 0.1.0 wrote. Every number here is a fact of that release."""

import json
import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing.layout import LEARNT_PEDAL_TRAVEL, LEARNT_RATIOS

from ..replay.buffers import Buffers
from ..vehicles.vehicle import Vehicle

MAGIC = b"DSS1"
HEADER = struct.Struct("<4sIII")  # magic, identity, number of the save, bytes before the checksum
UNKNOWN = -(1 << 29)
KEPT_TRIPS = 8
PROBLEMS = (
    *("short_frames", "remote_frames", "error_frames", "not_available", "out_of_range"),
    *("speed_spikes", "stale_signals", "stuck_signals"),
)
# An amount is whole units and 36,000ths of one: 10 m, ml or Wh. A tick is 0.1 s, and a share is per 10,000.
TRIP = np.dtype(
    [
        ("ticks", "<i4"),
        ("distance", "<i4", 2),
        ("fuel", "<i4", 2),
        ("idle_fuel", "<i4", 2),
        ("idle_ticks", "<i4"),
        ("fuel_ticks", "<i4"),
        ("fuel_is_estimated", "<i4"),
        ("problems", "<i4", len(PROBLEMS)),
        ("verdict", "<i4"),
        ("shares", "<i4", 8),
        ("scored_ticks", "<i4"),
        ("moving_ticks", "<i4"),
    ]
)
# The learnt part of the mixture follows these, laid out as it is today.
START = np.dtype(
    [("trips_made", "<i4"), ("trips", TRIP, KEPT_TRIPS), ("pedal_travel", "<i4"), ("ratios", "<i4", 96)]
)

# The built-in vehicles as they were, each as the CRC-32 of its part of an identity.
BUILT_IN_VEHICLES = {
    "demo": 0x5AAC7076,
    "demo-electric": 0x06436880,
    "demo-heavy": 0x351B1FCA,
    "j1939": 0x2A7BB1F1,
    "kit": 0x4E76F366,
    "mafalda": 0x2818A731,
    "obd2": 0x9E2B51C4,
    "table": 0xBCF82F12,
    "table-electric": 0x84D14422,
    "toyota-rav4": 0x5533C008,
}
# The bundled models as they were: the checksum of each file, and that of its styles.
BUNDLED_MODELS = {
    "car": ("ee9f4368dbaafbb55a5423b380d8c3c3ca1e2d6cd66dc0d12ea0eceec8850499", 0x7EC41E18),
    "heavy": ("b04c2e234957d3b71a094423af0b84e78e8481d18ed726a159371a185d62eaed", 0x6DCD3D1B),
    "electric": ("751e867027f7bc019e1f42f5f8b0437d53635c72ef665c4dbf85060c20d9a797", 0xAB89C586),
}
BUNDLED_LABELS = ("aggressive", "careful", "moderate")


def identity_of(vehicle: Vehicle, model_checksum: str, *, fixed: bool) -> int:
    """The identity that such a state has, and on a Pi the start of its files' names."""
    own = zlib.crc32(f"[{json.dumps(vehicle.signature)}".encode())
    rest = f", {json.dumps(model_checksum)}, {json.dumps(fixed)}]"
    return zlib.crc32(rest.encode(), BUILT_IN_VEHICLES.get(vehicle.name, own))


@dataclass(frozen=True)
class State:
    identity: int
    number: int  # of the save
    start: NDArray[np.void]  # one START
    mixture: NDArray[Any]

    @classmethod
    def newest(cls, slots: Iterable[bytes], identity: int, real: str) -> "State | None":
        """The newest whole slot of this identity. `real` is the numpy type of the mixture's numbers."""
        states = []
        for slot in slots:
            magic, own, number, size = HEADER.unpack(slot[: HEADER.size].ljust(HEADER.size))
            end = HEADER.size + size
            if (magic, own) == (MAGIC, identity) and slot[end:][:4] == _checksum(slot[:end]):
                held = bytearray(slot[HEADER.size : end])
                mixture = np.frombuffer(held, real, offset=START.itemsize)
                states.append(cls(identity, number, np.frombuffer(held, START, 1), mixture))
        return max(states, key=lambda state: state.number, default=None)

    def slot(self) -> bytes:
        """As the next save would hold it."""
        held = self.start.tobytes() + self.mixture.tobytes()
        whole = HEADER.pack(MAGIC, self.identity, self.number + 1, len(held)) + held
        return whole + _checksum(whole)

    def teach(self, buffers: Buffers, *, styles: bool) -> None:
        """Put what was learnt into `buffers`. The styles fit only if they come from the same ones."""
        ratios = self.start["ratios"][0]
        buffers.state[LEARNT_PEDAL_TRAVEL] = self.start["pedal_travel"][0]
        buffers.state[LEARNT_RATIOS:][: len(ratios)] = ratios
        if styles:
            buffers.mixture[-len(self.mixture) :] = self.mixture

    def trips(self, labels: Sequence[str], electric: bool) -> list[dict[str, Any]]:
        """The summaries of the last trips, oldest first."""
        made, trips = int(self.start["trips_made"][0]), self.start["trips"][0]
        return [
            {"trip": index + 1, "started": None, **_summary(trips[index % KEPT_TRIPS], labels, electric)}
            for index in range(max(made - KEPT_TRIPS, 0), made)
        ]


def _checksum(data: bytes) -> bytes:
    return struct.pack("<I", zlib.crc32(data))


def _summary(record: np.void, labels: Sequence[str], electric: bool) -> dict[str, Any]:
    trip = {name: record[name].tolist() for name in TRIP.names or ()}

    def amount(name: str, per_unit: int) -> float:
        whole, parts = trip[name]
        return float(round((whole + parts / 36_000) / per_unit, 6))

    has_fuel, judged = trip["fuel_ticks"] > 0 or any(trip["fuel"]), trip["verdict"] != UNKNOWN
    fuel, idle_fuel = (amount(name, 1000) if has_fuel else None for name in ("fuel", "idle_fuel"))
    shares = {label: share / 10_000 for label, share in zip(labels, trip["shares"], strict=False)}
    moving_ticks = trip["moving_ticks"]
    return {
        "duration_s": trip["ticks"] / 10,
        "distance_km": amount("distance", 100),
        **(
            {"fuel_l": None, "energy_kwh": fuel, "idle_energy_kwh": idle_fuel}
            if electric
            else {"fuel_l": fuel, "idle_fuel_l": idle_fuel}
        ),
        "idle_s": trip["idle_ticks"] / 10 if has_fuel or trip["idle_ticks"] else None,
        "behaviour": labels[trip["verdict"]] if judged else None,
        "behaviour_share": shares if judged else None,
        "scored_share": round(trip["scored_ticks"] / moving_ticks, 4) if moving_ticks else None,
        "problems": dict(zip(PROBLEMS, trip["problems"], strict=True)),
    }
