"""What a flashed board says about itself."""

import json
import zlib
from dataclasses import dataclass
from typing import Any

from drivestyle_firmware.buffers import SETTINGS_FILE

from ..errors import UserError
from ..model.file import Model, parse_model
from .connection import Connection
from .image import MAIN_MARK, MODEL_FILE
from .install import MAIN


@dataclass(frozen=True)
class Flashed:
    settings: dict[str, Any]
    model: Model


def read_flashed(link: Connection) -> Flashed:
    """From here on, a unit for a vehicle starts again when the connection ends."""
    main = link.read(MAIN) or b""
    if not main.startswith(MAIN_MARK):
        raise UserError(f"{link.port} is not flashed, or its flashing was cut short. Run `drivestyle flash`.")
    try:
        settings = json.loads(link.read(SETTINGS_FILE) or b"")
        model = zlib.decompress(link.read(MODEL_FILE) or b"")
    except (ValueError, zlib.error) as error:
        raise UserError(f"{link.port} holds damaged files. Run `drivestyle flash` again.") from error
    link.restart_after = settings["in_vehicle"]
    return Flashed(settings, parse_model(model, f"The model on {link.port}"))
