"""Files that cannot be read get one message, and those past a limit get it quickly."""

import gzip
import struct
import zlib

import numpy as np
import pytest

from tests.caps import under_caps

from .mf4_writers import Blocks
from .samples import outcome, read, traffic
from .writers import FORMATS

LINE = b"(1.0) can0 123#01\n"


def message(tmp_path, content):
    path = tmp_path / "log"
    path.write_bytes(content)
    return outcome(path)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"  can0  123   [2]  01 02\n", "has no times"),
        (b"base hex\n1.0 1 Engine Rx d 1 00\n", "from line 2 on"),
        (b";$FILEVERSION=2.1\n;$COLUMNS=N,T,I,L,D\n", "line 2 must list the columns"),
        (b"Generic File\0\0", "mdf2finalized"),
        (b"MDF     3.30    ", "version 4"),
        (b"MDF     4.10    ", "damaged or cut off at byte 64"),
        (b"LOGG\0\0\0\0", "header is damaged"),
        (gzip.compress(LINE)[:-8] + b"\1" * 8, "gzip data is damaged"),
        (LINE * 2 + b"7" * 65_536 + b"\n" + LINE, "line 3 is longer than the limit"),
        (b"".join(b"(1.0) can%d 123#01\n" % bus for bus in range(300)), "line 257 passes the limit of 256"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_message_names_the_cause(content, words, tmp_path):
    assert words in message(tmp_path, content)


@pytest.mark.parametrize(
    "content", [b"", b"time_s,speed_kph\n0,1\n", gzip.compress(b"a;b\n1,5;2\n", mtime=0), b"\x1f\x8b"]
)
def test_what_is_no_log(content, tmp_path):
    assert message(tmp_path, content) is None


def test_a_folder_is_refused(tmp_path):
    assert "is a folder" in outcome(tmp_path)


def test_megabytes_of_unwritten_storage_are_no_long_line(tmp_path):
    log, frames = read(tmp_path / "log", LINE + LINE[:-1] + bytes(5 << 20) + LINE)
    assert len(frames) == 2 and log.problems == {"cut_lines": 1}


def test_mf4_of_decoded_signals(tmp_path):
    from asammdf import MDF, Signal

    with MDF() as mdf:
        mdf.append(Signal(np.ones(3), np.arange(3.0), name="Speed"))
        path = mdf.save(tmp_path / "signals.mf4")
    assert "holds no CAN frames" in outcome(path)


def test_mf4_whose_links_go_round(tmp_path):
    blocks = Blocks(b"MDF     ", 0, 0)
    group = blocks.data_group(0, id_bytes=0)
    blocks.link(group, 0, group)
    assert "is damaged" in message(tmp_path, blocks.content)


def test_mf4_that_turns_to_garbage_says_how_much_is_lost(tmp_path):
    path = FORMATS["mf4-unfinalised"].save(tmp_path, traffic(20))
    log, frames = read(path, path.read_bytes() + b"\xee" * 1000)
    assert len(frames) == 20 and log.problems == {"unreadable_bytes": 1000}


def test_blf_damaged_in_the_middle_is_not_taken_for_cut(tmp_path):
    content = FORMATS["blf"].save(tmp_path, traffic(6000)).read_bytes()
    assert "is damaged near byte" in message(tmp_path, content[:1000] + b"damage" + content[1006:])


def gzip_bomb(filler):
    return gzip.compress(LINE * 2000) + gzip.compress(filler * (1 << 23)) * 2000


def blf_bomb():
    packed = zlib.compress(bytes(1 << 23))
    container = struct.pack("<4sHHIIH14x", b"LOBJ", 16, 1, 32 + len(packed), 10, 2) + packed
    return struct.pack("<4sI136x", b"LOGG", 144) + (container + bytes(len(container) % 4)) * 2000 + b"end"


def mf4_bomb():
    blocks = Blocks(b"MDF     ", 0, 0)
    packed = zlib.compress(bytes(1 << 22))
    block = blocks.add(b"DZ", body=struct.pack("<2s6xQQ", b"DT", 1 << 22, len(packed)) + packed)
    listing = blocks.add(b"DL", [0] + [block] * 4000)
    blocks.link(blocks.data_group(blocks.frame_group(1)[0], id_bytes=0), 2, listing)
    return blocks.content


@pytest.mark.parametrize(
    ("bomb", "message"),
    [
        (lambda: gzip_bomb(b"\n"), "expands more than 200 times"),
        (lambda: gzip_bomb(b"7"), "line 2001 is longer than the limit"),
        (blf_bomb, "expands more than 200 times"),
        (mf4_bomb, "expands more than 200 times"),
    ],
)
def test_16_gigabyte_bombs_are_refused_under_caps_on_time_and_memory(tmp_path, bomb, message):
    for name in ("candump", "blf"):
        outcome(FORMATS[name].save(tmp_path, traffic(1)))  # compiling is not what is capped
    (tmp_path / "bomb").write_bytes(bomb())
    assert message in under_caps(outcome, tmp_path / "bomb")
