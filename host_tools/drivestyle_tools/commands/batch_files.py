"""The files of a command that reads many logs."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from ..output.files import Output, check_outputs
from ..vehicles.vehicle import Vehicle, load_vehicle


def vehicle_with_files_checked(
    args: argparse.Namespace, outputs: Iterable[Output], other_input: Path | None
) -> Vehicle | None:
    """The vehicle that `--vehicle` names, once the outputs are known to be safe."""
    vehicle = load_vehicle(args.vehicle) if args.vehicle else None
    check_outputs(outputs, [*args.logs, other_input, *(vehicle.files if vehicle else [])])
    return vehicle
