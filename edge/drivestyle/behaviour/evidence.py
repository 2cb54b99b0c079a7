"""For ordered labels: how much each word speaks for the harsh end of the order, summed by cause.

    evidence(word) = log phi[word, harsher] - log phi[word, calmer]

The table is a product of one factor for each feature, so this is a sum with one term for each. Training has
made the terms grow with the harshness of their features, and the lexicon holds them ready.
"""

from ..arithmetic.port import Bytes, Ints, hot
from .layout import (
    ABSENT,
    ACCELERATION_EDGE_COUNT,
    ACCELERATION_EDGES,
    ACCELERATION_ROW,
    BLIND_WORDS,
    BY_ACCELERATION,
    BY_BRAKING,
    BY_CORNERING,
    BY_FOLLOWING,
    BY_OTHER,
    BY_SPEED,
    BY_WEAVING,
    CAUSE_COUNT,
    CAUSE_MEANS,
    CAUSE_REMAINDERS,
    CORNERING_WEIGHT,
    EDGE_EVIDENCE_AT,
    EVIDENCE,
    FREE_CORNERING,
    FREE_SPEED,
    FRONT_EVIDENCE_AT,
    FRONT_ROW,
    LATERAL,
    LEFT_TRAVEL,
    MEMORY_WORDS,
    MOST_EVIDENCE,
    MOST_RECENT_EVIDENCE,
    OF_ACCELERATION,
    OF_FRONT,
    PENDING_EVIDENCE,
    PENDING_WORDS,
    RECENT_EVIDENCE,
    RECENT_UNIT,
    SPEED_BAND,
    SPEED_WEIGHT,
    TRIP_EVIDENCE,
    USUAL_EVIDENCE,
    USUAL_WORDS,
    WEAVING_WEIGHT,
    WEIGHED_WORDS,
    WORD_ACCELERATION,
    WORD_SPEED,
)
from .steering import weaving_mm_s
from .symbols import entry, word_row

CRAWLING_SPEED = 2000  # 0.01 km/h. Anything slower is a queue or a car park, which says nothing either way.
JOLT_MM_S2 = 1500  # this counts even there
MOST_PENDING_WORDS = 100
HARDEST_MM_S2 = 10_000
FREE_WEAVING_MM_S, WILDEST_WEAVING_MM_S = 100, 5000
CORNERING_SPEED_A_STEP = 8  # free cornering falls by 1 mm/s² for this many 0.01 km/h, down to half


def restart_evidence(behaviour: Ints) -> None:
    """A trip begins with USUAL_WORDS of ordinary evidence, so that a few real ones cannot make it extreme."""
    behaviour[WEIGHED_WORDS] = USUAL_WORDS
    behaviour[BLIND_WORDS] = 0
    behaviour[TRIP_EVIDENCE] = behaviour[USUAL_EVIDENCE]
    for cause in range(CAUSE_COUNT):
        behaviour[CAUSE_MEANS + cause] = behaviour[USUAL_EVIDENCE] if cause == BY_OTHER else 0
        behaviour[CAUSE_REMAINDERS + cause] = 0


@hot
def add_to_mean(behaviour: Ints, mean: int, remainder: int, excess: int, count: int) -> None:
    """Renew the fields `mean` and `remainder` for new values that together exceed the mean by `excess`.

    `count` includes them. A mean with its remainder is as exact as a sum, and cannot overflow.
    """
    rest = behaviour[remainder] + excess
    step = rest // count
    behaviour[mean] += step
    behaviour[remainder] = rest - step * count


def take_pending(behaviour: Ints) -> None:
    """Take the pending words into the trip's means."""
    words = behaviour[PENDING_WORDS]
    behaviour[PENDING_WORDS] = 0
    behaviour[WEIGHED_WORDS] += words
    for cause in range(CAUSE_COUNT):
        excess = behaviour[PENDING_EVIDENCE + cause] - words * behaviour[CAUSE_MEANS + cause]
        behaviour[PENDING_EVIDENCE + cause] = 0
        add_to_mean(
            behaviour, CAUSE_MEANS + cause, CAUSE_REMAINDERS + cause, excess, behaviour[WEIGHED_WORDS]
        )


def pedal_evidence(lexicon: Bytes, behaviour: Ints) -> int:
    """Of the word's acceleration, on the line between the edges of its band, or of the outermost one.

    In steps, a slightly harder manoeuvre in the same band would count less, since it is over sooner.
    """
    edges = behaviour[ACCELERATION_EDGE_COUNT]
    band = behaviour[word_row(OF_ACCELERATION)] - ACCELERATION_ROW
    lower = 0 if band == 0 else edges - 2 if band == edges else band - 1
    at = EDGE_EVIDENCE_AT + behaviour[SPEED_BAND] * edges + lower
    low = entry(lexicon, at)
    rise = entry(lexicon, at + 1) - low
    if rise == 0:
        return low
    start = behaviour[ACCELERATION_EDGES + lower]
    beyond = min(max(behaviour[WORD_ACCELERATION], -HARDEST_MM_S2), HARDEST_MM_S2) - start
    evidence = low + rise * beyond // (behaviour[ACCELERATION_EDGES + lower + 1] - start)
    return 0 if evidence < 0 else MOST_EVIDENCE if evidence > MOST_EVIDENCE else evidence


def steering_evidence(behaviour: Ints) -> int:
    """Add the evidence of cornering and of weaving to the pending, and give their sum."""
    free = behaviour[FREE_CORNERING]
    free = max(free - behaviour[WORD_SPEED] // CORNERING_SPEED_A_STEP, free >> 1)
    cornering = max(behaviour[LATERAL] - free, 0) * behaviour[CORNERING_WEIGHT] // 1000
    weaving = max(min(weaving_mm_s(behaviour), WILDEST_WEAVING_MM_S) - FREE_WEAVING_MM_S, 0)
    weaving = weaving * behaviour[WEAVING_WEIGHT] // 1000
    behaviour[PENDING_EVIDENCE + BY_CORNERING] += cornering
    behaviour[PENDING_EVIDENCE + BY_WEAVING] += weaving
    return cornering + weaving


def weigh_word(lexicon: Bytes, behaviour: Ints) -> None:
    """Set EVIDENCE, and add it to the trip's, by cause, and to the recent mean."""
    if behaviour[WORD_SPEED] < CRAWLING_SPEED and abs(behaviour[WORD_ACCELERATION]) < JOLT_MM_S2:
        return
    front = behaviour[word_row(OF_FRONT)] - FRONT_ROW
    if front == ABSENT:
        behaviour[BLIND_WORDS] += 1
    pedal = pedal_evidence(lexicon, behaviour)
    following = entry(lexicon, FRONT_EVIDENCE_AT + front)
    speed = behaviour[WORD_SPEED] - behaviour[FREE_SPEED]
    speed = speed * behaviour[SPEED_WEIGHT] // 1000 if speed > 0 else 0
    behaviour[PENDING_EVIDENCE + (BY_ACCELERATION if behaviour[WORD_ACCELERATION] > 0 else BY_BRAKING)] += (
        pedal
    )
    behaviour[PENDING_EVIDENCE + BY_FOLLOWING] += following
    behaviour[PENDING_EVIDENCE + BY_SPEED] += speed
    evidence = pedal + following + speed
    if behaviour[LATERAL] > behaviour[FREE_CORNERING] >> 1 or behaviour[LEFT_TRAVEL]:
        evidence += steering_evidence(behaviour)
    behaviour[EVIDENCE] = evidence
    behaviour[PENDING_WORDS] += 1
    if behaviour[PENDING_WORDS] == MOST_PENDING_WORDS:
        take_pending(behaviour)

    recent = behaviour[RECENT_EVIDENCE]
    recent += (evidence * RECENT_UNIT - recent) // behaviour[MEMORY_WORDS]
    behaviour[RECENT_EVIDENCE] = (
        recent if recent < behaviour[MOST_RECENT_EVIDENCE] else behaviour[MOST_RECENT_EVIDENCE]
    )
