"""The causes, what is avoidable, and the gauge, on made-up drives."""

import numpy as np
import pytest

from drivestyle.coaching import layout
from drivestyle.coaching.layout import BRAKING, IDLING, REVVING, SPEEDING, TRIP_ADVICE, TRIP_AVOIDABLE
from drivestyle.sensing.sampled import UNKNOWN
from tests.edge.coach_drives import Coach, ramp, stop_and_go, used_by, varied_speeds

HURRIED = stop_and_go(top_kph=70, gain=2, loss=2.5, cruise_s=10)


def test_braking_costs_what_it_took_to_gain_the_speed():
    taught = varied_speeds(4000, 1)
    coach = Coach().drive(taught, lph=used_by(taught)).restart().drive(HURRIED, lph=used_by(HURRIED))
    # A vehicle that won all its braking back would not pay for it.
    lost = 1 - used_by(HURRIED, regained=1).sum() / used_by(HURRIED).sum()
    assert coach.share(BRAKING) == pytest.approx(lost, rel=0.1)
    assert 0.5 * lost < coach.avoidable(BRAKING) < 0.9 * lost
    assert (coach[TRIP_ADVICE], coach[layout.TRIP_ADVICE_SHARE]) == (BRAKING, coach[TRIP_AVOIDABLE])


def test_a_driver_who_coasts_up_to_the_same_stops_could_save_nothing():
    coasting = np.concatenate([ramp(0, 50, 1.2), [50] * 30, ramp(50, 28, 0.35), ramp(28, 0, 1), [0] * 10] * 4)
    coach = Coach().drive(coasting)
    assert coach.share(BRAKING) > 0.1
    assert (coach[TRIP_AVOIDABLE], coach[TRIP_ADVICE]) == (0, UNKNOWN)


@pytest.mark.parametrize("signals", [{"brake": 0}, {"pedal": 40}])
def test_speed_lost_to_a_hill_is_not_braking(signals):
    hills = stop_and_go(top_kph=70, loss=0.8)
    assert Coach().drive(hills).share(BRAKING) > 0.2
    assert Coach().drive(hills, **signals).share(BRAKING) == 0


def test_a_brake_signal_that_never_moves_does_not_hide_hard_braking():
    assert Coach().drive(HURRIED, brake=0).share(BRAKING) > 0.7 * Coach().drive(HURRIED).share(BRAKING)


def test_braking_by_cruise_control_is_not_the_driver_s():
    coach = Coach().drive(HURRIED, cruise=1, brake=0)
    assert coach.share(BRAKING) > 0.3 and coach.avoidable(BRAKING) == 0


def test_electric_cars_and_hybrids_win_part_of_their_braking_back():
    petrol, electric = (Coach(kind).drive(HURRIED).share(BRAKING) for kind in ("car", "electric"))
    hybrid = Coach().drive(HURRIED, rpm=np.where(HURRIED > 50, 3500, 0))
    assert electric < 0.9 * petrol and hybrid.share(BRAKING) < 0.8 * petrol
    assert hybrid.share(REVVING) == 0


def test_a_trip_on_a_plug_in_battery_is_not_all_waste():
    blind, plugged_in = Coach().drive(HURRIED[:25]), Coach().drive(HURRIED[:25], lph=0.01)
    assert plugged_in.share(BRAKING) == pytest.approx(blind.share(BRAKING), abs=0.01)


@pytest.mark.parametrize(("cause", "slower_kph"), [("share", 90), ("avoidable", 105)])
def test_speed_costs_the_fuel_that_the_same_distance_would_take_less(cause, slower_kph):
    taught = varied_speeds(4000, 1)
    coach = Coach().drive(taught, lph=used_by(taught)).restart().drive(140, 200, lph=used_by([140])[0])
    saved = 1 - (used_by([slower_kph])[0] / slower_kph) / (used_by([140])[0] / 140)
    assert getattr(coach, cause)(SPEEDING) == pytest.approx(saved, rel=0.15)


def test_only_the_part_of_a_stop_beyond_90_s_is_avoidable():
    short = Coach().drive(0, 80, lph=1).drive(5, 2, lph=1).drive(0, 80, lph=1)
    assert short.share(IDLING) > 0.9 and short.avoidable(IDLING) == 0 and min(short.gauges) > 0.9
    long = Coach().drive(0, 300, lph=1, rpm=800)
    assert long.avoidable(IDLING) == pytest.approx(210 / 300, abs=0.02) and long.gauges[-1] < 0.01


@pytest.mark.parametrize("signals", [{"rpm": 0, "lph": 0.2}, {}, {"rpm": 1200, "lph": 5, "at_work": 1}])
def test_standing_is_not_idling_with_the_engine_off_unknown_or_at_work(signals):
    assert Coach().drive(30, 10).drive(0, 300, **signals).share(IDLING) == 0


@pytest.mark.parametrize(
    ("signals", "lowest", "highest"),
    [
        ({"kph": 45, "rpm": 5500, "lph": 11}, 0, 0.1),
        ({"kph": 45, "rpm": 3200}, 0.1, 0.6),
        ({"kph": 45, "rpm": 1500, "lph": 2.4}, 1, 1),
        ({"kph": 45, "rpm": 3200, "lph": 24}, 1, 1),  # up a steep hill
        ({"kph": 45, "rpm": 3800, "lph": 0}, 1, 1),  # down one, braking with the engine
        ({"kph": 45, "rpm": 3800, "pedal": 0}, 1, 1),
        ({"kph": 45, "rpm": 3800, "rpm_period_s": 5}, 1, 1),
        ({"kph": 100}, 1, 1),
        ({"kph": 130}, 0.4, 0.7),
        ({"kph": 185}, 0, 0.1),
    ],
)
def test_the_gauge_at_a_steady_speed(signals, lowest, highest):
    assert lowest <= Coach().drive(seconds=20, **signals).gauges[-1] <= highest


def test_a_short_top_gear_is_learnt_and_then_not_blamed():
    coach = Coach().drive(100, 900, rpm=3600)
    assert coach.gauges[5] < 0.9 and coach.gauges[-1] == 1


def test_ordinary_pulling_away_is_no_fault_but_racing_is():
    assert min(Coach().drive(stop_and_go(gain=1.4, loss=0.9)).gauges) > 0.9
    assert min(Coach().drive(np.concatenate([[0] * 5, ramp(0, 90, 3.5)])).gauges) < 0.25


def test_power_while_closing_on_the_vehicle_ahead_is_waste():
    closing, keeping = (Coach().drive(80, 8, lead_m=gap) for gap in (np.linspace(70, 28, 8), 40))
    assert closing.gauges[-1] < 0.2 and keeping.gauges[-1] == 1


@pytest.mark.parametrize("old", [{"period_s": 7}, {"age_s": 3.5}, {"kph": np.nan}])
def test_the_gauge_is_unknown_while_speed_is_old(old):
    coach = Coach().drive(50, 5).drive(seconds=3, **{"kph": 50} | old).drive(50, 1)
    assert np.isnan(coach.gauges).tolist() == [False] * 5 + [True] * 3 + [False]


def test_a_logger_that_repeats_old_readings_gives_no_gauge_no_hint_and_no_more_braking():
    smooth = stop_and_go(top_kph=90, gain=0.6, loss=0.6, cruise_s=10)
    held, true = Coach().drive(np.repeat(smooth[::8], 8)), Coach().drive(smooth)
    assert np.isnan(held.gauges).mean() > 0.6 and not held.given()
    assert held.share(BRAKING) == pytest.approx(true.share(BRAKING), rel=0.25)


def test_speed_that_misses_whole_stops_is_not_judged():
    assert Coach().drive(50, 15, period_s=0).drive(HURRIED, period_s=15)[TRIP_AVOIDABLE] == UNKNOWN


def test_revs_cost_most_of_what_a_low_gear_burns_more():
    low, high = (Coach().drive(45, 100, rpm=rpm, lph=lph) for rpm, lph in ((5800, 12), (1400, 2.2)))
    assert low.share(REVVING) == pytest.approx(1 - 2.2 / 12, rel=0.3) and high.share(REVVING) == 0


def test_racing_the_engine_at_a_standstill_is_avoidable_idling():
    racing, cold = (Coach().drive(0, 40, rpm=rpm, lph=lph) for rpm, lph in ((4500, 7), (1500, 2)))
    assert racing.gauges[-1] < 0.1 and racing.avoidable(IDLING) > 0.5
    assert cold.gauges[-1] == 1 and cold.avoidable(IDLING) == 0


def test_a_long_stand_has_no_gauge_if_the_engine_cannot_be_heard():
    gauges = Coach().drive(0, 100).gauges
    assert gauges[85] == 1 and np.isnan(gauges[-1])


def test_short_dashes_are_not_excused_by_their_stops():
    assert (
        Coach().drive(stop_and_go(top_kph=32, gain=3, loss=5, cruise_s=5, times=10)).avoidable(BRAKING) > 0.04
    )


def test_a_vehicle_far_smaller_than_its_class_still_pays_for_braking():
    coach = Coach("heavy").drive(HURRIED, lph=used_by(HURRIED, base=0.4, price=0.2))
    assert coach.share(BRAKING) > 0.2


def test_readings_that_hide_the_cost_of_braking_do_not_make_it_free():
    taught = varied_speeds(3000, 1)
    coach = Coach("electric").drive(taught, lph=used_by(taught, price=2, regained=1))
    assert (
        coach.restart().drive(HURRIED, lph=used_by(HURRIED, price=2, regained=0.6)).avoidable(BRAKING) > 0.1
    )


def test_what_is_ordinary_in_a_car_is_hard_in_a_lorry():
    car, lorry = (min(Coach(kind).drive(stop_and_go(gain=1.4, loss=0.5)).gauges) for kind in ("car", "heavy"))
    assert car > 0.9 > 0.6 > lorry
