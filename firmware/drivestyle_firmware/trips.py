"""The archive of finished trips: a ring of records in a file, kept twice so that a power cut spoils none."""

from drivestyle.saving import STATE_OVERHEAD_BYTES, record_number, size_bytes, write_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

KEPT_TRIPS = 128


def place_of_trip(number: int, parts: "Sequence[Any]") -> int:
    """In bytes. Trips count from 1."""
    return (number - 1) % KEPT_TRIPS * (size_bytes(parts) + STATE_OVERHEAD_BYTES)


def archive_trip(paths: "Sequence[str]", identity: int, number: int, parts: "Sequence[Any]") -> None:
    """Write the trip to each copy of the archive that does not hold it yet."""
    for path in paths:
        with open(path, "r+b") as file:
            file.seek(place_of_trip(number, parts))
            if record_number(file, identity, parts) != number:
                write_record(file, identity, number, parts)
