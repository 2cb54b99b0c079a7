"""What readers hand to the pipeline: frames or decoded readings, many at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Frames:
    """CAN frames in the order they were logged. Every array is contiguous."""

    time_us: NDArray[np.int64]
    channel: NDArray[np.int32]  # index into the source's list of channel names
    can_id: NDArray[np.int32]  # with `EXTENDED` set on 29-bit identifiers
    length: NDArray[np.int32]  # payload bytes, or `REMOTE_FRAME` or `ERROR_FRAME`
    start: NDArray[np.int32]  # where each payload begins in `data`
    data: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.time_us)


class TripKey(NamedTuple):
    """What a table says about a row's trip. A change in any part begins another trip."""

    vehicle_id: str | None = None
    driver: str | None = None
    trip: str | None = None


@dataclass(frozen=True)
class Readings:
    """Rows of a signal table that share one key. NaN is no reading."""

    time_us: NDArray[np.int64]
    values: dict[str, NDArray[np.float64]]
    key: TripKey = TripKey()  # noqa: RUF009 (it is immutable)

    def __len__(self) -> int:
        return len(self.time_us)
