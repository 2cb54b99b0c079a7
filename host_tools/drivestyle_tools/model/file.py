"""The model file: versioned, checksummed JSON."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from drivestyle.sensing.gears import MAX_SECONDS
from drivestyle.sensing.layout import RATIO_BINS

from ..errors import UserError
from ..locations import DATA
from ..output.files import replacing
from .behaviour import BehaviourModel
from .fuel import FuelModel
from .style import StyleModel

FORMAT = "drivestyle model"
VERSION = 2  # format 1 is format 2 without its optional parts
MAX_MODEL_BYTES = 8 << 20
CLASSES = ("car", "heavy", "electric")


@dataclass(frozen=True)
class Model:
    style: StyleModel
    behaviour: BehaviourModel
    vehicle_class: str
    trained_on: str
    gear_seconds: tuple[int, ...] = ()  # the histogram of rpm over speed, for a vehicle that reports no gear
    fuel: FuelModel | None = None  # without it, the coach starts from the class
    file_checksum: str = ""  # of the file that it was read from, which names a saved state of format 1


def _checksum(content: Any) -> str:
    """Of the meaning, so that other line ends or indentation do no harm."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _content(model: Model) -> dict[str, Any]:
    return {
        "vehicle_class": model.vehicle_class,
        "trained_on": model.trained_on,
        "gear_seconds": model.gear_seconds,
        "style": model.style.to_json(),
        "behaviour": model.behaviour.to_json(),
        **({"fuel": model.fuel.to_json()} if model.fuel else {}),
    }


def model_checksum(model: Model) -> str:
    return _checksum(_content(model))


def model_bytes(model: Model) -> bytes:
    content = _content(model)
    document = {"format": FORMAT, "version": VERSION, "sha256": _checksum(content), "model": content}
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def save_model(path: Path, model: Model) -> None:
    """Write the model, but only if it loads again, so that a good model never gives way to a useless one."""
    try:
        data = model_bytes(model)
        if len(data) > MAX_MODEL_BYTES:
            raise ValueError(f"it is larger than {MAX_MODEL_BYTES >> 20} MiB")
        _model(json.loads(data)["model"])
    except ValueError as error:
        raise UserError(
            f"{path} was not written, as the model would not load: {error}. Any earlier file is intact. "
            "This is a fault in drivestyle; please report it."
        ) from error
    with replacing(path) as stream:
        stream.write(data)


def load_model(path: Path | str) -> Model:
    with open(path, "rb") as stream:
        return parse_model(stream.read(MAX_MODEL_BYTES + 1), str(path))


def parse_model(data: bytes, name: str) -> Model:
    remedy = "Copy it again, or make one with `drivestyle train`."
    try:
        document = json.loads(data) if len(data) <= MAX_MODEL_BYTES else None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UserError(f"{name} is no drivestyle model, or is cut off. {remedy}")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise UserError(
            f"{name} has model format {version}, and this drivestyle reads up to {VERSION}. Upgrade it."
        )
    if version not in range(1, VERSION + 1) or document.get("sha256") != _checksum(document.get("model")):
        raise UserError(f"{name} is damaged or was edited: its checksum does not match. {remedy}")
    try:
        return replace(_model(document["model"]), file_checksum=document["sha256"])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{name} is not a usable model: {error}. {remedy}") from error


def _model(content: dict[str, Any]) -> Model:
    seconds = tuple(content["gear_seconds"])
    if len(seconds) not in (0, RATIO_BINS) or any(
        type(s) is not int or not 0 <= s < MAX_SECONDS for s in seconds
    ):
        raise ValueError(f"gear_seconds must be {RATIO_BINS} counts below {MAX_SECONDS}")
    if content["vehicle_class"] not in CLASSES or not isinstance(content["trained_on"], str):
        raise ValueError(f"vehicle_class must be one of {', '.join(CLASSES)}, and trained_on must be text")
    style, behaviour = StyleModel.from_json(content["style"]), BehaviourModel.from_json(content["behaviour"])
    fuel = FuelModel.from_json(content["fuel"]) if "fuel" in content else None
    return Model(style, behaviour, content["vehicle_class"], content["trained_on"], seconds, fuel)


@cache
def bundled_model(vehicle_class: str) -> Model:
    return load_model(DATA / f"{vehicle_class}.model")


def chosen_model(path: Path | str | None, vehicle_class: str) -> Model:
    return load_model(path) if path else bundled_model(vehicle_class)
