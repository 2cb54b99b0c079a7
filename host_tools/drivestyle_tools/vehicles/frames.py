"""Find a profile's signals in its DBC files, and gather their rules by frame."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, repeat
from typing import TYPE_CHECKING, NamedTuple

from drivestyle.sensing import decoder
from drivestyle.sensing.frames import EXTENDED
from drivestyle.sensing.layout import COARSE_COUNTER, MAX_OBJECTS
from drivestyle.sensing.sources import RANK_SHIFT
from drivestyle_firmware.poller import REPLY_11_BIT, REPLY_29_BIT

from .dbc_files import DbcFile, load_dbc
from .keys import suggestion
from .profile import Binding, Profile, Radar
from .rules import Rule, check_layout, field_of, length_of, rules_for

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal

WHOLE_ID = EXTENDED | EXTENDED - 1
OBD_REPLIES = ((REPLY_11_BIT, WHOLE_ID & ~7), (REPLY_29_BIT, WHOLE_ID & ~0xFF))
SHORTEST_ISO_TP_FRAME = 2
J1939_BROADCAST = 0xF0  # from this PDU format up, the next byte is part of the PGN and no address
# The quantities whose layouts identify a vehicle's saved state. Any change here would orphan such states.
SIGNATURE_QUANTITIES = (
    *("speed", "fuel", "air_flow", "petrol", "power", "battery_voltage", "battery_current", "pedal", "gear"),
    *("engine_speed", "acceleration", "cruise", "brake", "power_take_off", "turn_signal", "left_lamp"),
    *("right_lamp", "lane_offset", "lane_width", "left_line", "right_line", "lead_distance"),
    *("ahead", "left", "range", "angle"),
)


@dataclass
class Frame:
    """A message that the profile uses."""

    name: str
    bus: int
    ids: tuple[tuple[int, int], ...]  # (identifier, mask)
    length: int  # shorter frames are refused
    rules: list[Rule] = field(default_factory=list)
    quantities: list[str] = field(default_factory=list)  # one for each rule
    slot: int = 0  # the radar slot that its rules count from


class Found(NamedTuple):
    """Where a profile's DBC files define a signal."""

    bus: int
    file: DbcFile
    ids: tuple[tuple[int, int], ...]  # (identifier, mask) of the frames that carry it
    message: Message
    signal: Signal


def identifier_of(message: Message) -> int:
    """The message's identifier as the core writes it, with EXTENDED for 29 bits."""
    return message.frame_id | (EXTENDED if message.is_extended_frame else 0)


def identifiers_for(message: Message, protocol: str | None) -> tuple[tuple[int, int], ...]:
    """(identifier, mask) of the frames that carry this message. A protocol lets any controller send it."""
    return identifiers_like(identifier_of(message), protocol)


def identifiers_like(can_id: int, protocol: str | None) -> tuple[tuple[int, int], ...]:
    """The (identifier, mask) pairs of the frames that the protocol takes for this message."""
    if protocol == "obd2" and any(can_id & mask == reply for reply, mask in OBD_REPLIES):
        return OBD_REPLIES
    if protocol == "j1939" and can_id & EXTENDED:
        mask = EXTENDED | (0x03FFFF00 if can_id >> 16 & 0xFF >= J1939_BROADCAST else 0x03FF0000)
        return ((can_id & mask, mask),)
    return ((can_id, WHOLE_ID),)


def _advice(missing: str, names: list[str]) -> str:
    if missing.isascii():
        return suggestion(missing, names)
    return f"If the DBC is in a code page such as GBK, save it as UTF-8. {suggestion(missing, names)}"


def _numbered(pattern: str) -> re.Pattern[str]:
    """A regular expression in which each * of the pattern stands for a number."""
    return re.compile(r"(\d[\da-fA-F]*)".join(map(re.escape, pattern.split("*"))))


def _in_slot(reference: str, model: str, numbers: tuple[str, ...]) -> str:
    """The name of a radar's signal in one slot, whose `numbers` the stars of `model` stand for.

    Each * takes the number of the one in the same part of `model`, message or signal, or else the first.
    """
    in_message = model.partition(".")[0].count("*")
    message, dot, signal = reference.rpartition(".")
    parts = []
    for part, own in ((message, numbers[:in_message]), (signal, numbers[in_message:])):
        first, *pieces = part.split("*")
        fillers = chain(own, repeat(numbers[0] if numbers else ""))
        parts.append(first + "".join(next(fillers) + piece for piece in pieces))
    return dot.join(parts)


class Catalogue:
    """A profile's DBC files, and the frames and rules that its bindings come to."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.files = [[load_dbc(path) for path in bus.dbc] for bus in profile.buses]
        self._frames: dict[tuple[int, tuple[tuple[int, int], ...]], Frame] = {}
        self.radar_slots = 0
        self.layouts: list[list[object]] = []  # of each bound signal
        ranks: dict[int, int] = {}
        for binding in profile.bindings if profile.buses else ():
            target = binding.quantity.signal
            ranks[target] = ranks.get(target, -1) + 1
            extras = {decoder.RULE_TARGET: target, decoder.RULE_SOURCE: ranks[target] << RANK_SHIFT}
            self._add(binding, binding.signal, binding.valid, extras)
        if profile.radar:
            self._add_radar(profile.radar)

    @cached_property
    def frames(self) -> list[Frame]:
        return list(self._frames.values())

    def _files_for(self, binding: Binding) -> Iterator[tuple[int, DbcFile]]:
        for index, bus in enumerate(self.profile.buses):
            if binding.bus in (None, bus.name):
                yield from ((index, file) for file in self.files[index])

    def find(self, binding: Binding, reference: str) -> Found:
        """`reference` is MESSAGE.SIGNAL: the binding's own, or one that goes with it."""
        message_name, _, signal_name = reference.partition(".")
        if not signal_name:
            raise binding.error(f"{reference!r} must be written as MESSAGE.SIGNAL.")
        files = list(self._files_for(binding))
        holders = [(bus, file) for bus, file in files if message_name in file.names()]
        if not holders:
            names = [name for _, file in files for name in file.names()]
            raise binding.error(f"no DBC has the message {message_name}. {_advice(message_name, names)}")
        signals = []
        for bus, file in holders:
            message = file.message(message_name, using=[signal_name])
            ids = identifiers_for(message, self.profile.buses[bus].protocol)
            signals += [Found(bus, file, ids, message, signal) for signal in message.signals]
        found = [each for each in signals if each.signal.name == signal_name]
        if not found:
            names = [each.signal.name for each in signals]
            raise binding.error(f"{message_name} has no signal {signal_name}. {_advice(signal_name, names)}")
        if len({each.bus for each in found}) > 1:
            raise binding.error(f'{reference} is in the DBC of several buses. Add bus = "NAME".')
        return found[0]

    def _beside(self, binding: Binding, message: Message, reference: str) -> Signal:
        """Find a signal that is read together with the bound one, and so must be in its message."""
        found = self.find(binding, reference if "." in reference else f"{message.name}.{reference}")
        if found.message.name != message.name:
            raise binding.error(f"{reference} must be in the message {message.name}, beside the value.")
        return found.signal

    def _add(self, binding: Binding, reference: str, valid: str | None, extras: dict[int, int]) -> Frame:
        """Compile a binding, add `extras` to each of its rules, and give the frame that they went to."""
        bus_index, _, ids, message, signal = self.find(binding, reference)
        bus = self.profile.buses[bus_index]
        protocol = None if ids[0][1] == WHOLE_ID else bus.protocol
        length = bus.lengths.get(message.name, 0 if message.is_multiplexed() else message.length)
        frame = self._frames.setdefault((bus_index, ids), Frame(message.name, bus_index, ids, length))
        place = signal.start, signal.length, signal.byte_order, signal.is_signed, signal.multiplexer_ids
        scale = binding.scale(signal.unit) if binding.quantity.units else sorted(binding.values.items())
        flag = self._beside(binding, message, valid) if valid else None
        rules = rules_for(binding, message, signal, flag, protocol)
        is_coarse = any(rule.fields[decoder.RULE_KIND] == COARSE_COUNTER for rule in rules)
        if binding.name in SIGNATURE_QUANTITIES and not is_coarse:  # which teaches nothing
            self.layouts.append([binding.name, ids, *place, signal.scale, signal.offset, scale])
        for rule in rules:
            rule.fields |= extras
            frame.rules.append(rule)
            frame.quantities.append(binding.name)
            frame.length = max(frame.length, rule.selector_length(), 1)
        if protocol == "obd2":  # its rules apply to each PID once that is unpacked
            frame.length = SHORTEST_ISO_TP_FRAME
        return frame

    def _slots(self, binding: Binding) -> list[tuple[str, ...]]:
        """For each slot, the numbers that the stars stand for in the names that the DBC has."""
        if "*" not in binding.signal:
            return [()]
        message_pattern, pattern = _numbered(binding.signal.partition(".")[0]), _numbered(binding.signal)
        matches = [
            pattern.fullmatch(f"{name}.{signal.name}")
            for _, file in self._files_for(binding)
            for name in filter(message_pattern.fullmatch, file.names())
            for signal in file.message(name, using=[]).signals
        ]
        numbers = sorted(
            {match.groups() for match in matches if match},
            key=lambda slot: ([int(number, 16) for number in slot], slot),
        )
        if not 0 < len(numbers) <= MAX_OBJECTS:
            raise binding.error(
                f"{binding.signal} matches {len(numbers)} signals, where * is a number. "
                f"A radar needs 1 to {MAX_OBJECTS} slots."
            )
        return numbers

    def _add_radar(self, radar: Radar) -> None:
        """Add the rules for both coordinates of the object in each slot."""
        numbers = self._slots(radar.distance)
        self.radar_slots = MAX_OBJECTS if radar.slot else len(numbers)
        firsts: dict[str, int] = {}  # frames that count from their own first slot can share their rules
        for slot, number in enumerate(numbers):
            named = partial(_in_slot, model=radar.distance.signal, numbers=number)
            for binding in (radar.distance, radar.side):
                reference = named(binding.signal)
                message = self.find(binding, reference).message
                first = firsts.setdefault(message.name, slot)
                extras = {decoder.RULE_TARGET: binding.quantity.signal, decoder.RULE_SLOT: slot - first}
                if radar.slot:
                    index = self._beside(binding, message, named(radar.slot))
                    check_layout(binding, message, index, decoder.PIECE_BITS)
                    extras[decoder.RULE_SLOT_FIELD] = field_of(index)
                frame = self._add(binding, reference, binding.valid and named(binding.valid), extras)
                frame.slot = first
                frame.length = max(frame.length, length_of(extras.get(decoder.RULE_SLOT_FIELD, 0)))
