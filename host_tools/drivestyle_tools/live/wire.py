"""What is asked of one CAN adapter."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wire:
    interface: str
    channel: str
    bitrate: int
    data_bitrate: int | None = None  # CAN FD's second rate; None is classic CAN
    active: bool = False  # whether it may acknowledge and transmit
    filters: tuple[tuple[int, int], ...] = ()  # (identifier, mask) pairs; none lets every frame in

    def __str__(self) -> str:
        return f"{self.interface} channel {self.channel}"
