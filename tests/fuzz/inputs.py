"""Fuzz a reader of users' files with atheris: anything but a result or a UserError is a fault.

    python -m tests.fuzz.inputs table -max_total_time=120

Further arguments go to libFuzzer. Kernels run as plain Python, where coverage and bounds are checked.
"""

import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import atheris

os.environ["NUMBA_DISABLE_JIT"] = "1"
with atheris.instrument_imports(include=["drivestyle_tools"]):
    from drivestyle_tools.dbc_files import load_dbc
    from drivestyle_tools.errors import UserError
    from drivestyle_tools.labels import read_labels
    from drivestyle_tools.tables.reader import open_table
    from tests.host_tools import test_dbc_files, test_labels
    from tests.host_tools.tables import reading, test_properties


def table(path):
    layout = replace(reading.LAYOUT, rate_hz=None if path.stat().st_size % 4 else 1.0)
    opened = open_table(path, layout)
    return list(opened.batches()), opened.notes


def dbc(path):
    opened = load_dbc(path)
    return opened.messages(), opened.message("PAGES")


TARGETS = {
    "table": (table, test_properties.SAMPLES),
    "labels": (read_labels, [test_labels.CLEAN.encode()]),
    "dbc": (dbc, [test_dbc_files.CLEAN.encode()]),
}


def main():
    read, samples = TARGETS[sys.argv[1]]
    folder = Path(tempfile.mkdtemp(prefix="drivestyle-fuzz-"))
    corpus = folder / "corpus"
    corpus.mkdir()
    for index, sample in enumerate(samples):
        (corpus / str(index)).write_bytes(sample)

    def one_input(content):
        (folder / "input").write_bytes(content)
        with suppress(UserError):
            read(folder / "input")

    limits = ["-max_total_time=60", "-timeout=10", "-rss_limit_mb=1000", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *limits, *sys.argv[2:]], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
