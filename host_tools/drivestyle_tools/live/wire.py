"""What is asked of one CAN adapter."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Wire:
    interface: str
    channel: str
    bitrate: int
    data_bitrate: int | None = None  # CAN FD's second rate; None is classic CAN
    active: bool = False  # whether it may acknowledge and transmit
    filters: tuple[tuple[int, int], ...] = ()  # (identifier, mask) pairs; none lets every frame in
    sends: bool = False  # frames, and not only acknowledge bits, so it can go bus-off
    polls: bool = False  # so it changes between active and listen-only as it runs

    def listening(self) -> "Wire":
        return replace(self, active=False, sends=False)

    def __str__(self) -> str:
        return f"{self.interface} channel {self.channel}"
