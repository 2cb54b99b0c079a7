"""The files of a command that reads many logs: no output may replace an input, or any other recording."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..errors import UserError
from ..logs.reader import open_log
from ..output.files import check_outputs
from ..vehicles.vehicle import Vehicle, load_vehicle

OWN_TABLES = (b"source,trip,time_s,", b"sweep,log_probability")  # how rows and traces begin


def vehicle_with_files_checked(
    args: argparse.Namespace, outputs: Sequence[Path | None], other_input: Path | None
) -> Vehicle | None:
    """The vehicle that `--vehicle` names, once the outputs are known to be safe."""
    vehicle = load_vehicle(args.vehicle) if args.vehicle else None
    check_outputs(outputs, [*args.logs, other_input, *(vehicle.files if vehicle else [])])
    # In `--report logs/*`, the shell makes the first log the output.
    for path in filter(None, outputs):
        if path.is_file() and _is_recording(path, args.logs):
            raise UserError(
                f"{path} looks like a recording, and would be lost. Give the output a name of its own."
            )
    return vehicle


def _is_recording(path: Path, logs: Sequence[Path]) -> bool:
    with path.open("rb") as stream:
        head = stream.read(max(map(len, OWN_TABLES)))
    if not head or head.startswith((b"{", b"<", *OWN_TABLES)):
        return False
    # A table may have any columns, so only its ending tells.
    endings = {".gz", *(log.suffix.lower() for log in logs)}
    return path.suffix.lower() in endings or open_log(path) is not None
