"""A bounded, coverage-guided search for a file that gives anything but a result or one message.

    make fuzz ARGS="table --seconds 300"

Kernels run as plain Python, where coverage is seen and a read out of bounds raises.
"""

import argparse
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["drivestyle_tools"]):
    from drivestyle_tools.errors import UserError
    from drivestyle_tools.linker import host

    from .targets import TARGETS


def instrumented(*arguments, link=host.plain_function):
    """Kernels are linked at run time, and so escape the instrumentation of imports."""
    entry, signature = link(*arguments)
    for function in entry.__globals__.values():
        if hasattr(function, "__code__"):
            atheris.instrument_func(function)
    return entry, signature


def search(name, seconds):
    host.plain_function = instrumented
    read, samples = TARGETS[name]
    folder = Path(tempfile.mkdtemp(prefix=f"drivestyle-fuzz-{name}-"))
    corpus = folder / "corpus"
    corpus.mkdir()

    def attempt(content):
        (folder / "input").write_bytes(content)
        with suppress(UserError):
            read(folder / "input")

    for index, sample in enumerate(samples(folder)):
        (corpus / str(index)).write_bytes(sample)
        attempt(sample)
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=1500"]
    atheris.Setup([name, str(corpus), *limits, f"-artifact_prefix={folder}/"], attempt)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", nargs="?", choices=TARGETS, help="all of them by default")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    args = parser.parse_args()
    if args.target:
        search(args.target, args.seconds)
    else:
        for name in TARGETS:  # libFuzzer ends the process that it runs in
            subprocess.run([sys.executable, "-m", __package__, name, f"--seconds={args.seconds}"], check=True)


main()
