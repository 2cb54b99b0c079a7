"""The board build rewrites the source heavily. What it computes must stay the same."""

import random

import pytest

from drivestyle_tools.linker.board import board_source
from tests.interpreters import on_both

AWKWARD = """
from drivestyle.arithmetic.fixed import div, exp_minus, log, mul
from drivestyle.arithmetic.port import Ints, hot

@hot
def skew(a: int, b: int) -> int:
    return mul(b + 1, a) - (a >> 3)

@hot
def pick(flag: int, a: int) -> int:
    return a + 1 if flag > 0 else a - 1

@hot
def backwards(a: int, b: int) -> int:
    return b - a + (a >> 1)

def bump(values: Ints) -> int:
    values[2] += max(3, values[2] & 7)
    return values[2]

@hot
def leaves_early(values: Ints, a: int, b: int) -> int:
    a >>= 9
    if a & 1 == 0:
        if b < 0:
            return -1
        values[3] += 1
    for _ in range(3):
        if a != b & 3 and not a < 0:
            break
        b += 1
    return a + b

@hot
def searches(values: Ints, a: int) -> int:
    for index in range(4):
        for shift in range(2):
            if values[index] >> shift > a:
                return index + shift
        if index == a & 3:
            break
    return -1

@hot
def walks(values: Ints, at: int) -> None:
    values[at + 1] += values[at] & values[at + 2]
    for at in range(2):
        values[at + 2] ^= values[at] + values[at + 1] >> 1
    at = 0
    other = 1
    other = values[other] = values[at + 1] & values[other] & values[other + 1] & 3
    values[at] += values[at + 3] + other if values[at + 2] >= 0 else 1

@hot
def work(values: Ints, a: int, b: int) -> int:
    values[0] += skew(mul(a + 2, b - 3), mul(b - 5, values[1]))
    values[1] = pick(a, b >> 1) + div(a, 99999) + exp_minus(b & 0xFFFFF) + log(1 + (a & 0xFFFFFF))
    values[2] = backwards(bump(values), bump(values))
    b = leaves_early(values, a, b)
    found = searches(values, b)
    walks(values, a & 1)
    walks(values, 0)
    return (values[0] >> 4) + a + b + found

def clamped(a: int) -> int:
    return min(a, 5)

def doubled(values: Ints, a: int) -> None:
    values[0] = abs(a) * 2

def outer(values: Ints, a: int, b: int) -> int:
    a, b = b, a - 1
    abs = work(values, a, b)
    doubled(values, values[3])
    return abs + clamped(b - 1)
"""
DRIVE = """
from array import array
for a, b in {pairs}:
    values = array("i", [-7, -b, 1, -2])
    print(outer(values, a, b), *values)
"""


@on_both
@pytest.mark.parametrize("keep", [(), ["outer"]])
def test_it_computes_what_the_source_does(micropython, keep, package, tmp_path, capsys):
    rng = random.Random(0)
    drive = DRIVE.format(pairs=[[rng.randrange(-(2 << 22), 2 << 22) for _ in "ab"] for _ in range(100)])
    package(awkward=AWKWARD)
    exec(AWKWARD + drive, {})
    linked = board_source("sample.awkward", native_bits=micropython.native_bits, keep=keep)
    assert micropython.run(linked + drive, tmp_path) == capsys.readouterr().out


def test_a_function_with_one_caller_disappears_into_it(package):
    package(awkward=AWKWARD)
    linked = board_source("sample.awkward", keep=["outer"])
    assert "def leaves_early" not in linked and "def clamped" not in linked and "def bump" in linked
