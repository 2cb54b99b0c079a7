"""One set of tests for all formats."""

import codecs
import gzip
import zlib

import can
import pytest

from drivestyle_tools.logs.reader import open_log

from .samples import START_S, expected_frames, frames_of, outcome, read, traffic, uncompiled
from .writers import FORMATS, TEXT_FORMATS, Format, by_python_can


def assert_same(frames, expected, kind):
    assert [frame[1:] for frame in frames] == [frame[1:] for frame in expected]
    origin_us = 0 if kind.dated else expected[0].time_us
    worst_us = max(
        abs(got.time_us + origin_us - frame.time_us) for got, frame in zip(frames, expected, strict=True)
    )
    assert worst_us < kind.resolution_us


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_frames_written(name, tmp_path):
    kind, messages = FORMATS[name], traffic(300)
    path = kind.save(tmp_path, messages)
    log, frames = read(path)
    assert_same(frames, expected_frames(kind, messages), kind)
    assert (log.dated, log.problems, log.notes, log.progress()) == (kind.dated, {}, [], 1.0)
    assert frames_of(log) == frames, "a second reading starts over"
    assert read(tmp_path / "no suffix", gzip.compress(path.read_bytes()))[1] == frames
    with uncompiled():
        assert read(path)[1] == frames


@pytest.mark.parametrize(
    "name", ["candump", "candump-td", "blf", "mf4-asammdf", "mf4-unfinalised", "mf4-finalised"]
)
def test_a_log_of_many_batches_is_whole(name, tmp_path, long_traffic):
    kind = FORMATS[name]
    log, frames = read(kind.save(tmp_path, long_traffic))
    assert_same(frames, expected_frames(kind, long_traffic), kind)
    progress = [log.progress() for _ in log.batches()]
    assert len(progress) > 1 and progress == sorted(progress) and 0 < progress[0] < 1
    assert not log.problems


@pytest.fixture(scope="module")
def long_traffic():
    return traffic(90_000)


def test_more_short_lines_than_a_batch_holds(tmp_path):
    _, frames = read(tmp_path / "log", "".join(f"({second}) a 1#\n" for second in range(70_000)))
    assert [frame.time_us for frame in frames] == list(range(0, 70_000 * 10**6, 10**6))


def test_mf4_from_python_can(tmp_path):
    kind, messages = Format(by_python_can, ".mf4", ("0", "1"), resolution_us=2), traffic(40)
    assert_same(read(kind.save(tmp_path, messages))[1], expected_frames(kind, messages), kind)


@pytest.mark.parametrize("name", ["mf4-unfinalised", "mf4-finalised"])
def test_asammdf_reads_our_stand_ins_for_loggers_alike(name, tmp_path):
    from asammdf import MDF

    messages = [
        message for message in traffic(40) if not message.is_remote_frame and not message.is_error_frame
    ]
    path = FORMATS[name].save(tmp_path, messages)
    if name == "mf4-finalised":  # the stand-in leaves the counts of records to be worked out
        path.write_bytes(b"UnFinMF " + path.read_bytes()[8:60] + b"\1" + path.read_bytes()[61:])
    with MDF(path, process_bus_logging=False) as mdf:
        identifiers = mdf.get("CAN_DataFrame.ID")
    assert identifiers.samples.tolist() == [message.arbitration_id for message in messages]
    assert identifiers.timestamps + START_S == pytest.approx(
        [message.timestamp for message in messages], abs=1e-6, rel=0
    )


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_text_as_editors_save_it(name, tmp_path):
    path = FORMATS[name].save(tmp_path, traffic(40))
    clean, content = outcome(path), path.read_bytes().replace(b"\r\n", b"\n")
    for saved in (
        codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n"),
        content.replace(b"\n", b"\r"),
        b"\n" + content.replace(b"\n", b"  \n\n"),
    ):
        path.write_bytes(saved)
        assert outcome(path) == clean


@pytest.mark.parametrize("filler", [b"", bytes(512)], ids=["cut", "zero-filled"])
@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_text_cut_at_any_byte_gives_what_came_before(name, filler, tmp_path):
    path = FORMATS[name].save(tmp_path, traffic(40))
    content = path.read_bytes()
    _, whole = read(path)
    before = None
    for end in range(content.index(b"\n", len(content) * 2 // 3) + 1, len(content)):
        log, frames = read(path, content[:end] + filler)
        assert frames == whole[: len(frames)], content[end - 60 : end]
        assert set(log.problems) <= {"cut_lines"} and len(log.notes) == len(log.problems)
        if content[end - 1] in b"\r\n":
            assert not log.problems
            before = len(frames)
        elif not log.problems and len(frames) == before:
            line = content[:end].rpartition(b"\n")[2]
            assert not line.strip()[:1].isdigit() and b"(" not in line, "a frame was lost without a note"
        assert len(frames) >= before


@pytest.mark.parametrize("filler", [b"", bytes(512)], ids=["cut", "zero-filled"])
def test_unfinalised_mf4_cut_at_any_byte_gives_what_came_before(filler, tmp_path):
    path = FORMATS["mf4-unfinalised"].save(tmp_path, traffic(26))
    content = path.read_bytes()
    _, whole = read(path)
    counts, quiet = [], set()
    for end in range(len(content) - 300, len(content)):
        log, frames = read(path, content[:end] + filler)
        assert frames == whole[: len(frames)]
        assert bool(log.notes) == bool(log.problems)
        counts.append(len(frames))
        if not log.notes:
            quiet.add(len(content[:end].rstrip(b"\0")))
    assert counts == sorted(counts) and set(counts) == set(range(counts[0], len(whole)))
    assert len(quiet) <= len(set(counts)), "only a cut between frames goes unnoticed"


@pytest.mark.parametrize("filler", [b"", bytes(512)], ids=["cut", "zero-filled"])
@pytest.mark.parametrize("name", ["blf", "blf-stored"])
def test_blf_cut_anywhere_gives_what_came_before(name, filler, tmp_path):
    path = FORMATS[name].save(tmp_path, traffic(6000))
    content = path.read_bytes()
    _, whole = read(path)
    for end in range(len(content) // 3, len(content) - 20, len(content) // 11):
        log, frames = read(path, content[:end] + filler)
        assert frames == whole[: len(frames)] and len(frames) > (end / len(content) - 0.02) * len(whole)
        assert log.problems == {"cut_off": 1} and "cut off" in log.notes[0]


def test_finalised_mf4_cut_in_its_payloads_gives_no_frame_without_one(tmp_path):
    path = FORMATS["mf4-finalised"].save(tmp_path, traffic(5))
    _, whole = read(path)
    log, frames = read(path, path.read_bytes()[:-3])
    assert frames == whole[:-1] and log.problems == {"cut_off": 1, "damaged_records": 1}


@pytest.mark.parametrize("filler", [b"", bytes(4096)], ids=["cut", "zero-filled"])
def test_cut_gzip_gives_every_line_that_inflates(filler, tmp_path):
    path = FORMATS["candump"].save(tmp_path, traffic(2000))
    packed = gzip.compress(path.read_bytes())
    _, whole = read(path)
    for end in range(1000, len(packed), 2003):
        lines = zlib.decompressobj(31).decompress(packed[:end].rstrip(b"\0")).count(b"\n")
        log, frames = read(path, packed[:end] + filler)
        assert frames == whole[: len(frames)] and len(frames) >= lines
        assert len(log.notes) == 1 and "cut off" in log.notes[0]


def test_gzip_files_joined_end_to_end(tmp_path):
    log, frames = read(
        tmp_path / "log", b"".join(gzip.compress(b"(%d.0) can0 123#00\n" % n) for n in range(3))
    )
    assert [frame.time_us for frame in frames] == [0, 1_000_000, 2_000_000] and not log.problems


@pytest.mark.parametrize(
    ("name", "count", "format_name"),
    [
        ("can/rav4.log.gz", 98_680, "candump"),
        ("can/obd2-32min.log.gz", 15_294, "candump"),
        ("can/j1939-bike.log.gz", 65_090, "candump"),
        ("formats/j1939-parked.asc.gz", 18_315, "Vector ASC"),
        ("formats/j1939-parked.trc.gz", 10_887, "PEAK TRC"),
        ("formats/savvycan.csv.gz", 12_974, "SavvyCAN CSV"),
        ("formats/busmaster.log.gz", 12_974, "BusMaster"),
        ("formats/whole-second-times.log.gz", 12_974, "candump"),
    ],
)
def test_real_logs(shared, name, count, format_name):
    log, frames = read(shared / name)
    assert (log.format, len(frames), log.problems) == (format_name, count, {})
    if format_name not in ("SavvyCAN CSV", "BusMaster"):
        with can.LogReader(shared / name) as peer:
            theirs = [
                (message.arbitration_id | message.is_extended_id << 29, message.data) for message in peer
            ]
        assert [frame[2:] for frame in frames] == theirs


def test_one_real_recording_in_three_formats(shared):
    savvycan, busmaster, candump = (
        read(shared / "formats" / name)[1]
        for name in ("savvycan.csv.gz", "busmaster.log.gz", "whole-second-times.log.gz")
    )
    assert (
        [frame[2:] for frame in savvycan]
        == [frame[2:] for frame in busmaster]
        == [frame[2:] for frame in candump]
    )
    assert len({one.time_us - other.time_us for one, other in zip(busmaster, savvycan, strict=True)}) == 1


def test_signal_tables_are_no_logs(shared):
    tables = list((shared / "tables").rglob("*.csv*"))
    assert tables and not any(map(open_log, tables))
