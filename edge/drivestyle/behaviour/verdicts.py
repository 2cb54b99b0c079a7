"""Behaviour: one word a tick, the labels' shares of the last minute and of the trip, and the verdicts."""

from ..arithmetic.port import Bytes, Ints
from ..sensing.sampled import SCENE_SPEED, UNKNOWN
from .codes import code_of_word
from .hints import counted_up, drop_hint, update_hint
from .layout import (
    CHALLENGE_TICKS,
    CODE_COUNT,
    CODE_COUNTS,
    LEADER,
    MAX_LABELS,
    MEMORY_WORDS,
    MOVING_TICKS,
    OF_RECENT,
    OF_TRIP,
    PRIOR_WORDS,
    RECENT_TOTAL,
    RECENT_WORDS,
    SCORED_TICKS,
    SETTINGS_END,
    SHARES,
    TRIP_SHARES,
    TRIP_VERDICT,
    UNSCORED_TICKS,
    VERDICT,
    WORD,
)
from .shares import even_weights, fade_recent, publish_shares, refine_weights
from .words import MOVING_SPEED, can_be_judged, form_word

FEWEST_WORDS, FEWEST_TRIP_WORDS = 150, 300
FORGET_TICKS = 1200  # without a word; a wait at traffic lights is shorter
LONGEST_TRIP_TICKS = 1 << 27  # 3,700 hours, after which the trip's counts stand still
RECENT_UNIT = 256  # what a word adds to a recent count
ROUND_WORDS = 10  # in each round the recent counts fade once, and both spans' shares are refined
SETTLING_STEPS = 200
# Another label takes the verdict once its share has been this much greater for this long.
CLEAR_LEAD, CLEAR_LEAD_TICKS = 1000, 50


def forget_recent(scoring: Ints) -> None:
    fade_recent(scoring, scoring[MEMORY_WORDS])
    scoring[RECENT_WORDS] = 0
    scoring[LEADER] = 0
    even_weights(scoring, OF_RECENT)


def restart_behaviour(scoring: Ints) -> None:
    for at in range(SCORED_TICKS):
        scoring[at] = UNKNOWN
    for at in range(SETTINGS_END, CODE_COUNTS + 2 * scoring[CODE_COUNT]):
        scoring[at] = 0
    scoring[SCORED_TICKS] = 0
    scoring[MOVING_TICKS] = 0
    drop_hint(scoring)
    even_weights(scoring, OF_RECENT)
    even_weights(scoring, OF_TRIP)


def refine_trip(lexicon: Bytes, scoring: Ints) -> None:
    if scoring[SCORED_TICKS] >= FEWEST_TRIP_WORDS:
        refine_weights(lexicon, scoring, OF_TRIP, scoring[SCORED_TICKS], scoring[PRIOR_WORDS])
        scoring[TRIP_VERDICT] = publish_shares(scoring, OF_TRIP, TRIP_SHARES)


def score_word(lexicon: Bytes, scoring: Ints) -> None:
    code = code_of_word(lexicon, scoring)
    scoring[CODE_COUNTS + code] += RECENT_UNIT
    scoring[RECENT_TOTAL] += RECENT_UNIT
    if scoring[MOVING_TICKS] < LONGEST_TRIP_TICKS:
        scoring[CODE_COUNTS + scoring[CODE_COUNT] + code] += 1
        scoring[SCORED_TICKS] += 1
    words = scoring[RECENT_WORDS] + 1
    scoring[RECENT_WORDS] = words if words < FEWEST_WORDS + ROUND_WORDS else FEWEST_WORDS
    turn = words % ROUND_WORDS
    if turn == 0:
        fade_recent(scoring, ROUND_WORDS)
    elif turn == ROUND_WORDS >> 1:
        refine_trip(lexicon, scoring)
    elif turn & 1:
        refine_weights(lexicon, scoring, OF_RECENT, scoring[RECENT_TOTAL], scoring[PRIOR_WORDS] * RECENT_UNIT)


def give_verdict(scoring: Ints) -> None:
    greatest = publish_shares(scoring, OF_RECENT, SHARES)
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
            forget_recent(scoring)
    judged = can_be_judged(state)
    if judged:
        update_hint(state, scoring)
    else:
        drop_hint(scoring)
    if judged and scoring[RECENT_WORDS] >= FEWEST_WORDS:
        give_verdict(scoring)
    elif scoring[VERDICT] != UNKNOWN:
        scoring[VERDICT] = UNKNOWN
        for label in range(MAX_LABELS):
            scoring[SHARES + label] = UNKNOWN


def settle_behaviour(lexicon: Bytes, scoring: Ints) -> None:
    """Let the trip's shares converge. They lag while words keep coming."""
    for _ in range(SETTLING_STEPS):
        refine_trip(lexicon, scoring)
