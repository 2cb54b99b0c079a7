"""The thresholds and the timing of hints, as docs/behaviour.md states them."""

from itertools import groupby

import pytest

from drivestyle.behaviour.hints import drop_hint, update_hint
from drivestyle.behaviour.layout import ACCELERATION, CODE_COUNTS, EASE_OFF, HINT, LEAVE_ROOM, NO_HINT
from drivestyle.sensing.sampled import SCENE_END, SCENE_LEAD, SCENE_SPEED, UNKNOWN

AT_36_KPH = {"speed": 3600}  # 10 mm of room for each ms
CLOSE, HARD = {**AT_36_KPH, "lead": 8990}, {**AT_36_KPH, "acceleration": 3000}


def hints(*stretches, scoring=None):
    """Each stretch is a number of ticks and their scene. Gives each hint with the ticks that it lasted."""
    scoring, state, shown = scoring or [0] * CODE_COUNTS, [UNKNOWN] * SCENE_END, []
    for ticks, scene in stretches:
        state[SCENE_SPEED], state[SCENE_LEAD] = scene["speed"], scene.get("lead", UNKNOWN)
        scoring[ACCELERATION] = scene.get("acceleration", 0)
        for _ in range(ticks):
            update_hint(state, scoring)
            shown.append(scoring[HINT])
    return [(hint, len(list(run))) for hint, run in groupby(shown)]


@pytest.mark.parametrize(("cause", "hint", "wait"), [(CLOSE, LEAVE_ROOM, 30), (HARD, EASE_OFF, 10)])
def test_a_hint_waits_for_an_unbroken_cause_and_stays_four_seconds_after_it(cause, hint, wait):
    found = hints((wait - 1, cause), (1, AT_36_KPH), (wait + 100, cause), (45, AT_36_KPH))
    assert found == [(NO_HINT, 2 * wait - 1), (hint, 101 + 40), (NO_HINT, 5)]


@pytest.mark.parametrize(
    ("speed", "lead", "close"),
    [(3600, 8990, True), (3600, 9000, False), (3600, 0, True), (3000, 100, True), (2999, 100, False)],
)
def test_close_is_under_900_ms_from_30_kph(speed, lead, close):
    assert hints((30, {"speed": speed, "lead": lead}))[-1][0] == (LEAVE_ROOM if close else NO_HINT)


@pytest.mark.parametrize(("lead", "hint"), [(10_990, LEAVE_ROOM), (11_000, NO_HINT)])
def test_enough_room_is_1100_ms(lead, hint):
    assert hints((30, CLOSE), (50, {**AT_36_KPH, "lead": lead}))[-1][0] == hint


@pytest.mark.parametrize(("speed", "least"), [(0, 2800), (5600, 2000), (11_200, 1200), (20_000, 1200)])
def test_what_is_hard_falls_with_speed(speed, least):
    found = [hints((10, {"speed": speed, "acceleration": each}))[-1][0] for each in (least - 1, least)]
    assert found == [NO_HINT, EASE_OFF]


def test_closing_in_again_renews_the_hint_at_once():
    assert hints((30, CLOSE), (20, AT_36_KPH), (1, CLOSE), (41, AT_36_KPH))[1:] == [
        (LEAVE_ROOM, 62),
        (NO_HINT, 1),
    ]


def test_room_matters_more_but_lets_the_other_hint_be_read_first():
    assert hints((80, CLOSE | HARD)) == [(NO_HINT, 9), (EASE_OFF, 20 + 40), (LEAVE_ROOM, 11)]


@pytest.mark.parametrize(("cause", "hint", "wait"), [(CLOSE, LEAVE_ROOM, 30), (HARD, EASE_OFF, 10)])
def test_a_dropped_hint_waits_anew(cause, hint, wait):
    scoring = [0] * CODE_COUNTS
    hints((50, cause), scoring=scoring)
    drop_hint(scoring)
    assert hints((wait, cause), scoring=scoring) == [(NO_HINT, wait - 1), (hint, 1)]
