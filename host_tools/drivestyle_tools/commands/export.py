"""`drivestyle export`: the core and its file, for a program of your own."""

import argparse
from pathlib import Path

from ..errors import UserError
from .options import add_model, add_vehicle

MODULE = "drivestyle"
ENTRY, NAMES = "drivestyle.estimator", ("Estimator",)
SOURCE_MARK = (
    b'"""The drivestyle core, as `drivestyle export` linked it. Export again rather than edit it."""\n'
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_vehicle(parser, required=True)
    add_model(parser)
    add("--arch", help="compile for MicroPython on this architecture, such as armv7emsp; default: source")
    add("--arithmetic", choices=("fixed", "float"), default="fixed", help="float needs numpy or ulab")
    add("--out", type=Path, required=True, metavar="FOLDER", help="for the module and estimator.bin")


def run(args: argparse.Namespace) -> None:
    from drivestyle.loading import ESTIMATOR_FILE

    from ..export.estimator_file import estimator_bytes
    from ..export.module import ARCHITECTURES, compiled_module
    from ..linker.board import board_source
    from ..model.file import chosen_model
    from ..output import kinds
    from ..output.files import check_outputs, replacing
    from ..vehicles.vehicle import load_vehicle

    if args.arch and args.arch not in ARCHITECTURES:
        raise UserError(f"--arch {args.arch} is not known. Choose from {', '.join(ARCHITECTURES[1:])}.")
    vehicle, fixed = load_vehicle(args.vehicle), args.arithmetic == "fixed"
    model = chosen_model(args.model, vehicle.profile.vehicle_class)
    source, compiled, file = (args.out / name for name in (f"{MODULE}.py", f"{MODULE}.mpy", ESTIMATOR_FILE))
    contents = {file: estimator_bytes(vehicle, model, fixed=fixed)}
    if args.arch:
        contents[compiled] = compiled_module(ENTRY, MODULE, NAMES, fixed, args.arch)
    else:
        contents[source] = (
            SOURCE_MARK + board_source(ENTRY, fixed=fixed, native_bits=0, keep=NAMES, readable=True).encode()
        )
    args.out.mkdir(parents=True, exist_ok=True)
    check_outputs([(source, kinds.EXPORTED_SOURCE), (compiled, kinds.EXPORTED_MPY), (file, kinds.ESTIMATOR)])
    for path, content in contents.items():
        with replacing(path) as stream:
            stream.write(content)
    (source if args.arch else compiled).unlink(missing_ok=True)  # else an import could find the older one
    which = "" if args.model else f", with the bundled model for the class {model.vehicle_class}"
    print(f"Wrote {' and '.join(map(str, contents))} for {vehicle.name}{which}.")
