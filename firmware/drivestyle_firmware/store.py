"""State that survives a power cut: two checksummed slots, written in turn.

A slot is overwritten in place and never changes size, so on a FAT card a save leaves the allocation table
alone.
"""

from drivestyle.saving import read_record, record_number, sync, write_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# A vehicle stops before its key is turned, so a save at a stop usually holds the whole trip.
SAVE_AT_STOP_AFTER_S = 120
SAVE_ANYWAY_AFTER_S = 900


class Store:
    def __init__(self, paths: "Sequence[str]", identity: int) -> None:
        self.paths = paths
        self.identity = identity
        self.saves = 0  # the newest whole slot is paths[saves % 2]

    def load(self, parts: "Sequence[Any]") -> bool:
        """Fill `parts` from the newest whole slot of this identity, or leave them alone if there is none."""
        self.saves = 0
        for path in self.paths:
            try:
                with open(path, "rb") as file:
                    number = record_number(file, self.identity, parts)
                    if number > self.saves:
                        read_record(file, parts)
                        self.saves = number
            except OSError:
                pass
        return self.saves > 0

    def save(self, parts: "Sequence[Any]") -> None:
        """Overwrite the older slot. Call `load` first, which finds out which one that is."""
        number = self.saves + 1
        with _opened_in_place(self.paths[number % 2]) as file:
            write_record(file, self.identity, number, parts)
            sync(file)
        self.saves = number


def _opened_in_place(path: str) -> "Any":
    try:
        return open(path, "r+b")
    except OSError:
        return open(path, "wb")


class SaveClock:
    """Says when to save: seldom, only after driving, and if it can while the vehicle stands."""

    def __init__(self) -> None:
        self.waited_s = 0
        self.unsaved = False

    def due(self, moving: bool) -> bool:
        """Call once a second. After a yes, the caller is taken to have saved."""
        self.unsaved = self.unsaved or moving
        self.waited_s = min(self.waited_s + 1, SAVE_ANYWAY_AFTER_S)
        if not self.unsaved or self.waited_s < (SAVE_ANYWAY_AFTER_S if moving else SAVE_AT_STOP_AFTER_S):
            return False
        self.waited_s = 0
        self.unsaved = False
        return True
