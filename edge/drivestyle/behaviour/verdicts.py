"""One tick of behaviour: form a word, count it, and give the shares and verdicts of both documents."""

from ..arithmetic.port import Bytes, Ints
from ..sensing.sampled import SCENE_SPEED, UNKNOWN
from .codes import code_of_word
from .layout import (
    CHALLENGE_TICKS,
    CODED_WORD,
    DOCUMENTS,
    LEADER,
    MAX_LABELS,
    MEMORY_WORDS,
    MOVING_TICKS,
    OF_RECENT,
    OF_TRIP,
    PRIOR_WORDS,
    RECENT_TOTAL,
    RECENT_WORDS,
    ROUND_TURN,
    SCORED_TICKS,
    SHARES,
    TRIP_SCORES_END,
    TRIP_SHARES,
    TRIP_VERDICT,
    UNSCORED_TICKS,
    VERDICT,
    WORD,
    WORKING,
)
from .shares import even_theta, fade_recent, publish_shares, refine_theta
from .symbols import n_code
from .words import MOVING_SPEED, can_be_judged, form_word

FEWEST_WORDS, FEWEST_TRIP_WORDS = 150, 300  # for a verdict
FORGET_TICKS = 1200  # without a word; a wait at traffic lights is shorter
LONGEST_TRIP_TICKS = 1 << 27  # 3,700 hours, after which the trip's counts stand still
RECENT_UNIT = 256  # what a word adds to a recent count
# Inference is spread over rounds of words, so that no tick is slow. In the other odd turns of a round,
# the recent shares are refined.
ROUND_WORDS, FADING_TURN, TRIP_TURN = 10, 0, 5
SETTLING_STEPS = 200
# Another label takes the verdict once its share has been this much greater for this long.
CLEAR_LEAD, CLEAR_LEAD_TICKS = 1000, 50


def forget_recent(behaviour: Ints) -> None:
    """Empty the recent document."""
    fade_recent(behaviour, behaviour[MEMORY_WORDS])
    behaviour[RECENT_WORDS] = 0
    behaviour[ROUND_TURN] = 0
    behaviour[LEADER] = UNKNOWN
    even_theta(behaviour, OF_RECENT)


def restart_behaviour(behaviour: Ints) -> None:
    """Begin a trip: forget everything but the model's settings."""
    for at in range(TRIP_SCORES_END):
        behaviour[at] = UNKNOWN
    for at in range(WORKING, n_code(behaviour, DOCUMENTS, 0)):
        behaviour[at] = 0
    behaviour[SCORED_TICKS] = 0
    behaviour[MOVING_TICKS] = 0
    behaviour[CODED_WORD] = UNKNOWN
    forget_recent(behaviour)
    even_theta(behaviour, OF_TRIP)


def refine_trip(lexicon: Bytes, behaviour: Ints) -> None:
    """One step of inference for the trip, once it has words enough for a verdict."""
    if behaviour[SCORED_TICKS] >= FEWEST_TRIP_WORDS:
        refine_theta(lexicon, behaviour, OF_TRIP, behaviour[SCORED_TICKS], behaviour[PRIOR_WORDS])
        behaviour[TRIP_VERDICT] = publish_shares(behaviour, OF_TRIP, TRIP_SHARES)


def score_word(lexicon: Bytes, behaviour: Ints) -> None:
    """Count the latest word in both documents, and do this turn's part of the inference."""
    code = code_of_word(lexicon, behaviour)
    behaviour[n_code(behaviour, OF_RECENT, code)] += RECENT_UNIT
    behaviour[RECENT_TOTAL] += RECENT_UNIT
    behaviour[RECENT_WORDS] = min(behaviour[RECENT_WORDS] + 1, FEWEST_WORDS)
    if behaviour[MOVING_TICKS] < LONGEST_TRIP_TICKS:
        behaviour[n_code(behaviour, OF_TRIP, code)] += 1
        behaviour[SCORED_TICKS] += 1
    turn = (behaviour[ROUND_TURN] + 1) % ROUND_WORDS
    behaviour[ROUND_TURN] = turn
    if turn == FADING_TURN:
        fade_recent(behaviour, ROUND_WORDS)
    elif turn == TRIP_TURN:
        refine_trip(lexicon, behaviour)
    elif turn & 1:
        alpha = behaviour[PRIOR_WORDS] * RECENT_UNIT
        refine_theta(lexicon, behaviour, OF_RECENT, behaviour[RECENT_TOTAL], alpha)


def give_verdict(behaviour: Ints) -> None:
    """Publish the recent shares. The verdict follows the greatest, but only a clear and lasting lead."""
    greatest = publish_shares(behaviour, OF_RECENT, SHARES)
    leader = behaviour[LEADER]
    challenged = leader != UNKNOWN and behaviour[SHARES + greatest] - behaviour[SHARES + leader] >= CLEAR_LEAD
    behaviour[CHALLENGE_TICKS] = behaviour[CHALLENGE_TICKS] + 1 if challenged else 0
    if leader == UNKNOWN or behaviour[CHALLENGE_TICKS] >= CLEAR_LEAD_TICKS:
        behaviour[LEADER] = greatest
        behaviour[CHALLENGE_TICKS] = 0
    behaviour[VERDICT] = behaviour[LEADER]


def behaviour_tick(state: Ints, lexicon: Bytes, behaviour: Ints) -> None:
    """Take in the scene of `state`, and renew the outputs in `behaviour`."""
    form_word(state, behaviour)
    if state[SCENE_SPEED] >= MOVING_SPEED:
        behaviour[MOVING_TICKS] = min(behaviour[MOVING_TICKS] + 1, LONGEST_TRIP_TICKS)
    if behaviour[WORD] != UNKNOWN:
        behaviour[UNSCORED_TICKS] = 0
        score_word(lexicon, behaviour)
    elif behaviour[UNSCORED_TICKS] < FORGET_TICKS:
        behaviour[UNSCORED_TICKS] += 1
        if behaviour[UNSCORED_TICKS] == FORGET_TICKS:
            forget_recent(behaviour)
    if can_be_judged(state) and behaviour[RECENT_WORDS] >= FEWEST_WORDS:
        give_verdict(behaviour)
    elif behaviour[VERDICT] != UNKNOWN:
        behaviour[VERDICT] = UNKNOWN
        for j in range(MAX_LABELS):
            behaviour[SHARES + j] = UNKNOWN


def settle_behaviour(lexicon: Bytes, behaviour: Ints) -> None:
    """Let the trip's shares converge. They lag while words keep coming."""
    for _ in range(SETTLING_STEPS):
        refine_trip(lexicon, behaviour)
