"""The default preset, second by second."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from drivestyle.arithmetic.fixed import ONE
from drivestyle.sensing.sampled import SAMPLE_FUEL, UNKNOWN
from drivestyle.style import layout
from drivestyle.style.components import _factorise
from drivestyle.style.step import restart_style, style_step
from drivestyle_tools.linker.host import plain_function
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.model.style import DEFAULT, LEARNT
from tests.edge.style_default import Default
from tests.edge.style_drives import CRUISE, FUEL, GEAR, GEARS, PEDAL, SPEED, drive, with_field

MODEL = bundled_model("car").style.for_gears(GEARS)


def patchy_drive():
    trip = drive(150, 5)
    trip[20:30, FUEL] = trip[26:36, PEDAL] = trip[50:56, GEAR] = trip[80:83, FUEL:GEAR:2] = UNKNOWN
    trip[100:104, CRUISE], trip[110:113, GEAR] = 1, -1
    trip[120:124:2, FUEL] = MODEL.fuel_bands
    return trip


class Stepper:
    """The core's own files in fixed point."""

    def __init__(self, model=MODEL):
        self.style_fields, self.mixture = (buffer.tolist() for buffer in model.buffers(GEARS, fixed=True))

    def step(self, speed, fuel=UNKNOWN, pedal=UNKNOWN, gear=UNKNOWN, slow=0):
        style_step([0] * SAMPLE_FUEL + [fuel, speed, pedal, gear, 0, slow], self.style_fields, self.mixture)
        return self.style_fields[: layout.STYLE_OUTPUTS]

    def seen(self, value):
        """In the units of a sample."""
        standard = self.mixture[layout.Y + value]
        return round(standard / ONE * self.style_fields[layout.SCALES + value])


@pytest.mark.parametrize(("fixed", "tolerance"), [(False, 1e-9), (True, 2e-3)])
def test_follows_the_documented_equations(fixed, tolerance):
    reference, (style_fields, mixture) = Default(MODEL), MODEL.buffers(GEARS, fixed)
    weights = mixture[layout.W :][: len(MODEL.names)]
    step = style_step if fixed else plain_function("drivestyle.style.step", "style_step", fixed)[0]
    outputs = style_fields[: layout.STYLE_OUTPUTS]
    for sample in patchy_drive():
        step([0] * SAMPLE_FUEL + sample.tolist(), style_fields.data, mixture.data)
        forecasts, chances = reference.step(sample)
        assert np.abs(weights / (ONE if fixed else 1) - reference.w).max() < tolerance
        assert outputs[layout.STYLE] == reference.w.argmax()
        assert abs(outputs[layout.STYLE_PROBABILITY] - 10_000 * reference.w.max()) <= 0.5 + 10_000 * tolerance
        expected = np.nan_to_num(forecasts.clip(0), nan=UNKNOWN)
        expected[2] = sample[PEDAL] if sample[CRUISE] else expected[2]
        found = outputs[[layout.NEXT_SPEED, layout.NEXT_FUEL, layout.NEXT_PEDAL]]
        assert np.abs(found - expected).max() <= 0.5 + 1000 * tolerance
        if sample[GEAR] != UNKNOWN:
            chances[sample[GEAR] + 1] += DEFAULT.gear_margin
        assert outputs[layout.NEXT_GEAR] == (UNKNOWN if sample[GEAR] == UNKNOWN else chances.argmax() - 1)
    learnt = MODEL.with_learnt(mixture, GEARS, fixed)
    for part in LEARNT:
        np.testing.assert_allclose(getattr(learnt, part), getattr(reference, part), tolerance, tolerance)


@pytest.mark.parametrize(("speed", "counted_as"), [(0, -2400), (599, 595), (600, 600), (601, 601)])
def test_the_last_6_kph_count_fivefold(speed, counted_as):
    stepper = Stepper()
    stepper.step(speed)
    assert stepper.seen(layout.Y_SPEED) == counted_as


@pytest.mark.parametrize("first_is_slow", [0, 1])
def test_a_step_in_a_slow_speed_is_spread_over_about_five_seconds(first_is_slow):
    stepper, accelerations = Stepper(), []
    stepper.step(5000, slow=first_is_slow)
    for _ in range(3):
        stepper.step(6000, slow=1)
        accelerations.append(stepper.seen(layout.Y_ACCELERATION))
    assert accelerations == [200, 160, 128]


@pytest.mark.parametrize("slow", [0, 1])
def test_a_restart_forgets_all_but_what_was_learnt(slow):
    used, fresh = Stepper(), Stepper()
    for speed in (9000, 9100, 9200):
        used.step(speed, 9000, 4000, 5)
    restart_style(used.style_fields, used.mixture)
    assert used.style_fields[: layout.STYLE_OUTPUTS] == [UNKNOWN] * layout.STYLE_OUTPUTS
    size = MODEL.learnt_size(GEARS)
    fresh.mixture[-size:] = used.mixture[-size:]
    for speed in (3000, 3100):
        assert used.step(speed, 2000, 1000, 5, slow) == fresh.step(speed, 2000, 1000, 5, slow)
    assert used.mixture[-size:] == fresh.mixture[-size:]


@pytest.mark.parametrize(
    ("change", "electric", "readings", "forecasts"),
    [
        (1, False, (39_999, 1_999_999, 9999), [2_000_000, 40_000, 10_000]),
        (-1, False, (1, 1, 1), [0, 0, 0]),
        (-1, True, (1, -1_999_999, 1), [-2_000_000, 0, 0]),
    ],
)
def test_forecasts_stop_at_the_ends_of_their_ranges(change, electric, readings, forecasts):
    regressions = np.zeros_like(MODEL.regressions)
    regressions[..., -1] = change
    stepper = Stepper(replace(MODEL, regressions=regressions, electric=electric))
    assert stepper.step(*readings)[layout.NEXT_FUEL : layout.NEXT_GEAR] == forecasts


@pytest.mark.parametrize("other", [-1, 2, GEARS])
@pytest.mark.parametrize(("chance", "forecast"), [(0.83, False), (0.86, True)])
def test_a_shift_is_forecast_if_it_beats_staying_by_the_margin(other, chance, forecast):
    shifts = MODEL.shifts.copy()
    shifts[..., layout.CHANCES :] = 0
    shifts[..., [3 + layout.NEUTRAL_SLOT, other + layout.NEUTRAL_SLOT]] = 1 - chance, chance
    outputs = Stepper(replace(MODEL, shifts=shifts)).step(5000, gear=3)
    assert outputs[layout.NEXT_GEAR] == (other if forecast else 3)


def test_a_slow_sample_gets_no_forecast_and_breaks_the_chain_of_learning():
    stepper, learnt = Stepper(), slice(-MODEL.learnt_size(GEARS), None)
    stepper.step(5000, 2000, 1000, 3)
    before = stepper.mixture[learnt]
    assert stepper.step(5100, 2500, 1500, 3, slow=1)[layout.NEXT_FUEL :] == [UNKNOWN] * 4
    assert stepper.mixture[learnt] == before
    stepper.step(5300, 3000, 2000, 3)
    regressions = MODEL.regressions.size
    assert stepper.mixture[-regressions:] == before[-regressions:]


def test_a_restart_takes_up_a_mixture_that_was_loaded_meanwhile():
    components = MODEL.components.copy()
    components[..., layout.COVARIANCE :] *= 9
    used, fresh, size = Stepper(), Stepper(replace(MODEL, components=components)), MODEL.learnt_size(GEARS)
    used.step(5000, gear=3)
    used.mixture[-size:] = fresh.mixture[-size:]
    restart_style(used.style_fields, used.mixture)
    assert used.step(5000, gear=3) == fresh.step(5000, gear=3)


def test_of_equal_styles_the_first_is_named():
    components = np.repeat(MODEL.components[:, :1], len(MODEL.names), axis=1)
    assert Stepper(replace(MODEL, components=components)).step(5000)[layout.STYLE] == 0


def test_the_paper_forecasts_this_gears_means_and_the_likeliest_gear():
    components, shifts = MODEL.components.copy(), MODEL.shifts.copy()
    components[3 + layout.NEUTRAL_SLOT, :, layout.MEAN : layout.COVARIANCE] = 1, 0, 0.5, 2
    components[..., layout.KAPPA] = 100_000
    shifts[..., layout.CHANCES :] = [0, 0, 0.4, 0.3, 0.1, 0.2, 0, 0]  # from reverse up
    stepper = Stepper(replace(MODEL, components=components, shifts=shifts, paper=True))
    speed, _, fuel, pedal, *_ = MODEL.scales
    *readings, gear = stepper.step(5000, 2000, 1000, 3)[layout.NEXT_FUEL :]
    assert readings == pytest.approx([fuel / 2, speed, 2 * pedal], rel=0.001) and gear == 1


def test_a_forecast_saturates_at_8_standard_units_after_each_term():
    regressions = np.zeros_like(MODEL.regressions)
    regressions[:, layout.SPEED_ROW, [layout.Y_SPEED, -1]] = 8, -1
    outputs = Stepper(replace(MODEL, regressions=regressions)).step(25_000)
    assert outputs[layout.NEXT_SPEED] == 25_000 + 7 * MODEL.scales[layout.Y_ACCELERATION]


def test_the_paper_still_names_a_style_after_a_shift_that_it_holds_impossible():
    shifts = MODEL.shifts.copy()
    shifts[..., layout.CHANCES :] = np.eye(len(shifts))[:, None]
    stepper = Stepper(replace(MODEL, shifts=shifts, paper=True))
    stepper.step(5000, gear=3)
    assert stepper.step(5000, gear=4)[layout.STYLE_PROBABILITY] == 10_000


def test_a_covariance_is_factored_again_only_once_it_has_moved(monkeypatch):
    components = MODEL.components.copy()
    components[..., layout.KAPPA] = 300  # so five samples move it by 1/64
    stepper, factorise, counts = Stepper(replace(MODEL, components=components)), Mock(wraps=_factorise), []
    monkeypatch.setattr("drivestyle.style.components._factorise", factorise)
    for _ in range(12):
        factorise.reset_mock()
        stepper.step(0, 700, 0, 0)
        counts.append(factorise.call_count)
    assert counts == [len(MODEL.names)] * 2 + [0, 0, 0, 0, 1] * 2  # the second sample adds an acceleration


@pytest.mark.parametrize("absent", [[FUEL], [PEDAL], [FUEL, PEDAL]])
def test_a_covariance_with_an_absent_signal_only_fades(absent):
    stepper, reference = Stepper(), Default(MODEL)
    for sample in with_field(drive(4, 5), absent, UNKNOWN):
        stepper.step(*sample[[SPEED, FUEL, PEDAL, GEAR]].tolist())
        reference.step(sample)
    learnt = MODEL.with_learnt(np.array(stepper.mixture), GEARS, fixed=True)
    np.testing.assert_allclose(learnt.components[..., 1:], reference.components[..., 1:], atol=2e-5)


def test_the_gear_above_the_top_one_is_unknown():
    assert Stepper().step(5000, gear=GEARS + 1) == Stepper().step(5000)


def test_a_sample_far_from_every_style_still_gets_the_nearest():
    outputs = Stepper().step(40_000)
    assert outputs[layout.STYLE_PROBABILITY] >= 10_000 // len(MODEL.names)
