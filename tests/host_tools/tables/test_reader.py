import csv
import gzip
import math
import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from drivestyle_tools.errors import UserError
from drivestyle_tools.tables.header import MAX_LINE_BYTES
from drivestyle_tools.tables.layout import Layout
from drivestyle_tools.tables.reader import Table
from tests.host_tools.tables.reading import LAYOUT, read

CLEAN = "time_s,speed_kph,rpm,turn\n0,10.5,1200,none\n0.5,,1350.5,left\n1,-12,inf,right\n"
CLEAN_ROWS = [[0, 10.5, 1200, 0], [0.5, math.nan, 1350.5, 1], [1, -12, math.inf, -1]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
MARCH_13 = datetime(2024, 3, 13, 14, 5, 9, 250_000, UTC).timestamp()


def quoted(text):
    return "".join('"' + line.replace(";", '","') + '"\n' for line in text.splitlines())


def timed(*times):
    return "time_s;speed_kph\n" + "".join(f"{time};1\n" for time in times)


SAVED = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, high byte first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "row of units": CLEAN.replace("turn\n", "turn\ns,km/h,1/min,\n"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", " , "),
    "aligned with spaces": CLEAN.replace(",,", ",nan,").replace(",", "   "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "decimal commas": GERMAN,
    "quoted decimal commas": quoted(GERMAN),
    "thousands": GERMAN.replace("1200", "1.200").replace("1350", "1.350"),
    "thousands with spaces": GERMAN.replace("1200", "1\u00a0200"),
    "title": "sep=,\nTest drive, 1 March\nspeed_kph,as measured\n\n" + CLEAN,
    "numpy header": "# " + CLEAN,
    "upper case": CLEAN.upper(),
    "header in words": CLEAN.replace("time_s,speed_kph", "Time (s),Speed [kph]"),
    "exponent": CLEAN.replace("1200", "1.200E+03").replace("10.5", "105e-1"),
    "typographic": CLEAN.replace("-12", "\u221212").replace("inf", "∞"),
    "no reading": CLEAN.replace(",,", ",#N/A,"),
    "other columns": "".join(f'{line},"a,""b""\nc"\n' for line in CLEAN.splitlines()[1:]).join(
        ["time_s,speed_kph,rpm,turn,remark\n", ""]
    ),
    "ANSI in other columns": CLEAN.replace("\n", ",°C\n").encode("cp1252"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    table, rows = read(tmp_path, SAVED[name])
    np.testing.assert_array_equal(rows, CLEAN_ROWS)
    assert (table.problems, table.notes, table.dated, table.progress()) == ({}, [], False, 1)


@pytest.mark.parametrize("row", ["s,km/h,1/min,-", "# a, b, c, d, e, f", "time_s,speed_kph,rpm,turn", "```"])
def test_rows_of_text_are_left_out_and_counted(tmp_path, row):
    table, rows = read(tmp_path, CLEAN.replace("none\n", f"none\n{row}\n"))
    np.testing.assert_array_equal(rows, CLEAN_ROWS)
    assert table.problems == {"text_rows": 1}
    assert "line 3" in table.notes[0]


def test_rows_without_a_time_or_their_last_cells_are_counted(tmp_path):
    table, rows = read(tmp_path, "time_s,speed_kph,rpm\n0,1\n,2,3\n2,4,5\n")
    np.testing.assert_array_equal(rows, [[0, 1, math.nan], [2, 4, 5]])
    assert table.problems == {"rows_without_time": 1, "short_rows": 1}


def test_a_new_header_in_mid_file_moves_the_columns(tmp_path):
    _, rows = read(tmp_path, CLEAN + "time_s,more,turn,rpm,speed_kph\n2,9,left,800,7\n" + CLEAN)
    np.testing.assert_array_equal(rows, [*CLEAN_ROWS, [2, 7, 800, 1], *CLEAN_ROWS])


def test_a_misspelt_optional_column_is_pointed_out(tmp_path):
    table, _ = read(tmp_path, "time_s,speed_kph,rpms\n0,1,2\n")
    assert table.found == {"speed": "speed_kph"}
    assert table.notes == ["The column 'rpms' was not used. Should it be 'rpm'?"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a binary file"),
        ("time_s,speed_kph\n", "no row of readings"),
        ("time_s,speed_kph,time_s,rpm\n0,,0,\n", "no row of readings"),
        ("time_s,speed_mph\n0,1\n", "no column named 'speed_kph'. Line 1 has 'speed_mph'"),
        ("time_s,speed_kph,speed_kph\n0,1,2\n", "columns 2 and 3"),
        (CLEAN.replace("-12", "12 km/h"), "line 4: '12 km/h' under 'speed_kph' is not a plain number"),
        (CLEAN.replace("left", "links"), "line 3: 'links' .* one of none, left, right"),
        (CLEAN.replace("\n", "\r\n") + "Total,3,4,\r\n", "line 5: 'Total'"),
        ("time_s,speed_kph\n0,10,5\n", "line 2: the row has more cells"),
        (CLEAN + "time_s,speed_mph,rpm,turn\n", "line 5: .* other columns"),
        (CLEAN.replace("left", '"left'), "line 3: a quotation mark is never closed"),
        ("time_s;speed_kph\n0;1.234\n", "'1.234' .* decimal mark or a thousands separator"),
        ("time_s;speed_kph\n0;1,5\n1;1.5\n2;1,234\n", "line 4: .* thousands separator"),
        (timed("01/02/2024 10:00:00"), "day or the month first"),
        (timed("13/02/2024 10:00:00", "02/14/2024 10:00:00"), "line 3: .* not a time"),
        (timed("2024-03-01 10:00"), "drops the seconds"),
        (timed("10:00:00 5"), "not a time"),
        (timed("-10:00:00"), "not a time"),
        (timed("10:61:00"), "not a time"),
        (timed("10:00:00", 5), "line 3: .* not written like the times before"),
        (timed(45352.416667, 45352.416678), "count of days"),
        (timed(1709287200000), "milliseconds"),
        (timed("inf"), "too large"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=rf"table\.csv.*{message}"):
        read(tmp_path, text)


def test_the_layout_settles_what_the_file_leaves_open(tmp_path):
    text = "time_s;speed_kph\n01/02/2024 00:00:00;1.234\n"
    for decimal, order, speed, date in ((".", "dmy", 1.234, (2, 1)), (",", "mdy", 1234, (1, 2))):
        _, rows = read(tmp_path, text, replace(LAYOUT, decimal=decimal, date_order=order))
        assert rows.tolist() == [[datetime(2024, *date, tzinfo=UTC).timestamp(), speed]]


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-13T14:05:09.250",
        "2024-03-13T14:05:09.25Z",
        "2024-03-13 15:35:09.250+01:30",
        "2024-03-13T09:05:09.250-0500",
        "2024/03/13 14:05:09.250",
        "13.03.2024 14:05:09,250",
        "13/03/24 14:05:09.250",
        "3/13/2024 2:05:09.250 PM",
        "13-Mar-2024 14:05:09.250",
        "March 13, 2024 14:05:09.250",
        "Wed Mar 13 15:05:09.250 GMT+01:00 2024",
        "1710338709.25",
    ],
)
def test_dates(tmp_path, time):
    table, rows = read(tmp_path, timed(time))
    assert table.dated
    assert rows[0, 0] == MARCH_13


def test_a_later_date_tells_which_number_is_the_day(tmp_path):
    _, rows = read(tmp_path, timed("12/03/2024 14:05:09.25", "13/03/2024 14:05:09.25"))
    assert rows[:, 0].tolist() == [MARCH_13 - 86400, MARCH_13]


@pytest.mark.parametrize(
    ("times", "offsets"),
    [
        (("23:59:59", "00:00:00", "23:59:59.5", "0:00:01"), [0, 1, 0.5, 2]),
        (("11:59:59 PM", "12:00:00 AM", "12:00:00 pm"), [0, 1, 43201]),
        (("59:59.5", "00:00.5"), [0, 1]),
        (("10:00:05", "10:00:01", "23:00:05"), [0, -4, 46800]),
    ],
)
def test_clocks_pass_midnight_and_keep_their_other_steps(tmp_path, times, offsets):
    table, rows = read(tmp_path, timed(*times))
    assert not table.dated
    assert (rows[:, 0] - rows[0, 0]).tolist() == offsets


def test_time_in_another_unit(tmp_path):
    table, rows = read(tmp_path, timed(1710338709250), replace(LAYOUT, time_unit_s=0.001))
    assert (table.dated, rows[0, 0]) == (True, MARCH_13)


def test_a_fixed_rate_counts_rows_even_without_readings(tmp_path):
    _, rows = read(tmp_path, "a;speed_kph\nx;1,5\nx;\n\nx;3\n", replace(LAYOUT, rate_hz=2))
    np.testing.assert_array_equal(rows, [[0, 1.5], [0.5, math.nan], [1, 3]])


@pytest.mark.parametrize("zeros", [0, 5000, 3 << 20])
def test_a_row_cut_anywhere_by_key_off_is_never_misread(tmp_path, zeros):
    whole = "time_s,rpm,speed_kph\n" + "".join(f"{second},1200,85.25\n" for second in range(30))
    last = "30,1200,85.25"
    for length in range(1, len(last) if zeros else last.rindex(",")):
        table, rows = read(tmp_path, whole + last[:length] + "\0" * zeros)
        assert rows.tolist() == [[second, 85.25, 1200] for second in range(30)]
        assert table.problems == {"cut_rows": 1}
        assert "line 32" in table.notes[0]


def test_a_cut_gzip_stream_gives_the_rows_before_the_cut(tmp_path):
    packed = gzip.compress(("time_s,speed_kph\n" + "".join(f"{n},{n * 7}\n" for n in range(5000))).encode())
    table, rows = read(tmp_path, packed[: len(packed) // 2])
    assert len(rows) > 2000
    assert rows.tolist() == [[n, n * 7] for n in range(len(rows))]
    assert table.problems == {"cut_rows": 1}


def test_a_long_table_streams_in_bounded_memory(tmp_path):
    def peak_bytes(count):
        clocks = (f"{n // 3600 % 24}:{n // 60 % 60:02}:{n % 60:02}" for n in range(count))
        path = tmp_path / "long.csv"
        path.write_text(
            "time_s,speed_kph,turn\n" + "".join(f"{c},{n},left\r\n" for n, c in enumerate(clocks))
        )
        tracemalloc.start()
        rows = 0
        for batch in Table(path, LAYOUT).batches():
            assert (batch.time_us == batch.values["speed"] * 1e6).all()
            rows += len(batch)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert rows == count
        return peak

    assert peak_bytes(300_000) * 1.3 > peak_bytes(600_000)


def test_a_fault_deep_in_a_file_has_the_right_line(tmp_path):
    with pytest.raises(UserError, match="line 300002: 'x'"):
        read(tmp_path, "time_s,speed_kph\r\n" + "10,2.5\r\n" * 300_000 + "1,x\r\n")


@pytest.mark.parametrize("length", [MAX_LINE_BYTES + 1, 20 * MAX_LINE_BYTES])
@pytest.mark.parametrize("before", ["", CLEAN])
def test_the_limit_on_line_length(tmp_path, before, length):
    with pytest.raises(UserError, match=f"line {before.count(chr(10)) + 1}: the row is longer than"):
        read(tmp_path, before + "1" * length + "\n")


def test_the_limit_on_gzip_expansion(tmp_path):
    with pytest.raises(UserError, match="expands more than"):
        read(tmp_path, gzip.compress(CLEAN.encode() + (b" " * 999 + b"\n") * 40_000))


def reference(path, separator, names):
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter=separator))
    return rows, [[float(row[name].replace(",", ".") or "nan") for row in rows] for name in names]


def assert_reads_as(path, layout, times_s, columns):
    table = Table(path, layout)
    batches = list(table.batches())
    assert table.problems == {}
    np.testing.assert_allclose(np.concatenate([b.time_us for b in batches]) / 1e6, times_s, atol=1e-6, rtol=0)
    for name, column in zip(layout.columns, columns, strict=True):
        np.testing.assert_array_equal(np.concatenate([b.values[name] for b in batches]), column)


def test_real_tables_with_clock_times_agree_with_the_csv_module(shared):
    names = ("Vehicle Speed Sensor [km/h]", "Air Flow Rate from Mass Flow Sensor [g/s]")
    for path in sorted((shared / "tables" / "kit").iterdir())[::10]:
        rows, columns = reference(path, ",", names)
        times_s = [np.dot([*map(float, row["Time"].split(":"))], (3600, 60, 1)) for row in rows]
        assert_reads_as(path, Layout({name: (name,) for name in names}, time=("Time",)), times_s, columns)


def test_real_tables_with_decimal_commas_agree_with_the_csv_module(shared):
    names = ("VehicleSpeedInstantaneous", "EngineRPM", "LongitudinalAcceleration")
    for path in (shared / "tables" / "mafalda").iterdir():
        rows, columns = reference(path, ";", names)
        assert_reads_as(path, Layout({name: (name,) for name in names}, rate_hz=1), range(len(rows)), columns)
