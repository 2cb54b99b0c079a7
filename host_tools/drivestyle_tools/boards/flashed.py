"""What a flashed board says about itself."""

import json
import zlib
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import Any

from drivestyle.loading import ESTIMATOR_FILE
from drivestyle_firmware.files import SETTINGS_FILE

from ..errors import UserError
from ..export.estimator_file import buffers_in
from ..model.file import Model, parse_model
from ..replay.buffers import Buffers
from .connection import Connection
from .image import MAIN, MAIN_MARK, MODEL_FILE


class Flashed:
    """The files of a board, or of an image that is yet to be flashed. Each is read when first needed."""

    def __init__(self, port: str, read: Callable[[str], bytes | None]) -> None:
        self._port, self._read = port, read

    @cached_property
    def settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = self._parsed(SETTINGS_FILE, json.loads)
        return {"state_format": 1} | settings

    @cached_property
    def model(self) -> Model:
        """Only a board that saves has it."""
        return parse_model(self._parsed(MODEL_FILE, zlib.decompress), f"The model on {self._port}")

    @cached_property
    def _buffers(self) -> Buffers:
        buffers: Buffers = self._parsed(ESTIMATOR_FILE, buffers_in)
        return buffers

    def buffers(self) -> Buffers:
        """A copy of them as they are before the first frame."""
        return deepcopy(self._buffers)

    def _parsed(self, name: str, parse: Callable[[bytes], Any]) -> Any:
        try:
            return parse(self._read(name) or b"")
        except (ValueError, zlib.error) as error:
            raise UserError(f"{self._port} holds a damaged {name}. Run `drivestyle flash` again.") from error


def is_flashed(link: Connection) -> bool:
    return (link.read(MAIN) or b"").startswith(MAIN_MARK)


def read_flashed(link: Connection) -> Flashed:
    """From here on, a unit for a vehicle starts again when the connection ends."""
    if not is_flashed(link):
        raise UserError(f"{link.port} is not flashed, or its flashing was cut short. Run `drivestyle flash`.")
    flashed = Flashed(link.port, link.read)
    link.restart_after = flashed.settings["in_vehicle"]
    return flashed
