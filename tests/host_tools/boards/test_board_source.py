import random

import pytest

from drivestyle_tools.linker import join, sources
from drivestyle_tools.linker.board import board_source
from tests.interpreters import on_both

AWKWARD = """
from .fixed import div, exp_minus, log, mul
from .port import Ints, hot

@hot
def skew(a: int, b: int) -> int:
    return mul(b + 1, a) - (a >> 3)

@hot
def pick(flag: int, a: int) -> int:
    return a + 1 if flag > 0 else a - 1

@hot
def work(values: Ints, a: int, b: int) -> int:
    values[0] += skew(mul(a + 2, b - 3), mul(b - 5, values[1]))
    values[1] = pick(a, b >> 1) + div(a, 99999) + exp_minus(b & 0xFFFFF) + log(1 + (a & 0xFFFFFF))
    return values[0] >> 4
"""
DRIVE = """
from array import array
for a, b in {pairs}:
    values = array("i", [-7, -b])
    print(work(values, a, b), *values)
"""


@pytest.fixture
def link(monkeypatch):
    def linked(text, **options):
        def source_of(module, real=sources.source_of):
            return text if module == "drivestyle.made_up" else real(module)

        monkeypatch.setattr(sources, "source_of", source_of)
        monkeypatch.setattr(join, "source_of", source_of)
        return board_source("drivestyle.made_up", **options)

    return linked


@on_both
def test_nested_inlining_and_negative_loads_give_what_the_source_gives(micropython, link, tmp_path, capsys):
    rng = random.Random(0)
    drive = DRIVE.format(pairs=[[rng.randrange(-(8 << 22), 8 << 22) >> 2 for _ in "ab"] for _ in range(100)])
    exec(AWKWARD + drive, {"__package__": "drivestyle"})
    printed = micropython.run(link(AWKWARD, native_bits=micropython.native_bits) + drive, tmp_path)
    assert printed == capsys.readouterr().out


def test_a_buffer_cannot_pass_from_machine_code_to_bytecode(link):
    text = "def cold(a: Ints) -> None:\n a[0] = 1\n@hot\ndef warm(a: Ints) -> None:\n cold(a)"
    with pytest.raises(SyntaxError, match="cold must be hot"):
        link(text)
