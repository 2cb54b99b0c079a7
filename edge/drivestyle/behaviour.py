"""Behaviour: one word a tick, the labels' shares of the last minute and of the trip, and the verdicts."""

from .codes import code_of_word
from .hints import counted_up, drop_hint, update_hint
from .port import Bytes, Ints
from .sampled import SCENE_SPEED, UNKNOWN
from .scoring import (
    CHALLENGE_TICKS,
    CODE_COUNT,
    CODE_COUNTS,
    LEADER,
    MAX_LABELS,
    MOVING_TICKS,
    OF_TRIP,
    OF_WINDOW,
    SCORED_TICKS,
    SETTINGS_END,
    SHARES,
    TRIP_SHARES,
    TRIP_VERDICT,
    UNSCORED_TICKS,
    VERDICT,
    WINDOW_WORDS,
    WORD,
)
from .shares import add_to_window, even_weights, publish_shares, refine_weights
from .words import MOVING_SPEED, can_be_judged, form_word

FEWEST_WORDS, FEWEST_TRIP_WORDS = 150, 300
FORGET_TICKS = 1200  # without a word; a wait at traffic lights is shorter
LONGEST_TRIP_TICKS = 1 << 27  # 3,700 hours, after which the trip's counts stand still
TRIP_TURN = 5  # one word in this many refines the trip's shares instead of the window's
SETTLING_STEPS = 200
# Another label takes the verdict once its share has been this much greater for this long.
CLEAR_LEAD, CLEAR_LEAD_TICKS = 1000, 50


def forget_window(scoring: Ints) -> None:
    for code in range(scoring[CODE_COUNT]):
        scoring[CODE_COUNTS + code] = 0
    scoring[WINDOW_WORDS] = 0
    scoring[LEADER] = 0
    even_weights(scoring, OF_WINDOW)


def restart_behaviour(scoring: Ints) -> None:
    for at in range(SCORED_TICKS):
        scoring[at] = UNKNOWN
    for at in range(SETTINGS_END, CODE_COUNTS + 2 * scoring[CODE_COUNT]):
        scoring[at] = 0
    scoring[SCORED_TICKS] = 0
    scoring[MOVING_TICKS] = 0
    drop_hint(scoring)
    even_weights(scoring, OF_WINDOW)
    even_weights(scoring, OF_TRIP)


def refine_trip(lexicon: Bytes, scoring: Ints) -> None:
    if scoring[SCORED_TICKS] >= FEWEST_TRIP_WORDS:
        refine_weights(lexicon, scoring, OF_TRIP, scoring[SCORED_TICKS])
        scoring[TRIP_VERDICT] = publish_shares(scoring, OF_TRIP, TRIP_SHARES)


def score_word(lexicon: Bytes, scoring: Ints) -> None:
    code = code_of_word(lexicon, scoring)
    add_to_window(scoring, code)
    counted = scoring[MOVING_TICKS] < LONGEST_TRIP_TICKS
    if counted:
        scoring[CODE_COUNTS + scoring[CODE_COUNT] + code] += 1
        scoring[SCORED_TICKS] += 1
    if counted and scoring[SCORED_TICKS] % TRIP_TURN == 0:
        refine_trip(lexicon, scoring)
    else:
        refine_weights(lexicon, scoring, OF_WINDOW, scoring[WINDOW_WORDS])


def give_verdict(scoring: Ints) -> None:
    greatest = publish_shares(scoring, OF_WINDOW, SHARES)
    leader = scoring[LEADER] - 1
    challenged = leader >= 0 and scoring[SHARES + greatest] - scoring[SHARES + leader] >= CLEAR_LEAD
    scoring[CHALLENGE_TICKS] = scoring[CHALLENGE_TICKS] + 1 if challenged else 0
    if leader < 0 or scoring[CHALLENGE_TICKS] >= CLEAR_LEAD_TICKS:
        scoring[LEADER] = greatest + 1
        scoring[CHALLENGE_TICKS] = 0
    scoring[VERDICT] = scoring[LEADER] - 1


def behaviour_tick(state: Ints, lexicon: Bytes, scoring: Ints) -> None:
    form_word(state, scoring)
    if state[SCENE_SPEED] >= MOVING_SPEED:
        scoring[MOVING_TICKS] = counted_up(scoring[MOVING_TICKS], LONGEST_TRIP_TICKS)
    if scoring[WORD] != UNKNOWN:
        scoring[UNSCORED_TICKS] = 0
        score_word(lexicon, scoring)
    elif scoring[UNSCORED_TICKS] < FORGET_TICKS:
        scoring[UNSCORED_TICKS] += 1
        if scoring[UNSCORED_TICKS] == FORGET_TICKS:
            forget_window(scoring)
    judged = can_be_judged(state)
    if judged:
        update_hint(state, scoring)
    else:
        drop_hint(scoring)
    if judged and scoring[WINDOW_WORDS] >= FEWEST_WORDS:
        give_verdict(scoring)
    elif scoring[VERDICT] != UNKNOWN:
        scoring[VERDICT] = UNKNOWN
        for label in range(MAX_LABELS):
            scoring[SHARES + label] = UNKNOWN


def settle_behaviour(lexicon: Bytes, scoring: Ints) -> None:
    """Let the trip's shares converge. They lag while words keep coming."""
    for _ in range(SETTLING_STEPS):
        refine_trip(lexicon, scoring)
