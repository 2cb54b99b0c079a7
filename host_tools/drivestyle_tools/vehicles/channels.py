"""Which of a log's channels carries which of a profile's buses."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..logs.batches import Frames
from .frames import Frame
from .vehicle import Vehicle

UNUSED = -1


def heard(frames: Sequence[Frame], can_ids: NDArray[np.int32]) -> list[Frame]:
    """Those of a vehicle's frames that any of these identifiers matches."""
    return [frame for frame in frames if any((can_ids & mask == can_id).any() for can_id, mask in frame.ids)]


def gives_speed(frames: Sequence[Frame]) -> bool:
    return any("speed" in frame.quantities for frame in frames)


class Wiring:
    """Matches a log's channels to a profile's buses.

    Loggers name their channels as they like, so a bus is known by its frames unless the user says.
    """

    def __init__(self, vehicle: Vehicle, source: str, channels: Sequence[str]) -> None:
        self._vehicle, self._source = vehicle, source
        if len(channels) > len(vehicle.buses) or len(set(channels)) < len(channels):
            names = ", ".join(bus.name for bus in vehicle.buses) or "none"
            raise UserError(f"Give each bus of {vehicle.name} its own --channel, in this order: {names}.")
        self._given = dict(enumerate(channels))
        self.channels = dict(self._given)  # by bus, as far as known
        self._seen: dict[str, NDArray[np.int32]] = {}
        self._frames = [[f for f in vehicle.frames if f.bus == bus] for bus in range(len(vehicle.buses))]

    def buses(self, frames: Frames, names: Sequence[str]) -> NDArray[np.int32]:
        """The bus of each of these channels, or UNUSED. It learns from the frames until all are found."""
        free = [name for name in names if name not in self.channels.values()]
        if free and not self._given and (open_buses := self.missing()):
            for name in free:
                can_ids = frames.can_id[(frames.channel == names.index(name)) & (frames.length >= 0)]
                self._seen[name] = np.array(list({*self._seen.get(name, ()), *can_ids.tolist()}), np.int32)
            for bus in open_buses:
                if (
                    stated := self._vehicle.buses[bus].channel
                ) in free and stated not in self.channels.values():
                    self.channels[bus] = str(stated)
            for bus in sorted(self.missing(), key=lambda bus: not gives_speed(self._frames[bus])):
                self._recognise(bus)
        bus_of = {name: bus for bus, name in self.channels.items()}
        return np.array([bus_of.get(name, UNUSED) for name in names], np.int32)

    def missing(self) -> list[int]:
        """The buses that no channel has been found for yet."""
        return [bus for bus, frames in enumerate(self._frames) if frames and bus not in self.channels]

    def _fit(self, bus: int, name: str) -> int:
        """How many of the bus's frames the channel has carried; 0 if too few to take it for that bus."""
        wanted = self._frames[bus]
        found = heard(wanted, self._seen[name])
        return (
            len(found)
            if gives_speed(found) or (not gives_speed(wanted) and 2 * len(found) >= len(wanted))
            else 0
        )

    def _recognise(self, bus: int) -> None:
        """Give the bus the channel that fits it best, if any does."""
        fits = {name: self._fit(bus, name) for name in self._seen if name not in self.channels.values()}
        best = [name for name, fit in fits.items() if fit and fit == max(fits.values())]
        name = self._vehicle.buses[bus].name
        if len(best) > 1:
            raise UserError(
                f"{self._source}: the bus {name} of {self._vehicle.name} fits the channels "
                f"{' and '.join(best)} equally well. Choose with --channel, once for each bus."
            )
        if best:
            self.channels[bus] = best[0]
        elif len(self._seen) == 1 and self._fit(bus, *self._seen) == len(self._frames[bus]) > 1:
            raise UserError(
                f"{self._source} has the frames of several buses on one channel, where equal identifiers "
                f"cannot be told apart. Export it with its channels. If the bus {name} really shares that "
                "wire, list all DBC files under one bus in a profile."
            )
