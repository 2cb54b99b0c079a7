"""When a tick runs each estimator."""

import pytest

from drivestyle import pipeline
from drivestyle.behaviour.layout import (
    MOVING_TICKS,
    SCORED_TICKS,
    TRIP_SHARES,
    TRIP_VERDICT,
    VERDICT,
)
from drivestyle.sensing import layout
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle.style.layout import STYLE
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.model.fuel import coach_buffer
from tests.edge.bench_top import BenchTop
from tests.edge.scenes import inferring_model

MODEL = bundled_model("car")


class WholeCore(BenchTop):
    def __init__(self):
        super().__init__()
        buffers = (*MODEL.style.buffers(6, fixed=True), *MODEL.behaviour.buffers())
        self.styling, self.mixture, self.lexicon, self.scoring = (buffer.tolist() for buffer in buffers)
        self.coach = coach_buffer("car").tolist()
        self.core["sense"] = lambda table, state: pipeline.tick(
            table, state, self.styling, self.mixture, self.lexicon, self.scoring, self.coach
        )
        self.begin()

    def begin(self):
        pipeline.begin_trip(self.state, self.styling, self.mixture, self.scoring, self.coach)


def test_behaviour_follows_each_tick_and_style_each_row_from_the_first_frame():
    core = WholeCore()
    assert core.tick(3) == 0
    assert core.tick(7, speed=5000) == pipeline.IN_TRIP
    assert (core.styling[STYLE], core.scoring[MOVING_TICKS]) == (UNKNOWN, 7)
    assert core.tick(speed=5000) == pipeline.IN_TRIP | pipeline.ROW_READY
    assert core.styling[STYLE] != UNKNOWN
    mixture = list(core.mixture)
    core.tick(9, speed=5000)
    assert core.mixture == mixture


@pytest.mark.parametrize(
    ("speed", "power_take_off", "has_style"), [(0, 1, False), (0, 0, True), (100, 1, True)]
)
def test_standing_to_drive_a_power_take_off_is_no_style(speed, power_take_off, has_style):
    core = WholeCore()
    core.second(speed=speed)
    core.second(speed=speed, power_take_off=power_take_off)
    assert (core.styling[STYLE] != UNKNOWN) == has_style


def test_a_trip_is_settled_as_it_ends_and_the_next_starts_afresh():
    core = WholeCore()
    core.lexicon, core.scoring = (buffer.tolist() for buffer in inferring_model().buffers())
    core.begin()
    core.tick(320, speed=5000)
    core.state[layout.ELAPSED_TICKS] = layout.MAX_TRIP_TICKS - 1
    lagging = core.scoring[TRIP_SHARES:][:3]
    assert core.tick(speed=5000) & pipeline.TRIP_OVER
    settled = core.scoring[TRIP_SHARES:][:3]
    pipeline.end_trip(core.lexicon, core.scoring)
    assert core.scoring[TRIP_SHARES:][:3] == pytest.approx(settled, abs=2)
    assert lagging != pytest.approx(settled, abs=500)
    core.begin()
    assert [core.styling[STYLE], core.scoring[VERDICT], core.scoring[TRIP_VERDICT]] == [UNKNOWN] * 3
    assert core[layout.TRIP_TICKS] == core.scoring[MOVING_TICKS] == 0
    assert core.scoring[SCORED_TICKS] == 0


def test_before_the_first_frame_only_the_phase_moves():
    core = WholeCore()
    state, scoring = list(core.state), list(core.scoring)
    core.tick(3)
    state[layout.PHASE] = 3
    assert (core.state, core.scoring) == (state, scoring)
    assert not any(core.state[layout.TRIP : layout.TRIP_END])


@pytest.mark.parametrize(
    ("speed", "watts", "has_style"), [(0, -1001, False), (0, -1000, True), (100, -9000, True)]
)
def test_charging_is_no_style(speed, watts, has_style):
    core = WholeCore()
    core.second(speed=speed, fuel=watts)
    assert (core.styling[STYLE] != UNKNOWN) == has_style
