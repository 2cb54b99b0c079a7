"""The trips that a board made before it was last flashed or reset, kept there as finished summaries.

In that form they depend on no model and no release. The firmware never opens the file.
"""

import json
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

from drivestyle_firmware.trips import KEPT_TRIPS

from ..errors import UserError
from .connection import Connection
from .slots import Trips

BOOK_FILE = "drivestyle.trips.z"


@dataclass
class TripBook:
    made: int = 0  # the number of the last trip
    pulled: int = 0  # the number of the last trip that a pull has fetched
    trips: list[dict[str, Any]] = field(default_factory=list)  # oldest first

    @classmethod
    def read(cls, link: Connection) -> "TripBook":
        content = link.read(BOOK_FILE)
        try:
            return cls(**json.loads(zlib.decompress(content))) if content else cls()
        except (ValueError, TypeError, zlib.error) as error:
            raise UserError(
                f"{link.port}: {BOOK_FILE}, which holds the earlier trips, is damaged. "
                "Delete it with mpremote to go on without them."
            ) from error

    def content(self) -> bytes:
        kept = asdict(self) | {"trips": self.trips[-KEPT_TRIPS:]}
        return zlib.compress(json.dumps(kept).encode(), 9)

    def write(self, link: Connection) -> None:
        link.replace(BOOK_FILE, self.content())

    def add(self, trips: Trips, vehicle: str) -> None:
        """Those that it has already, or has had, are left out."""
        self.trips += [{"vehicle": vehicle} | trips[number] for number in sorted(trips) if number > self.made]
        self.made = max([self.made, *trips])

    def forget(self) -> None:
        self.trips, self.pulled = [], self.made

    @property
    def overwritten(self) -> int:
        """How many trips went before any pull had fetched them."""
        return self.made - self.pulled - sum(trip["trip"] > self.pulled for trip in self.trips)
