"""Seeded property tests. `make fuzz` searches further."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.damage import damaged

from .samples import outcome, read, traffic, uncompiled
from .writers import FORMATS, TEXT_FORMATS


@st.composite
def overwritten(draw, sample):
    """Binary formats are reached more deeply when their offsets stay right."""
    content = bytearray(sample)
    values = st.sampled_from([0, 1, 0x7F, 0xFF]) | st.integers(0, 0xFF)
    for _ in range(draw(st.integers(1, 6))):
        content[draw(st.sampled_from(range(len(content))))] = draw(values)
    return bytes(content)


@pytest.mark.parametrize("name", FORMATS)
def test_damage_gives_frames_or_one_message_and_reads_nothing_out_of_bounds(name, tmp_path):
    path = FORMATS[name].save(tmp_path, traffic(13))
    sample = path.read_bytes()

    @settings(max_examples=40)
    @given(damaged([sample, gzip.compress(sample, mtime=0)]) | overwritten(sample))
    def check(content):
        path.write_bytes(content)
        with uncompiled():
            checked = outcome(path)
        assert outcome(path) == checked

    check()


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_damage_to_one_line_changes_no_other_frame(name, tmp_path):
    path = FORMATS[name].save(tmp_path, traffic(40))
    lines = path.read_bytes().splitlines(keepends=True)
    whole = [frame[1:] for frame in read(path)[1]]

    @settings(max_examples=15)
    @given(st.data())
    def check(data):
        index = data.draw(st.integers(8, len(lines) - 2))
        line = data.draw(damaged([lines[index].rstrip()]))
        _, frames = read(path, b"".join([*lines[:index], line, b"\n", *lines[index + 1 :]]))
        remaining = [frame[1:] for frame in frames]
        assert sum(frame not in remaining for frame in whole) <= 1
        assert sum(frame not in whole for frame in remaining) <= 1

    check()
