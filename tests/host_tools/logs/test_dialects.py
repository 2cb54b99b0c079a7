"""What particular loggers write."""

from datetime import UTC, datetime

import pytest

from drivestyle.sensing.frames import ERROR_FRAME, EXTENDED, REMOTE_FRAME

from .samples import read

EIGHT = bytes(range(1, 9))
SPACED = EIGHT.hex(" ")
TWELVE = EIGHT + bytes(4)
ASC = "base hex  timestamps absolute\n"
TRC_1 = ";$FILEVERSION=1.1\n"
TRC_2 = ";$FILEVERSION=2.1\n;$COLUMNS=N,O,T,B,I,d,R,L,D\n"
TRC_3 = ";$FILEVERSION=3.0\n;$COLUMNS=N,O,T,B,I,d,R,V,S,A,r,s,L,D\n"
BUSMASTER = "***BUSMASTER Ver 3.2.2***\n"
SAVVYCAN = "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n"
PYTHON_CAN = "timestamp,arbitration_id,extended,remote,error,dlc,data\n"


def unix_us(*date):
    return round(datetime(*date, tzinfo=UTC).timestamp() * 1e6)


@pytest.mark.parametrize(
    ("content", "frame"),
    [
        ("(1.000000499)   can0 123#01.02 T", (1_000_000, "can0", 0x123, b"\1\2")),
        ("(1.5) PCAN_USBBUS1 123#0102030405060708_E", (1_500_000, "PCAN_USBBUS1", 0x123, EIGHT)),
        ("(1.5) 0 00000123#r3", (1_500_000, "0", 0x123 | EXTENDED, REMOTE_FRAME)),
        ("(1.5) can0 20000004#0004000000000000", (1_500_000, "can0", 0, ERROR_FRAME)),
        (f" (1.5)  can0  123   {{E}}  {SPACED}", (1_500_000, "can0", 0x123, EIGHT)),
        (
            " (2024-02-29 23:59:59.25)  can0  123   [0] ",
            (unix_us(2024, 2, 29, 23, 59, 59, 250_000), "can0", 0x123, b""),
        ),
        (
            f"{ASC}1.5 1 EEC1 Rx d 1 0A  Length = 0 BitCount = 0 ID = 217056256x",
            (1_500_000, "1", 0x0CF00400 | EXTENDED, b"\n"),
        ),
        (f"{ASC}1.5 2 3FF Tx d D {SPACED}  Length = 232016", (1_500_000, "2", 0x3FF, EIGHT)),
        (f"{ASC}1.5 2 3FF Tx d 9 {TWELVE.hex(' ')}", (1_500_000, "2", 0x3FF, TWELVE)),
        (
            f"{ASC}1.5 CANFD 3 Rx 30a  Name_12  1 1 8  8 {SPACED} 102203 133 303000",
            (1_500_000, "3", 0x30A, EIGHT),
        ),
        (
            f"{ASC}1.5 CANFD 3 Tx 5x 0 1 5 0 140000 73 200050 7a60",
            (1_500_000, "3", 5 | EXTENDED, REMOTE_FRAME),
        ),
        (f"{ASC}1.5 CANFD 3 Tx 5 0 1 0 0 140000 73 203000 7a60", (1_500_000, "3", 5, b"")),
        (f"{ASC}1.5 CANFD 5 Tx ErrorFrame Stuff Error", (1_500_000, "5", 0, ERROR_FRAME)),
        (f"{TRC_1}1) 1500.0 Rx 0704 1 RTR", (1_500_000, "1", 0x704, REMOTE_FRAME)),
        (f"{TRC_1}1) 1500.0 Error 0008 4 00 19 08 08", (1_500_000, "1", 0, ERROR_FRAME)),
        (f"{TRC_3}1 1500.000 FB 2 0123 Rx - - - - - - 9 {TWELVE.hex(' ')}", (1_500_000, "2", 0x123, TWELVE)),
        (f"{BUSMASTER}0:0:1:5 Rx 0 0000021A s 1 FE", (1_005_000, "0", 0x21A, b"\xfe")),
        (
            f"{BUSMASTER}0:0:1:0005 1 cf00400 0x00F004 DATA 00  FF  003 Rx 1 FE",
            (1_000_500, "1", 0x0CF00400 | EXTENDED, b"\xfe"),
        ),
        (f"{SAVVYCAN}-15,18FEF100,false,Tx,1,1,A,0,0,0,0,0,0,0", (-15, "1", 0x18FEF100 | EXTENDED, b"\n")),
        (f'{SAVVYCAN.replace(",", ";")}"15";"21A";"FALSE";"Rx";"0";"1";"0A"', (15, "0", 0x21A, b"\n")),
        (f"{SAVVYCAN.replace('Dir,', '')}15,21a,1,0,1,0a", (15, "0", 0x21A | EXTENDED, b"\n")),
        (f"{SAVVYCAN}15,0x21a,0,Rx,0,1,0a", (15, "0", 0x21A, b"\n")),
        ("1.0 CXX Info\n1.25 2CER intr=1\n1.5 R11 21A 0a", (1_500_000, "1", 0x21A, b"\n")),
        ("1.5 3T29 21A", (1_500_000, "3", 0x21A | EXTENDED, b"")),
        (" -1.5 1 21A Rx d 1 0A", (-1_500_000, "1", 0x21A, b"\n")),
        (f"{ASC}-1.5 CANFD 3 Rx 30a 1 1 8  8 {SPACED}", (-1_500_000, "3", 0x30A, EIGHT)),
        (f"{TRC_1}1) -1500.0 Rx 021A 1 0A", (-1_500_000, "1", 0x21A, b"\n")),
        ("(-1.5) can0 21A#0A", (-1_500_000, "can0", 0x21A, b"\n")),
        (f"{PYTHON_CAN}-1.5,0x1,0,0,0,2,AQI=", (-1_500_000, "1", 1, b"\1\2")),
        (f"{PYTHON_CAN}5e-05,0x1,1,0,0,2,AQI=", (50, "1", 1 | EXTENDED, b"\1\2")),
        (f"{PYTHON_CAN}0.29999999999999993,0x1,0,0,0,9,AQIDBAUGBwgAAAAA", (300_000, "1", 1, TWELVE)),
    ],
)
def test_line(content, frame, tmp_path):
    log, frames = read(tmp_path / "log", content + "\n")
    assert frames == [frame] and not log.problems


@pytest.mark.parametrize(
    "content",
    [
        f"{ASC}// comment\n0.1 CAN 1 Status:chip status error active\n0.2 1  Statistic: D 0 R 0 XD 0\n"
        "0.3 1  J1939TP FEE3p 6 0 0 - Rx d 23 A0\n"
        "0.4 1 123 TxRq d 1 00\n0.5 L1 23 Rx 2 00 01\nEnd TriggerBlock",
        f"{TRC_1}; comment\n2) 17540.3 Warng FFFFFFFF 4 00 00 00 08 BUSHEAVY",
        f"{TRC_2}2 1.300 ST 1 - Rx - 4 00 00 00 08\n3 1.400 EV 1 a marker\n4 1.5 EC 1 - Rx - 2 02 02",
        f"{BUSMASTER}***START COMMENT***\nuphill\n***END COMMENT***",
    ],
)
def test_other_events_are_neither_frames_nor_problems(content, tmp_path):
    log, frames = read(tmp_path / "log", content + "\n")
    assert not frames and not log.problems


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("(2.0) can0 123#01020", "cut_lines"),
        ("(2.0) can0 123##10102030405060708090A", "cut_lines"),
        (" (2.0)  can0  123   [8]  01 02 03", "cut_lines"),
        (" (2.0)  can0  123   [2]  01 0", "cut_lines"),
        ("(2.0) can0 123#0102(3.0) can0 123#0102", "unreadable_lines"),
        ("(2.0) can0 123#01G2", "unreadable_lines"),
        ("(2.0) can0 F0000123#01", "unreadable_lines"),
        ("(99999999999999.0) can0 123#01", "unreadable_lines"),
        (" (2.0)  can0  123   [1]  00000001", "unreadable_lines"),
        (" (2.0)  can0  123   [2]  02`01", "unreadable_lines"),
        ("DROPCOUNT: dropped 7 CAN frames on 'can0' socket", "unreadable_lines"),
    ],
)
def test_a_wrong_line_is_counted_and_its_neighbours_are_read(line, problem, tmp_path):
    log, frames = read(tmp_path / "log", f"(1.0) can0 123#01\n{line}\n(4.0) can0 123#04\n")
    assert [frame.payload for frame in frames] == [b"\1", b"\4"]
    assert log.problems == {problem: 1} and "line 2" in log.notes[0]


def test_a_full_last_line_needs_no_newline(tmp_path):
    log, frames = read(tmp_path / "log", f"(1.0) can0 123#{EIGHT.hex()}")
    assert len(frames) == 1 and not log.problems


def times_us(tmp_path, content):
    return [frame.time_us for frame in read(tmp_path / "log", content)[1]]


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("Tue May 27 04:09:35.250 pm 2014", unix_us(2014, 5, 27, 16, 9, 35, 250_000)),
        ("Fri May 18 12:14:42 AM 2012", unix_us(2012, 5, 18, 0, 14, 42)),
        ("Sun May 26 19:15:02 UTC 2019", unix_us(2019, 5, 26, 19, 15, 2)),
        ("Mit Mär 3 15:06:13 2021", unix_us(2021, 3, 3, 15, 6, 13)),
        ("Sam Dez 30 15:06:13 2017", unix_us(2017, 12, 30, 15, 6, 13)),
        ("some day", 0),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_asc_dates(date, expected, encoding, tmp_path):
    assert times_us(tmp_path, f"date {date}\n{ASC}0.0 1 1 Rx d 0\n".encode(encoding)) == [expected]


def test_asc_times_run_on_through_trigger_blocks(tmp_path):
    content = (
        f"date Mon Jan 1 10:00:00 2024\n{ASC}Begin Triggerblock Mon Jan 1 10:00:05 2024\n5.0 1 1 Rx d 0\n"
        "End TriggerBlock\nBegin Triggerblock Mon Jan 1 10:01:00 2024\n60.0 1 1 Rx d 0\n"
    )
    assert times_us(tmp_path, content) == [unix_us(2024, 1, 1, 10, 0, 5), unix_us(2024, 1, 1, 10, 1)]


def test_asc_relative_times_count_other_events_too(tmp_path):
    content = "base hex timestamps relative\n1.0 1 1 Rx d 0\n0.5 1 Statistic: D 0 R 0\n0.25 1 1 Rx d 0\n"
    assert times_us(tmp_path, content) == [1_000_000, 1_750_000]


def test_asc_that_wrongly_says_relative(tmp_path):
    content = "base hex timestamps relative\n" + "".join(f"{second}.0 1 1 Rx d 0\n" for second in range(50))
    assert times_us(tmp_path, content)[-1] == 49_000_000


def test_candump_deltas_of_one_periodic_frame(tmp_path):
    content = " (000.000000)  can0  123   [0]\n" + " (000.100000)  can0  123   [0]\n" * 30
    assert times_us(tmp_path, content) == list(range(0, 3_000_001, 100_000))


def test_busmaster_midnight_and_a_second_session(tmp_path):
    clocks = ("23:59:59:9990", "00:00:00:0010", "23:59:59:9995", "00:00:01:0000")
    content = (
        f"{BUSMASTER}***START DATE AND TIME 31:12:2023 23:59:58:0***\n***SYSTEM MODE***\n"
        + "".join(f"{clock} Rx 1 0x1 s 0\n" for clock in clocks)
        + f"{BUSMASTER}***START DATE AND TIME 5:1:2024 8:0:0:0***\n***RELATIVE MODE***\n"
        + "00:00:01:0000 Rx 1 0x1 s 0\n" * 2
    )
    midnight, morning = unix_us(2024, 1, 1), unix_us(2024, 1, 5, 8)
    assert times_us(tmp_path, content) == [
        *(midnight + step for step in (-1000, 1000, -500, 1_000_000)),
        *(morning + step for step in (1_000_000, 2_000_000)),
    ]
