"""What a build cannot handle is refused, with the file and the line."""

import pytest

from drivestyle_tools.linker.board import board_source
from drivestyle_tools.linker.host import plain_function

HEAD = """from drivestyle.arithmetic.port import Ints, hot, inline
LIMIT = 3
def bump(values: Ints, by: int) -> int:
    values[0] += by
    return values[0]
def less(a: int, b: int) -> int:
    return a - b
"""
HOT = HEAD + "@hot\ndef main(values: Ints, a: int) -> int:\n    {}\n    return a\n"
BUILDS = pytest.mark.parametrize(
    "build",
    [lambda: board_source("sample.main", keep=["main"]), lambda: plain_function("sample.main", "main", True)],
    ids=["board", "host"],
)


@BUILDS
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a = (1, 2)[a]", "a tuple"),
        ("a = values[1:][0]", "a slice"),
        ("a = [1, 2][a]", "a list"),
        ("raise ValueError", "`raise`"),
        ("for at in range(0, 9, a): pass", "step is not a constant"),
        ("for at in values: pass", "anything but a range"),
        ("other = values", "a buffer under another name"),
        ("a = (b := a)", "`:=`"),
        ("global LIMIT", "`global`"),
        ("def inner(): pass", "define inner outside"),
        ("from drivestyle.arithmetic.fixed import mul", "at the top"),
        ("a = less(a)", "not the arguments of less"),
        ("a = less(a, 1, 2)", "not the arguments of less"),
        ("a = less(a, 1, a=2)", "not the arguments of less"),
        ("a = less(b=bump(values, 1), a=values[0])", "give a before b"),
    ],
)
def test_statements(package, build, line, message):
    package(main=HOT.format(line))
    with pytest.raises(SyntaxError, match=rf"main\.py, line 10: .*{message}"):
        build()


@BUILDS
@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("LIMIT = 4", 8, "set a second time"),
        ("LIMIT += 1", 8, "set a second time"),
        ("import drivestyle.pipeline", 8, "at the top"),
        ("from drivestyle.arithmetic.fixed import *", 8, "name each thing"),
        ("from drivestyle.arithmetic import fixed", 8, "name each thing"),
        ("def min(a: int) -> int: return a", 8, "hide the built-in"),
        ("def less(a: int) -> int: return a", 8, "also defines less"),
        ("@hot\ndef main(a) -> int: return a", 9, "annotate"),
        ("@hot\ndef main(*a: int) -> int: return 1", 9, "plain parameters"),
        ("@hot\ndef main(a: int) -> int: return main(a)", 9, "calls itself"),
        ("@inline\ndef main(a: int) -> int: a += 1; return a", 9, "one `return`"),
        ("@staticmethod\ndef main(a: int) -> int: return a", 8, "decorators"),
        ("def main(_1: int) -> int: return _1", 8, "the linker's own"),
    ],
)
def test_definitions(package, build, source, line, message):
    package(main=HEAD + source)
    with pytest.raises(SyntaxError, match=rf"main\.py, line {line}: .*{message}"):
        build()
