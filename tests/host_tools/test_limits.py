"""Text files past a stated limit are refused by its name, under caps on time and memory."""

import gzip

import pytest

from drivestyle_tools.tables.reader import Table
from drivestyle_tools.training.labels import read_labels
from drivestyle_tools.vehicles.dbc_files import load_dbc
from tests.caps import under_caps
from tests.host_tools.tables.reading import LAYOUT

MESSAGE = 'BO_ 1 A: 8 X\n SG_ page M : 0|16@1+ (1,0) [0|0] "" X\n'
HEADER = "time_s,speed_kph\n0,1\n"


def dbc(path):
    return load_dbc(path).message("A")


def table(path):
    return sum(map(len, Table(path, LAYOUT).batches()))


def signals(count):
    return "".join(f' SG_ s{index} m1 : 16|8@1+ (1,0) [0|0] "" X\n' for index in range(count))


def pages(count):
    return "".join(f"SG_MUL_VAL_ 1 s{index} page 0-4000;\n" for index in range(count))


def bomb(head, filler):
    """16 GB, once unpacked."""
    return gzip.compress(head.encode()) + gzip.compress(filler * (1 << 23)) * 2000


CASES = {
    "DBC lines": (dbc, lambda: "BO_ 1 A:1\n" * 3_000_000, "500,000 lines"),
    "DBC signals": (dbc, lambda: MESSAGE + signals(100_000), "limit of 8,192 lines"),
    "DBC value table": (dbc, lambda: MESSAGE + "VAL_ 1 page " + '1 "a" ' * 3_000_000 + ";", "limit of 2 MB"),
    "DBC multiplexing": (dbc, lambda: MESSAGE + signals(1000) + pages(1000), "65,536 multiplexer values"),
    "label lines": (read_labels, lambda: "trip,labels\n" + "a,b\n" * 3_000_000, "200,000 lines"),
    "label bomb": (read_labels, lambda: bomb("trip,labels\n", b"a"), "16 MB"),
    "table row": (table, lambda: bomb(HEADER, b"7"), "limit of 131,072 bytes"),
    "table bomb": (table, lambda: bomb(HEADER, b"\n"), "expands more than 200 times"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_limit_is_named(name, tmp_path):
    path = tmp_path / "input"
    path.write_text(HEADER)
    table(path)  # compiling is not what is capped
    read, make, message = CASES[name]
    content = make()
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    assert message in under_caps(read, path)
