"""Each cut between two words, from both sides, as docs/behaviour.md states it."""

import pytest

from drivestyle.behaviour import layout as scoring
from drivestyle.behaviour.words import form_word, headway_ms
from drivestyle.sensing import sampled
from drivestyle.sensing.sampled import CLEAR, CLOSE_FRONT, FAR_FRONT, NO_TURN, TURN_LEFT, UNKNOWN
from drivestyle_tools.model.behaviour_words import DEFAULT_ENCODING, PAPER_ENCODING, features_of


def features(encoding=DEFAULT_ENCODING, **fields):
    """Of the word for a steady scene, or None without one."""
    state, buffer = [UNKNOWN] * sampled.SCENE_END, encoding.settings().tolist()
    for name, value in ({"speed": 3600, "speed_period": 100} | fields).items():
        state[getattr(sampled, f"SCENE_{name.upper()}")] = value
    for _ in range(25):
        form_word(state, buffer)
    return None if buffer[scoring.WORD] == UNKNOWN else features_of(buffer[scoring.WORD])


@pytest.mark.parametrize(("speed", "band"), [(200, 0), (1999, 0), (2000, 1), (10_500, 5), (40_000, 5)])
def test_a_band_starts_at_its_edge(speed, band):
    assert features(speed=speed).speed == band


def test_no_word_is_formed_below_2_kph_or_from_readings_over_2200_ms_apart():
    assert features(speed_period=2200) is not None
    assert features(speed_period=2201) is features(speed=199) is None


@pytest.mark.parametrize(("lead", "front"), [(UNKNOWN, 0), (6999, 1), (7000, 2), (44_999, 6), (CLEAR, 7)])
def test_the_front_is_cut_by_headway(lead, front):
    assert features(lead=lead).front == front


@pytest.mark.parametrize(
    ("fields", "front"),
    [
        ({}, 0),
        ({"obstacles": CLOSE_FRONT | FAR_FRONT}, 1),
        ({"lead": 30_000}, 2),
        ({"lead": 30_001}, 3),
        ({"lead": 100_000}, 3),
        ({"lead": 100_001}, 4),
    ],
)
def test_the_papers_front_is_cut_by_metres(fields, front):
    assert features(PAPER_ENCODING, **fields).front == front


@pytest.mark.parametrize(("width", "reach"), [(UNKNOWN, 500), (7000, 1000)])
def test_the_centre_of_a_lane_reaches_a_seventh_of_its_width(width, reach):
    lanes = [
        features(lane_offset=each, lane_width=width).lane for each in (reach + 1, reach, -reach, -reach - 1)
    ]
    assert lanes == [scoring.LEFT_OF_CENTRE, scoring.CENTRED, scoring.CENTRED, scoring.RIGHT_OF_CENTRE]


@pytest.mark.parametrize(
    ("turn", "speed", "signal"),
    [
        (NO_TURN, 4000, scoring.STRAIGHT),
        (TURN_LEFT, 3999, scoring.LEFT_TURN),
        (TURN_LEFT, 4000, scoring.LEFT_CHANGE),
    ],
)
def test_a_lamp_is_a_lane_change_from_40_kph(turn, speed, signal):
    assert features(turn=turn, speed=speed).signal == signal


def test_each_side_block_is_a_bit_of_its_own():
    blocks = sampled.CLOSE_LEFT, sampled.CLOSE_RIGHT, sampled.FAR_LEFT, sampled.FAR_RIGHT
    assert [features(obstacles=block).sides - 1 for block in blocks] == [1, 2, 4, 8]


@pytest.mark.parametrize("lead", [UNKNOWN, CLEAR])
def test_what_is_no_distance_is_not_multiplied_beyond_31_bits(lead):
    assert headway_ms({sampled.SCENE_LEAD: lead, sampled.SCENE_SPEED: 3600}) == lead
