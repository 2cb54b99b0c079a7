"""Tables as apps and loggers write them, read with no profile. Every file is made up, in the app's shape."""

import json
from datetime import datetime, timedelta

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from drivestyle_tools.cli import main
from drivestyle_tools.tables import formats, text

# 100 s, 1.5 km and 0.2 L: the second, km/h, rpm and L/h.
DRIVE = [(at, 72 - abs(at - 50) * 0.72, 1500 + at, 7.2) for at in range(101)]
START = datetime(2023, 10, 31, 23, 59, 30)
UNIX_S = 1_698_796_770
MILE_KM, GALLON_L = 1.609344, 3.785411784


def at_clock(second):
    return START + timedelta(seconds=second)


def torque(months):
    obd = "Speed (OBD)(km/h),Fuel flow rate/hour(l/hr)"
    yield "GPS Time, Device Time,GPS Speed (Meters/second),Average trip speed(km/h)," + obd
    for at, kph, _, lph in DRIVE:
        fix = f"{at_clock(at):%a %b %d %H:%M:%S} GMT+00:00 2023" if at > 30 else "-"
        date = f"{at_clock(at):%d}-{months[at >= 30]}-2023 {at_clock(at):%H:%M:%S}.000"
        yield f"{fix},{date},{kph / 3.5 if at > 30 else '-'},20,{kph},{lph}"


def car_scanner(grouped=False):
    yield '"SECONDS";"PID";"VALUE";"UNITS";'
    rows = [
        f'"{500 + at}.5";"{name}";"{value}";"{unit}";'
        for at, kph, _, lph in DRIVE
        for name, value, unit in [
            ("Average speed", 9, "mph"),
            ("Vehicle speed", kph / MILE_KM, "mph"),
            ("Fuel system status", "Closed loop", ""),
            ("Calculated instant fuel rate", lph / GALLON_L, "gal./h"),
        ]
    ]
    yield from sorted(rows, key=lambda row: row.split(";")[1]) if grouped else rows


def vcds():
    yield from [
        "Tuesday,31,October,2023,23:59:30:00001",
        "1K0 000 000,ADVMB,Engine,",
        ",,G001,F0,G002,F0,",
        "",
    ]
    yield from [
        "Marker,TIME,Loc. 1,TIME,Loc. 2,",
        ",STAMP,Fuel consumption,STAMP,Vehicle speed,",
        ",, l/h,, km/h,",
    ]
    yield from (f",{at:.2f},{lph},{at:.2f},{kph:.2f}," for at, kph, _, lph in DRIVE)


def two_rates():
    yield "Time (s),Speed (km/h),Time (s),Fuel rate (L/h)"
    yield from (f"{at},{kph}," + (f"{2 * at},{lph}" if at <= 50 else ",") for at, kph, _, lph in DRIVE)


def race_chrono():
    yield from ["Session title,Test", "", "timestamp,elapsed_time,speed,speed,speed,fuel_rate"]
    yield from ["unix time,s,m/s,m/s,m/s,l/h", ",,100: gps,calc,200: obd,200: obd"]
    yield from (f"{UNIX_S + at},{at},{kph / 3.6},{kph / 3.6},3,{lph}" for at, kph, _, lph in DRIVE)


def track_addict():
    yield from ["# RaceRender Data", '"Time","GPS_Update","Speed (MPH)","Engine Fuel Rate (L/h) *OBD"']
    yield from (f"{at}.000,1,{kph / MILE_KM},{lph}" for at, kph, _, lph in DRIVE)


def open_xc():
    yield '{"metadata": {"version": "v3.0"}}'
    for at, kph, _, _ in DRIVE:
        readings = {"vehicle_speed": kph, "fuel_consumed_since_restart": 5 + at / 500}
        for name, value in (readings | {"brake_pedal_status": False, "ignition_status": "run"}).items():
            yield json.dumps({"name": name, "value": value, "timestamp": UNIX_S + at})


def plain(header, row):
    return [header, *(row(*each) for each in DRIVE)]


EXPORTS = {
    "Torque": torque(["Oct", "Nov"]),
    "Torque in Russian": torque(["окт.", "нояб."]),
    "Car Scanner": car_scanner(),
    "long form, signal by signal": car_scanner(grouped=True),
    "VCDS": vcds(),
    "VCDS with measuring blocks": plain(
        ",Group A:,'005,,,Group B:,'006\n,,Speed,Speed,Voltage,,Fuel rate\n,TIME,,,,TIME,\n"
        "Marker,STAMP, /min, km/h, V,STAMP, l/h",
        lambda at, kph, rpm, lph: f",{at},{rpm},{kph},12.5,{at},{lph}",
    ),
    "two clocks at two rates": two_rates(),
    "RaceChrono": race_chrono(),
    "TrackAddict": track_addict(),
    "OpenXC": open_xc(),
    "OBD Fusion": plain(
        "# StartTime = 10/31/2023\nTime (sec), Vehicle speed (MPH), Fuel rate (gal/hr)",
        lambda at, kph, _, lph: f"{at - 0.5},{kph / MILE_KM},{lph / GALLON_L}",
    ),
    "FORScan": plain("time(ms);VSS(km/h);FUEL_FLOW(l/h)", lambda at, kph, _, lph: f"{at}000;{kph};{lph}"),
    "units in names": plain(
        "t_ms,speedMps,fuel_l_per_h", lambda at, kph, _, lph: f"{at}000,{kph / 3.6},{lph}"
    ),
    "Unix milliseconds": plain(
        "ts,Speed km/h,fuel_lph", lambda at, kph, _, lph: f"{UNIX_S + at}000,{kph},{lph}"
    ),
    "grouped digits": plain(
        "SECONDS;PID;VALUE;UNITS",
        lambda at, kph, _, lph: f"1\u00a0{at:03}.5;Speed;{kph};km/h\n1\u00a0{at:03}.5;Fuel rate;{lph};L/h",
    ),
    "full-width brackets": plain(
        "time_s,\u8f66\u901f\uff08km/h\uff09,fuel_lph", lambda at, kph, _, lph: f"{at},{kph},{lph}"
    ),
    "units in the cells": plain(
        "time,SPEED,FUEL_RATE", lambda at, kph, _, lph: f"{UNIX_S + at}000,{kph:.2f}km/h,{lph} L/h"
    ),
    "a speed that ends early": plain(
        "time_s,speed_kph,GPS speed (km/h),fuel_lph",
        lambda at, kph, _, lph: f"{at},{kph if at < 60 else ''},{kph},{lph}",
    ),
    "a dead speed": plain(
        "time_s,VSS (km/h),GPS speed (km/h),fuel_lph", lambda at, kph, _, lph: f"{at},0,{kph},{lph}"
    ),
    "a signal table and more": plain(
        "time_s,speed_kph,Fuel rate (L/h)", lambda at, kph, _, lph: f"{at},{kph},{lph}"
    ),
    "a hybrid": plain("time_s,speed_kph,power_kw,fuel_lph", lambda at, kph, _, lph: f"{at},{kph},3,{lph}"),
    "JSON lines": [
        json.dumps({"time_s": at, "speed_kph": kph, "fuel_lph": lph}) for at, kph, _, lph in DRIVE
    ],
}
EXPORTS = {name: list(lines) for name, lines in EXPORTS.items()}


def assert_is_the_drive(trip):
    assert (trip["duration_s"], trip["distance_km"], trip["fuel_l"]) == pytest.approx(
        (100, 1.5, 0.2), rel=1e-3
    )
    assert not any(trip["problems"].values())


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("piece_bytes", [text.PIECE_BYTES, 1000])
def test_an_export_needs_no_profile(replay, write, monkeypatch, name, piece_bytes):
    for module in (text, formats):
        monkeypatch.setattr(module, "PIECE_BYTES", piece_bytes)
    outcome = replay(write("a.csv", *EXPORTS[name]))
    assert_is_the_drive(outcome.trip)
    assert f"speed from {outcome.trip['columns']['speed']!r}" in outcome.printed


@pytest.mark.parametrize("name", ["Car Scanner", "VCDS", "RaceChrono", "OpenXC"])
def test_the_draft_of_an_export_reads_the_same_distance(replay, write, tmp_path, name):
    path = write("a.csv", *EXPORTS[name])
    assert main(["inspect", str(path), "--out", str(tmp_path / "a.toml")]) == 0
    assert replay(path, "--vehicle", tmp_path / "a.toml").trip["distance_km"] == pytest.approx(1.5, rel=1e-3)


def test_a_profile_for_a_bus_lends_an_export_its_class(replay, write):
    outcome = replay(write("a.csv", *EXPORTS["Torque"]), "--vehicle", "j1939")
    assert_is_the_drive(outcome.trip)
    assert "the class heavy" in outcome.printed


def test_json_lines_as_python_and_people_write_them(replay, write):
    first, second, *rest = EXPORTS["JSON lines"]
    lines = ["// a drive", first + ",", second.replace("7.2", "NaN"), "", *rest]
    assert_is_the_drive(replay(write("a.jsonl", *lines)).trip)


@pytest.mark.parametrize(("rpm", "electric"), [(lambda kph: 70 * kph, True), (lambda kph: 1500, False)])
def test_a_motor_is_told_from_an_engine(replay, write, rpm, electric):
    header = "Time (s),PCM.VSS(km/h),Engine RPM,[BMS] Battery power (kW)"
    trip = replay(write("a.csv", *plain(header, lambda at, kph, *_: f"{at},{kph},{rpm(kph)},7.2"))).trip
    assert trip.get("energy_kwh") == (pytest.approx(0.2) if electric else None)
    assert ("went unused" in " ".join(trip["notes"])) != electric


def test_a_signal_table_with_more_columns_keeps_a_lorrys_gears(replay, write):
    outcome = replay(write("a.csv", *plain("time_s,speed_kph,gear,RPM", lambda at, *_: f"{at},80,16,1200")))
    assert set(outcome.column("gear")) == {"16"}


def test_an_export_with_the_newest_row_first_is_told_so(replay, write):
    header, *rows = EXPORTS["FORScan"]
    assert "run backwards" in replay(write("a.csv", header, *rows[::-1])).printed


def test_a_speed_that_changes_its_unit_is_refused(replay, write):
    rows = [f"{at};Vehicle speed;50;{'km/h' if at < 50 else 'mph'}" for at in range(100)]
    assert "changes its unit" in replay(write("a.csv", "SECONDS;PID;VALUE;UNITS", *rows)).printed


def test_a_unit_in_the_cells_that_contradicts_the_header_is_refused(replay, write):
    outcome = replay(write("a.csv", *plain("time_s,speed_kph", lambda at, *_: f"{at},30 mph")))
    assert "'30 mph' under 'speed_kph'" in outcome.printed


def test_a_month_in_another_language_dates_the_trip_or_is_named(replay, write):
    assert (
        replay(write("a.csv", *EXPORTS["Torque in Russian"])).trip["started"] == "2023-10-31T23:59:30+00:00"
    )
    trip = replay(write("a.csv", *torque(["Hydref", "Tachwedd"]))).trip
    assert_is_the_drive(trip)
    assert trip["started"] is None and "is not known as a month" in " ".join(trip["notes"])


@pytest.mark.parametrize("name", ["VCDS", "VCDS with measuring blocks"])
def test_a_session_that_vcds_appends_is_another_trip(replay, write, name):
    trips = replay(write("a.csv", *EXPORTS[name], "", *EXPORTS[name])).trips
    assert [trip["distance_km"] for trip in trips] == pytest.approx([1.5, 1.5], rel=1e-3)


def test_a_workbook_is_read_from_the_sheet_with_the_table(replay, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the speed"])
    sheet = book.create_sheet("Drive")
    for line, row in enumerate(
        [("Time", 0, "Speed (km/h)", "Fuel (L/h)"), *((at_clock(a), 0, v, f) for a, v, _, f in DRIVE)], 3
    ):
        for column, cell in enumerate(row, 2):
            sheet.cell(line, column, cell)
    book.save(tmp_path / "a.xlsx")
    trip = replay(tmp_path / "a.xlsx").trip
    assert_is_the_drive(trip)
    assert trip["started"] == "2023-10-31T23:59:30+00:00"


@pytest.mark.parametrize("time", [at_clock, float, lambda at: timedelta(seconds=at)])
def test_parquet(replay, tmp_path, time):
    rows = [
        {"time_s": time(at), "speed_kph": kph, "fuel_lph": lph, "vehicle_id": 7, "brake_pressed": False}
        for at, kph, _, lph in DRIVE
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "a.parquet", row_group_size=40)
    trip = replay(tmp_path / "a.parquet").trip
    assert_is_the_drive(trip)
    assert trip["vehicle_id"] == "7"


@pytest.mark.parametrize("sign", [1, -1])
def test_discharge_is_positive_whichever_way_the_logger_counts(replay, write, sign):
    header = "VehId,Trip,Timestamp(ms),Vehicle Speed[km/h],Fuel Rate[L/hr],"
    header += "HV Battery Current[A],HV Battery Voltage[V]"
    trip = replay(
        write("a.csv", *plain(header, lambda at, kph, *_: f"9,1,{at}000,{kph},NaN,{sign * 20},360"))
    ).trip
    assert (trip["energy_kwh"], trip["vehicle_id"]) == (pytest.approx(0.2, rel=0.011), "9")
    assert ("read as discharge" in " ".join(trip["notes"])) == (sign < 0)


def test_a_signal_tables_power_keeps_its_sign_on_a_descent(replay, write):
    lines = plain("time_s,speed_kph,power_kw,Pedal (%)", lambda at, *_: f"{at},54,-7.2,0")
    assert replay(write("a.csv", *lines)).trip["energy_kwh"] == pytest.approx(-0.2, rel=0.011)


@pytest.mark.parametrize(
    ("columns", "cells", "note"),
    [
        ("fuel_lph,power_kw", "3,4", "'power_kw' went unused"),
        ("Battery voltage (mV),Battery current (mA)", "4100,300", "too weak to drive"),
        ("Fuel rate (g/s)", "1.5", "fuel_type"),
        ("Pack Amps", "3", "needs both a voltage and a current"),
        ("Fuel consumption (L/100km)", "3", "its unit 'L/100km' is not known"),
        ("GEAR()", "Sportlich", "holds text"),
        ("GPS speed (mph)", "90", "give different speeds"),
    ],
)
def test_a_column_that_is_passed_over_is_named(replay, write, columns, cells, note):
    lines = plain(f"Time (s),Speed (km/h),{columns}", lambda at, kph, *_: f"{at},{kph},{cells}")
    lines[0] = lines[0].replace("Speed (km/h)", "Vehicle speed (km/h)")
    assert note in " ".join(replay(write("a.csv", *lines)).trip["notes"])


@pytest.mark.parametrize(("unit", "kph"), [("km/h", 1), ("mph", MILE_KM)])
def test_an_odometer_settles_the_unit_of_speed(replay, write, unit, kph):
    rows = [f"{UNIX_S + 15 * row},{60 / kph},{5000 + row // 4}" for row in range(81)]
    trip = replay(write("a.csv", "epoch time,Speed,Odo(km)", *rows)).trip
    assert trip["distance_km"] == pytest.approx(20, rel=1e-3)
    assert f"read as {unit}" in " ".join(trip["notes"])


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("time_s,Speed,x", 'speed = { signal = "Speed", unit = "km/h" }'),
        ("Time,Speed (km/h),x", 'time_unit = "s"'),
        ("x,Speed (km/h),y", "rate_hz = 1"),
        ("time_s,Speed (km/h),Speed (m/s)", "give different speeds"),
        ("time_s,x,y", "no column is known to be the speed"),
    ],
)
def test_doubt_stops_the_run_and_names_the_line_that_settles_it(replay, write, header, line):
    outcome = replay(write("a.csv", *plain(header, lambda at, kph, *_: f"{at},{kph},{kph}")))
    assert (outcome.status, outcome.trips) == (1, [])
    assert line in outcome.printed


def test_an_unsettled_check_is_repeated_with_every_trip(replay, write):
    write("base.toml", "# CHECK: the unit", "#   is assumed.", "[table]", "[signals]", 'speed = "v [mph]"')
    profile = write("a.toml", 'base = "base.toml"', "# Not to CHECK again.")
    trips = replay(
        write("a.csv", "trip,time_s,v [mph]", "1,0,9", "1,1,9", "2,0,9", "2,1,9"), "--vehicle", profile
    ).trips
    assert [[n.split(": ")[-1] for n in trip["notes"] if "not settled" in n] for trip in trips] == [
        ["the unit is assumed."]
    ] * 2


def test_air_flow_in_pounds_gives_fuel_once_petrol_is_declared(replay, write):
    pounds = 7.2 * 745 * 14.7 / 453.59237 / 60
    path = write("a.csv", *plain("time_s,speed_kph,MAF (lb/min)", lambda at, kph, *_: f"{at},{kph},{pounds}"))
    assert replay(path).trip["fuel_l"] is None
    profile = write(
        "a.toml", 'base = "table"', 'fuel_type = "petrol"', "[signals]", 'air_flow = "MAF (lb/min)"'
    )
    assert_is_the_drive(replay(path, "--vehicle", profile).trip)


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ('<?xml version="1.0"?>\n<gpx><time>1</time><speed>2</speed></gpx>', "a GPX track"),
        ('{"type": "FeatureCollection", "features": []}', "GeoJSON"),
        ('[{"time_s": 0, "speed_kph": 1}]', "a JSON document"),
        ('{"rows": [{"time_s": 0, "speed_kph": 1}]}', "a JSON document"),
        ("0:1200,10D:30,10C:900\n0:1300,10D:31,10C:950", "a Freematics log"),
        ("$GPRMC,120000.00,A,,,,,10.0", "an NMEA log"),
        ("PK\3\4 and no more", "a ZIP archive"),
        ("PAR1 and no more", "a Parquet file that is damaged"),
    ],
)
def test_a_file_that_is_not_read_is_not_taken_for_csv(replay, write, content, what):
    assert f"a.csv is {what}" in replay(write("a.csv", content)).printed


@pytest.mark.parametrize(
    ("days", "starts"),
    [
        (("2024-03-01", "2024-03-02"), ["2024-03-01T18:00:00+00:00", "2024-03-02T08:00:00+00:00"]),
        (("12/03/2024", "13/03/2024"), ["2024-03-12T18:00:00+00:00", "2024-03-13T08:00:00+00:00"]),
        (("01/03/2024", "01/03/2024"), [None]),
    ],
)
def test_a_date_in_a_column_of_its_own(replay, write, days, starts):
    rows = [
        f"{day},{hour}:00:{at:02},72" for day, hour in zip(days, (18, 8), strict=True) for at in range(51)
    ]
    trips = replay(write("a.csv", "Date,Time,Speed (km/h)", *rows)).trips
    assert [trip["started"] for trip in trips] == starts
    assert ("leaves doubt" in " ".join(trips[0]["notes"])) == (starts == [None])


def test_milliseconds_since_power_on_are_not_taken_for_a_date(replay, write):
    rows = [f"{1_200_000_000 + 100 * row},50" for row in range(1200)]
    assert "unit of its times" in replay(write("a.csv", "timestamp,speed_kph", *rows)).printed


def test_fuel_used_in_each_row_is_not_taken_for_a_counter(replay, write):
    lines = plain("Time (s),Speed (km/h),Fuel used (L)", lambda at, kph, *_: f"{at},{kph},0.00{1 + at % 3}")
    trip = replay(write("a.csv", *lines)).trip
    assert trip["fuel_l"] is None
    assert 'kind = "amount"' in " ".join(trip["notes"])


def test_a_speed_with_holes_that_gives_way_to_another_is_named(replay, write):
    lines = plain(
        "time_s,speed_kph,GPS speed (km/h)", lambda at, kph, *_: f"{at},{kph if at < 60 else ''},{kph}"
    )
    assert "'speed_kph' lacks much of the drive" in " ".join(replay(write("a.csv", *lines)).trip["notes"])


def test_gallons_are_said_to_be_us_gallons(replay, write):
    assert "in US gallons" in " ".join(replay(write("a.csv", *car_scanner())).trip["notes"])


@pytest.mark.parametrize(("unit", "status"), [("km/h", 0), ("mph", 1)])
def test_joined_tables_must_have_the_same_row_of_units(replay, write, unit, status):
    rows = [f"{at},{kph}" for at, kph, *_ in DRIVE]
    outcome = replay(
        write("a.csv", "Time,Speed", "s,km/h", *rows[:50], "Time,Speed", f"s,{unit}", *rows[50:])
    )
    assert outcome.status == status
    assert ("line 54: 'mph' under 'Speed' begins a table" in outcome.printed) == bool(status)
