"""Every build computes what the unlinked source does. LINKER_SEEDS=2000 tries more programs."""

import os
from array import array

import numpy as np
import pytest

from drivestyle_tools.linker import native
from drivestyle_tools.linker.board import board_source
from drivestyle_tools.linker.host import plain_function
from tests.interpreters import on_both

from .programs import inputs, program

SEEDS = range(int(os.environ.get("LINKER_SEEDS", 40)))
DRIVE = """
from array import array
for seed, cases in {cases}:
    main = __import__("linked%d" % seed).main
    results = []
    for case in cases:
        values = array("i", case[2:])
        results.append([main(values, case[0], case[1])] + list(values))
    print(results)
"""


def results(main, seed, buffer=lambda values: array("i", values)):
    found = []
    for x, y, *values in inputs(seed):
        values = buffer(values)
        found.append([main(values, x, y), *values])
    return found


def main_of(source):
    namespace = {}
    exec(source, namespace)
    return namespace["main"]


@pytest.fixture
def modules(package):
    package(**{f"random{seed}": program(seed) for seed in SEEDS})


def test_plain_python(modules):
    for seed in SEEDS:
        linked, _ = plain_function(f"sample.random{seed}", "main", True)
        assert results(linked, seed) == results(main_of(program(seed)), seed), f"seed {seed}"


def test_machine_code(modules, tmp_path, monkeypatch):
    monkeypatch.setattr(native, "user_cache_path", lambda name: tmp_path)
    for seed in SEEDS[::20]:
        linked = native.kernel.__wrapped__(f"sample.random{seed}", "main")
        found = results(linked, seed, lambda values: np.array(values, np.int32))
        assert found == results(main_of(program(seed)), seed), f"seed {seed}"


@on_both
def test_micropython(modules, micropython, tmp_path):
    for seed in SEEDS:
        keep = ["main"] if seed % 8 else ()
        source = board_source(f"sample.random{seed}", native_bits=micropython.native_bits, keep=keep)
        (tmp_path / f"linked{seed}.py").write_text(source)
    drive = DRIVE.format(cases=[(seed, inputs(seed)) for seed in SEEDS])
    printed = micropython.run(drive, tmp_path, heap_bytes=64 << 20).splitlines()
    for seed, line in zip(SEEDS, printed, strict=True):
        assert line == str(results(main_of(program(seed)), seed)), f"seed {seed}"
