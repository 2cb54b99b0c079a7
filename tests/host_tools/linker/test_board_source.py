"""The board build rewrites the source heavily. What it computes must stay the same."""

import random
from textwrap import dedent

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
    linked = board_source("sample.awkward", keep=["outer"], readable=True)
    assert "def leaves_early" not in linked and "def clamped" not in linked and "def bump" in linked


def linked_main(package, source, **options):
    package(main="from drivestyle.arithmetic.port import Ints, hot, inline\n" + dedent(source))
    return board_source("sample.main", keep=["main"], **options)


def defined(source):
    namespace = {}
    exec(source, namespace)
    return namespace


def test_nested_helpers_keep_their_arguments_apart(package):
    source = """
        def blend(x: int, y: int) -> int:
            return x * y + x
        def square(z: int) -> int:
            return z * z
        def main(a: int, b: int) -> int:
            return 1 + blend(a + 1, square(b + 1))
    """
    assert defined(linked_main(package, source))["main"](2, 9) == 304


def test_an_argument_is_read_before_a_later_one_sets_it(package):
    source = """
        def backwards(x: int, y: int) -> int:
            return y * 10 + x
        def main(a: int) -> int:
            return backwards(a, a := 7)
    """
    assert defined(linked_main(package, source))["main"](2) == 72


def test_functions_and_methods_can_be_called_with_keywords(package):
    source = """
        def less(x: int, y: int = 1) -> int:
            return x - y
        class Scale:
            def apply(self, value, times=2):
                return value * times
        def main(a: int, b: int) -> int:
            return Scale().apply(less(y=a, x=b), times=10) + less(x=a)
    """
    assert defined(linked_main(package, source))["main"](b=9, a=2) == 71


def test_hot_functions_of_chosen_modules_can_stay_bytecode(package):
    package(awkward=AWKWARD)
    linked = board_source("sample.awkward", keep=["work"], as_bytecode=("sample.",), readable=True)
    assert "viper\ndef mul(" in linked and "def work(" in linked and "viper\ndef work(" not in linked


def test_a_function_that_cannot_raise_borrows_a_name(package):
    source = """
        def twice(value: int) -> int:
            return 2 * value
        def checked(value):
            if value.imag:
                raise ValueError
            return value.real
        def main(real: int) -> int:
            return twice(checked(real)) + twice(checked(1))
    """
    names = defined(linked_main(package, source))
    assert {"twice", "checked", "imag", "real"} & names.keys() == {"checked", "imag"}
    assert names["main"](real=4) == 10


def test_locals_share_slots_but_keep_their_values_round_a_loop(package):
    source = """
        def main(a):
            first = a + 1
            second = first * 2
            total = carried = 0
            while True:
                total += carried
                carried = second
                scratch = total + 1
                if scratch < 20:
                    continue
                break
            last = total + 1
            return last
    """
    main = defined(linked_main(package, source))["main"]
    assert main(3) == 25
    assert main.__code__.co_nlocals == 5


ACCESSORS = """
    W, MEAN, SIZE = 40, 3, 15
    @inline
    def w(i: int) -> int:
        return W + i
    @inline
    def theta(record: int, a: int) -> int:
        return record + MEAN + a
    @inline
    def r(record: int, a: int, b: int) -> int:
        return theta(record, 4) + (a * (a + 1) >> 1) + b
    {marker}
    def main(m: Ints, i: int, record: int) -> None:
        m[{w}] += m[{theta}] + m[{r}]
        m[{nested}] = m[{w}] + m[{constant}]
"""


@pytest.mark.parametrize("marker", ["", "@hot"])
def test_accessors_cost_nothing(package, marker):
    named = {"w": "w(i)", "theta": "theta(record, -1)", "r": "r(record, 1 + 1, 0)"}
    named |= {"nested": "w(w(i - 1))", "constant": "w(2)"}
    by_hand = {"w": "i + 40", "theta": "record + 2", "r": "record + 10", "nested": "i + 79", "constant": "42"}
    first, second = (linked_main(package, ACCESSORS.format(marker=marker, **way)) for way in (named, by_hand))
    assert first == second
    assert ("[79]" in first and "[10]" in first) == bool(marker)  # fields, reached through a record's pointer
