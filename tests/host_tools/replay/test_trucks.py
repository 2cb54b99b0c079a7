import pytest


def frame(time_s, can_id, at, value, size=2):
    payload = (b"\xff" * at + value.to_bytes(size, "little")).ljust(8, b"\xff")
    return f"({1000 + time_s:.6f}) can0 {can_id}#{payload.hex()}"


def cruising(*extras):
    """Two minutes at 72 km/h. Each extra gives a second's further frame."""
    for second in range(121):
        yield frame(second, "18FEF100", 1, 72 * 256)
        yield from (extra(second) for extra in extras)


def rpm(second):
    return frame(second, "0CF00400", 3, 1200 * 8)


def total_fuel(second):
    return frame(second, "18FD0900", 4, (3 << 22) - 500 + 10 * second, size=4)


def fuel_rate(second):
    return frame(second, "18FEF200", 0, 30 * 20)


def test_a_truck_that_reports_no_gear_is_given_none(replay, write):
    assert set(replay(write("a.log", *cruising(rpm))).column("gear")) == {""}


@pytest.mark.parametrize(
    ("extras", "litres"), [([total_fuel], 1.2), ([total_fuel, fuel_rate], 1), ([fuel_rate, total_fuel], 1)]
)
def test_the_fuel_total_stands_in_for_a_missing_rate(replay, write, extras, litres):
    assert replay(write("a.log", *cruising(*extras))).trip["fuel_l"] == pytest.approx(litres)


def test_every_reverse_gear_of_a_table_is_reverse(replay, write):
    outcome = replay(write("a.csv", "time_s,speed_kph,gear", "0,3,-1", "1,3,-2", "2,3,18"))
    assert outcome.column("gear") == ["-1", "-1", "18"]
