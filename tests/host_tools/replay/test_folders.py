"""A folder is one recording that the logger split into files."""

import pytest

AT_72_KPH = "18FEF100#FF0048FFFFFFFFFF"


def log(times):
    return [f"({time:.6f}) can0 {AT_72_KPH}" for time in times]


def table(times):
    return ["time_s,speed_kph", *(f"{time},72" for time in times)]


@pytest.mark.parametrize("lines", [log, table])
@pytest.mark.parametrize("start_s", [0, 1_700_000_000])
def test_the_parts_are_one_drive_in_the_order_of_time(replay, write, tmp_path, lines, start_s):
    (tmp_path / "card" / "more").mkdir(parents=True)
    for name, times in {"c": range(50), "more/a": range(50, 100), "b": range(100, 151)}.items():
        write(f"card/{name}", *lines(start_s + time for time in times))
    write("card/config.txt", "bit rate: 250000")
    write("card/.hidden", *lines(range(9)))
    trip = replay(tmp_path / "card").trip
    assert (trip["source"], trip["duration_s"], trip["distance_km"]) == ("card", 150, 3)
    assert trip["problems"]["clock_steps"] == 0
    assert "left out: config.txt." in " ".join(trip["notes"])


def test_parts_that_each_start_their_clock_are_read_in_the_order_of_their_numbers(replay, write, tmp_path):
    (tmp_path / "card").mkdir()
    for number, start_s in ((9, 0.3), (10, 0.1), (11, 0.2)):
        write(f"card/log{number}.csv", "time_s,speed_kph", *(f"{start_s + at},{number}" for at in range(30)))
    speeds = [float(speed) for speed in replay(tmp_path / "card").column("speed_kph")]
    assert speeds == sorted(speeds) and {9, 10, 11} <= set(speeds)


def test_channels_are_matched_by_name(replay, write, tmp_path):
    (tmp_path / "card").mkdir()
    write("card/1.log", *log(range(50)), "(49.5) can1 123#00")
    write("card/2.log", "(49.6) can1 123#00", *log(range(50, 101)))
    assert replay(tmp_path / "card").trip["distance_km"] == 2


def test_our_own_rows_in_the_folder_are_no_part_of_it(replay, write, tmp_path):
    write("a.csv", *table(range(51)))
    replay(tmp_path / "a.csv")
    (tmp_path / "rows.csv").rename(tmp_path / "earlier.csv")
    assert replay(tmp_path).trip["distance_km"] == 1


def test_an_empty_folder_is_refused(replay, tmp_path):
    assert "no recording in it" in replay(tmp_path).printed


@pytest.mark.parametrize("lines", [log, table])
def test_a_copy_of_a_part_is_not_counted_twice(replay, write, tmp_path, lines):
    for name in ("1", "1 (copy)"):
        write(name, *lines(range(1_700_000_000, 1_700_000_051)))
    assert "cover the same time" in replay(tmp_path).printed


def test_a_column_that_a_later_part_passes_over_is_named(replay, write, tmp_path):
    (tmp_path / "card").mkdir()
    for name, unit, start_s in [("a", "L/h", 0), ("b", "L/100km", 50)]:
        rows = (f"{start_s + time},72,5" for time in range(50))
        write(f"card/{name}.csv", f"Time (s),Speed (km/h),Fuel rate ({unit})", *rows)
    assert "b.csv: The column 'Fuel rate (L/100km)' was not used" in " ".join(
        replay(tmp_path / "card").trip["notes"]
    )
