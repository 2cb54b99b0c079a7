"""What each pass of the board build buys: `python -m tests.bench.linker [--port PORT --log LOG]`.

The firmware is linked with one pass left out at a time. A board on `--port` also runs each build.
"""

import argparse
import contextlib
import io
import json
from unittest.mock import patch

from drivestyle_tools.boards import image
from drivestyle_tools.cli import main as drivestyle

PASSES = {
    "nothing": None,
    "accessors": "board.inline_accessors",
    "folding": "fold.simplified inline.simplified",
    "formulas": "board.inline_among",
    "merging": "board.merge_sole_callees",
    "tests": "tighten._cheaper_test",
    "record pointers": "viper.point_at_records",
    "names": "board.shorten_names",
    "shared slots": "names.shared_slots",
}


def without(target):
    def stand_in(first, *rest):
        return {name: slot for slot, name in enumerate(*rest)} if "slots" in target else first

    return patch(f"drivestyle_tools.linker.{target}", stand_in)


def printed_by(*command):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert drivestyle(list(command)) == 0
    return printed.getvalue()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port")
    parser.add_argument("--log")
    parser.add_argument("--vehicle", default="toyota-rav4")
    parser.add_argument("--without", choices=PASSES, nargs="+", default=PASSES)
    args = parser.parse_args()
    for name in args.without:
        image.cross_compiled.cache_clear()
        with contextlib.ExitStack() as stack:
            stack.enter_context(patch.object(image, "BYTECODE_STEPS", ()))  # whatever the heap's budget
            for target in (PASSES[name] or "").split():
                stack.enter_context(without(target))
            keep = ("start_in_vehicle", "MachineCan", *image.USED_BY_CHECK)
            size = len(image.cross_compiled("startup", image.UNIT_MODULE, keep, True, "armv7emsp"))
            figures = f"Without {name:16} {size:7,} B of .mpy"
            if args.port:
                board = ["--port", args.port, "--vehicle", args.vehicle]
                printed_by("flash", *board, "--board", "generic")
                report = json.loads(printed_by("board", "check", *board, "--log", args.log, "--json"))
                figures += f" {report['second_us']:7,.0f} us a second"
        print(figures, flush=True)


if __name__ == "__main__":
    main()
