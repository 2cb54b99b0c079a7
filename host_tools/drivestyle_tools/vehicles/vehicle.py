"""A profile, compiled into the table that the core reads."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivestyle.sensing import decoder, layout
from drivestyle.sensing.frames import CLASSIC_PAYLOAD
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.sensing.sources import AIR_FLOW_SOURCE, BATTERY_SOURCE, MANIFOLD_SOURCE, RADAR_SOURCE, rank_of

from ..errors import UserError
from .frames import OBD_REPLIES, WHOLE_ID, Catalogue, Found, Frame, identifier_of
from .pids import packed_pid_lengths, pids_of
from .profile import Binding, Profile
from .profile_file import built_in_names, load_profile
from .quantities import QUANTITIES, SPEED_DENSITY, swept_petrol

MAX_RULES = 1024
WORKED_OUT_FROM = {
    BATTERY_SOURCE: layout.BATTERY_CURRENT,
    AIR_FLOW_SOURCE: layout.AIR_FLOW,
    MANIFOLD_SOURCE: layout.MANIFOLD_PRESSURE,
}


class Vehicle:
    """A profile with its DBC signals found, and `table`, which is all that the core knows of the vehicle."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.name = profile.name
        self.buses = profile.buses
        self.electric = profile.vehicle_class == "electric"
        self._catalogue = Catalogue(profile)
        self.frames: list[Frame] = self._catalogue.frames
        if sum(len(frame.rules) for frame in self.frames) > MAX_RULES:
            raise UserError(f"{self.name} needs more than {MAX_RULES} decoding rules. Bind fewer signals.")
        self.table: NDArray[np.int32] = np.array(_with_frames(self._settings(), self.frames), np.int32)

    @property
    def files(self) -> list[Path]:
        """What it was made from, which no output may replace."""
        return [Path(self.name), *(path for bus in self.buses for path in bus.dbc)]

    @property
    def signature(self) -> list[object]:
        """What gives its readings their meaning, whatever the files are called. Saved states rest on it."""
        profile = self.profile
        return [profile.vehicle_class, profile.gears, profile.pedal_rest_pct, self._catalogue.layouts]

    def unsettled(self) -> list[str]:
        """A note for each comment of the profile that still begins with CHECK."""
        return [f"{self.name} is not settled: {check}" for check in self.profile.checks]

    def for_signal_tables(self) -> "Vehicle":
        """The same vehicle, for when its readings come in a signal table."""
        table = load_profile("table-electric" if self.electric else "table")
        own = self.profile
        return Vehicle(
            replace(
                table,
                vehicle_class=own.vehicle_class,
                gears=own.gears,
                fuel_type=own.fuel_type,
                displacement_l=own.displacement_l,
                volumetric_efficiency=own.volumetric_efficiency,
                learn_gears=own.learn_gears,
                manual_gearbox=own.manual_gearbox,
                harsh=own.harsh,
            )
        )

    def find(self, binding: Binding) -> Found:
        """The DBC signal of one of the profile's bindings."""
        return self._catalogue.find(binding, binding.signal)

    def binding_of(self, signal: int, source: int) -> Binding:
        """The binding behind what the core has recorded as the source of one of its signals."""
        if self.profile.radar and source == RADAR_SOURCE:
            return self.profile.radar.distance
        if signal == layout.FUEL and source in WORKED_OUT_FROM:
            signal, source = WORKED_OUT_FROM[source], 0
        return [each for each in self.profile.bindings if each.quantity.signal == signal][rank_of(source)]

    def filters(self, bus: int) -> list[tuple[int, int]]:
        """(identifier, mask) of the frames that are used. Both carry the EXTENDED bit."""
        return [pair for frame in self.frames if frame.bus == bus for pair in frame.ids]

    def needs_fd(self, bus: int) -> bool:
        """Whether this bus needs a CAN FD controller."""
        lengths = [
            max(frame.length, rule.fields[decoder.RULE_LENGTH])
            for frame in self.frames
            for rule in frame.rules
            if frame.bus == bus
        ]
        return self.buses[bus].data_bitrate is not None or max(lengths, default=0) > CLASSIC_PAYLOAD

    def identifiers(self, bus: int) -> dict[int, str]:
        """Every message in the bus's DBC files, used or not."""
        return {
            identifier_of(message): message.name
            for file in self._catalogue.files[bus]
            for message in file.messages()
        }

    def pid_groups(self, bus: int) -> list[list[int]]:
        """For OBD-II polling: the PIDs that can give each signal, best first."""
        groups: dict[int, list[int]] = {}
        for frame in (each for each in self.frames if (each.bus, each.ids) == (bus, OBD_REPLIES)):
            for rule, name in zip(frame.rules, frame.quantities, strict=True):
                if name in SPEED_DENSITY and not self.profile.displacement_l:
                    continue
                signal = QUANTITIES[name].stands_in_for or QUANTITIES[name].signal
                groups.setdefault(signal, []).extend(pids_of(rule)[:1])
        return [pids for pids in groups.values() if pids]

    def _settings(self) -> list[int]:
        """The start of `table`, up to the frames."""
        profile, radar = self.profile, self.profile.radar
        rest_pct = profile.pedal_rest_pct
        table = [0] * layout.SETTINGS_END
        table[layout.TOP_GEAR] = profile.gears
        table[layout.LEARNS_GEARS] = profile.learn_gears
        table[layout.PEDAL_REST] = UNKNOWN if rest_pct is None else round(rest_pct * 100)
        table[layout.BURNS_PETROL] = profile.fuel_type == "petrol" if profile.fuel_type else UNKNOWN
        table[layout.SWEPT_PETROL] = swept_petrol(profile.displacement_l or 0, profile.volumetric_efficiency)
        if radar:
            table[layout.RADAR_SLOTS] = self._catalogue.radar_slots
            table[layout.RADAR_POLAR] = radar.side.name == "angle"
            table[layout.RADAR_EXPIRY_TICKS] = round(radar.expire_s * layout.TICKS_PER_SECOND)
        for binding in profile.bindings:
            if binding.period_s:
                index = (binding.quantity.signal - layout.SIGNALS) // layout.RECORD_SIZE
                table[layout.STATED_PERIODS + index] = round(binding.period_s * 1000)
        return table


def _with_frames(table: list[int], frames: list[Frame]) -> list[int]:
    """Append the frames and their rules to the settings, and enter each frame in its bucket."""
    places: dict[tuple[int, ...], int] = {}

    def place_of(run: list[int]) -> int:
        """Store these integers and give their place. Equal runs, as in a radar's slots, are stored once."""
        if tuple(run) not in places:
            places[tuple(run)] = len(table)
            table.extend(run)
        return places[tuple(run)]

    table[layout.COMMON_MASK] = WHOLE_ID
    for frame in frames:
        for _, mask in frame.ids:
            table[layout.COMMON_MASK] &= mask
    for frame in frames:
        rules_at = place_of([*(each for rule in frame.rules for each in rule.to_integers(place_of)), 0])
        for can_id, mask in frame.ids:
            bucket = decoder.bucket_of(can_id & table[layout.COMMON_MASK])
            record = [0] * decoder.FRAME_SIZE
            record[decoder.FRAME_ID], record[decoder.FRAME_MASK] = can_id, mask
            record[decoder.FRAME_BUS], record[decoder.FRAME_NEXT] = frame.bus, table[bucket]
            record[decoder.FRAME_LENGTH], record[decoder.FRAME_SLOT] = frame.length, frame.slot
            record[decoder.FRAME_RULES] = rules_at
            if frame.ids == OBD_REPLIES:
                record[decoder.FRAME_PID_LENGTHS] = place_of(packed_pid_lengths(frame.rules))
            table[bucket] = place_of(record)
    return table


@cache
def _built_in(name: str) -> Vehicle:
    return Vehicle(load_profile(name))


def load_vehicle(name: str | Path) -> Vehicle:
    """`name` is a built-in name or the path of a profile."""
    return _built_in(name) if name in built_in_names() else Vehicle(load_profile(name))
