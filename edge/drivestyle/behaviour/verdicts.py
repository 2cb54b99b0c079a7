"""One tick of behaviour: form a word, count it, and give the shares and verdicts of both documents."""

from ..arithmetic.port import Bytes, Ints
from ..sensing.sampled import SCENE_SPEED, UNKNOWN
from .codes import code_of_word
from .events import count_harsh_events
from .evidence import restart_evidence, weigh_word
from .layout import (
    CHALLENGE_TICKS,
    CODE_COUNT,
    CODED_WORD,
    DOCUMENTS,
    EVIDENCE,
    INFERS_SHARES,
    LEADER,
    MAX_LABELS,
    MEMORY_WORDS,
    MOVING_TICKS,
    OF_RECENT,
    OF_TRIP,
    ORDERED,
    PRIOR_WORDS,
    RECENT_EVIDENCE,
    RECENT_TOTAL,
    RECENT_UNIT,
    RECENT_WORDS,
    SCORE,
    SCORED_TICKS,
    SHARES,
    SIGNALS_SEEN,
    TICK_TURN,
    TRIP_SCORES_END,
    TRIP_SHARES,
    TRIP_VERDICT,
    UNSCORED_TICKS,
    USUAL_EVIDENCE,
    VERDICT,
    WORD,
    WORD_TURN,
    WORKING,
)
from .score import add_shares_to_trip, publish_recent, publish_trip
from .shares import even_theta, fade_recent, greatest_of, publish_shares, refine_theta
from .steering import follow_steering
from .symbols import n_code
from .words import MOVING_SPEED, can_be_judged, form_word, signals_of

FEWEST_WORDS, FEWEST_TRIP_WORDS = 150, 300  # for a verdict
FORGET_TICKS = 1200  # without a word; a wait at traffic lights is shorter
LONGEST_TRIP_TICKS = 1 << 27  # 3,700 hours, after which the trip's counts stand still
# Work is spread over rounds of words, and of ticks, so that no tick is slow. In the other odd turns of a
# round of words, the recent theta is refined.
ROUND_TURNS, RECENT_TURN, TRIP_TURN = 10, 0, 5
SETTLING_STEPS = 200
# Another label takes the verdict once its share has been this much greater for this long.
CLEAR_LEAD, CLEAR_LEAD_TICKS = 1000, 50


def forget_recent(behaviour: Ints) -> None:
    """Empty the recent document."""
    fade_recent(behaviour, behaviour[MEMORY_WORDS])
    behaviour[RECENT_WORDS] = 0
    behaviour[WORD_TURN] = 0
    behaviour[RECENT_EVIDENCE] = behaviour[USUAL_EVIDENCE] * RECENT_UNIT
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
    behaviour[SIGNALS_SEEN] = 0
    behaviour[CODED_WORD] = UNKNOWN
    behaviour[INFERS_SHARES] = 1
    restart_evidence(behaviour)
    forget_recent(behaviour)
    even_theta(behaviour, OF_TRIP)


def refine_trip(lexicon: Bytes, behaviour: Ints) -> None:
    """Renew the trip's answers, once it has words enough for a verdict."""
    if behaviour[SCORED_TICKS] < FEWEST_TRIP_WORDS:
        return
    if behaviour[CODE_COUNT]:
        refine_theta(lexicon, behaviour, OF_TRIP, behaviour[SCORED_TICKS], behaviour[PRIOR_WORDS])
        behaviour[TRIP_VERDICT] = publish_shares(behaviour, OF_TRIP, TRIP_SHARES)
    if behaviour[ORDERED]:
        publish_trip(lexicon, behaviour)


def next_turn(behaviour: Ints, field: int) -> int:
    behaviour[field] = (behaviour[field] + 1) % ROUND_TURNS
    return behaviour[field]


def count_word(lexicon: Bytes, behaviour: Ints) -> None:
    """Count the word in both documents, and do this turn's inference."""
    code = code_of_word(lexicon, behaviour)
    behaviour[n_code(behaviour, OF_RECENT, code)] += RECENT_UNIT
    behaviour[RECENT_TOTAL] += RECENT_UNIT
    behaviour[n_code(behaviour, OF_TRIP, code)] += 1
    turn = next_turn(behaviour, WORD_TURN)
    if turn == RECENT_TURN:
        fade_recent(behaviour, ROUND_TURNS)
    elif turn == TRIP_TURN:
        refine_trip(lexicon, behaviour)
    elif turn & 1:
        alpha = behaviour[PRIOR_WORDS] * RECENT_UNIT
        refine_theta(lexicon, behaviour, OF_RECENT, behaviour[RECENT_TOTAL], alpha)


def take_word(state: Ints, lexicon: Bytes, behaviour: Ints) -> None:
    """Score the tick's word, if it has one. After a long time without any, forget the recent ones."""
    behaviour[EVIDENCE] = UNKNOWN
    if behaviour[MOVING_TICKS] == LONGEST_TRIP_TICKS:
        return
    if behaviour[WORD] != UNKNOWN or state[SCENE_SPEED] >= MOVING_SPEED:
        behaviour[MOVING_TICKS] += 1
    if behaviour[WORD] != UNKNOWN:
        behaviour[UNSCORED_TICKS] = 0
        behaviour[SCORED_TICKS] += 1
        behaviour[SIGNALS_SEEN] |= signals_of(state)
        if behaviour[RECENT_WORDS] < FEWEST_WORDS:
            behaviour[RECENT_WORDS] += 1
        if behaviour[ORDERED]:
            weigh_word(lexicon, behaviour)
        if behaviour[CODE_COUNT]:
            count_word(lexicon, behaviour)
    elif behaviour[UNSCORED_TICKS] < FORGET_TICKS:
        behaviour[UNSCORED_TICKS] += 1
        if behaviour[UNSCORED_TICKS] == FORGET_TICKS:
            forget_recent(behaviour)


def give_verdict(behaviour: Ints) -> None:
    """The verdict follows the greatest of the recent shares, but only a clear and lasting lead."""
    greatest = greatest_of(behaviour, SHARES)
    leader = behaviour[LEADER]
    challenged = leader != UNKNOWN and behaviour[SHARES + greatest] - behaviour[SHARES + leader] >= CLEAR_LEAD
    behaviour[CHALLENGE_TICKS] = behaviour[CHALLENGE_TICKS] + 1 if challenged else 0
    if leader == UNKNOWN or behaviour[CHALLENGE_TICKS] >= CLEAR_LEAD_TICKS:
        behaviour[LEADER] = greatest
        behaviour[CHALLENGE_TICKS] = 0
    behaviour[VERDICT] = behaviour[LEADER]


def publish_answers(state: Ints, lexicon: Bytes, behaviour: Ints) -> None:
    """For a tick that has a verdict."""
    turn = next_turn(behaviour, TICK_TURN)
    due = behaviour[ORDERED] == 1 and (turn == RECENT_TURN or behaviour[VERDICT] == UNKNOWN)
    if due:
        publish_recent(state, lexicon, behaviour)
    if behaviour[INFERS_SHARES]:
        publish_shares(behaviour, OF_RECENT, SHARES)
    if due:
        add_shares_to_trip(behaviour)
    elif turn == TRIP_TURN and behaviour[CODE_COUNT] == 0:
        refine_trip(lexicon, behaviour)
    give_verdict(behaviour)


def behaviour_tick(state: Ints, lexicon: Bytes, behaviour: Ints) -> None:
    """Take in the scene of `state`, and renew the outputs in `behaviour`."""
    form_word(state, behaviour)
    follow_steering(state, behaviour)
    count_harsh_events(state, behaviour)
    take_word(state, lexicon, behaviour)
    if can_be_judged(state) and behaviour[RECENT_WORDS] >= FEWEST_WORDS:
        publish_answers(state, lexicon, behaviour)
    elif behaviour[VERDICT] != UNKNOWN:
        behaviour[VERDICT] = UNKNOWN
        behaviour[SCORE] = UNKNOWN
        for j in range(MAX_LABELS):
            behaviour[SHARES + j] = UNKNOWN


def settle_behaviour(lexicon: Bytes, behaviour: Ints) -> None:
    """Bring the trip's answers up to its last word. Inferred shares lag while words keep coming."""
    for _ in range(SETTLING_STEPS if behaviour[CODE_COUNT] else 1):
        refine_trip(lexicon, behaviour)
