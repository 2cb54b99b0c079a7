"""For ordered labels: how much each word speaks for the harsh end of the order, summed by cause.

    evidence(word) = log phi[word, harsher] - log phi[word, calmer]

The table is a product of one factor for each feature, so this is a sum with one term for each. Training has
made the terms grow with the harshness of their features, and the lexicon holds them ready.
"""

from ..arithmetic.port import Bytes, Ints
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
    CAUSE_MEANS,
    CAUSE_REMAINDERS,
    CAUSES,
    CORNERING_WEIGHT,
    EDGE_EVIDENCE_AT,
    EVIDENCE,
    FREE_CORNERING,
    FRONT_EVIDENCE_AT,
    FRONT_ROW,
    LATERAL,
    MEMORY_WORDS,
    MOST_EVIDENCE,
    OF_ACCELERATION,
    OF_FRONT,
    RECENT_EVIDENCE,
    RECENT_UNIT,
    SCALE_AT,
    SCALE_KNOTS,
    SPEED_BAND,
    SPEED_EVIDENCE_AT,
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
HARDEST_MM_S2 = 10_000
FREE_WEAVING_MM_S, WILDEST_WEAVING_MM_S = 150, 5000
CORNERING_SPEED_A_STEP = 8  # free cornering falls by 1 mm/s² for this many 0.01 km/h, down to half


def restart_evidence(behaviour: Ints) -> None:
    """A trip begins with USUAL_WORDS of ordinary evidence, so that a few real ones cannot make it extreme."""
    behaviour[WEIGHED_WORDS] = USUAL_WORDS
    behaviour[BLIND_WORDS] = 0
    for cause in range(CAUSES):
        behaviour[CAUSE_MEANS + cause] = behaviour[USUAL_EVIDENCE] if cause == BY_OTHER else 0
        behaviour[CAUSE_REMAINDERS + cause] = 0


def add_to_mean(behaviour: Ints, mean: int, remainder: int, value: int, count: int) -> None:
    """Take the `count`th value into the fields `mean` and `remainder`. It is exact, and cannot overflow."""
    rest = behaviour[remainder] + value - behaviour[mean]
    behaviour[mean] += rest // count
    behaviour[remainder] = rest % count


def add_evidence(behaviour: Ints, cause: int, evidence: int) -> None:
    evidence = min(evidence, MOST_EVIDENCE)
    behaviour[EVIDENCE] += evidence
    add_to_mean(behaviour, CAUSE_MEANS + cause, CAUSE_REMAINDERS + cause, evidence, behaviour[WEIGHED_WORDS])


def pedal_evidence(lexicon: Bytes, behaviour: Ints) -> int:
    """Of the word's acceleration, on the line between the edges of its band, or of the outermost one.

    In steps, a slightly harder manoeuvre in the same band would count less, since it is over sooner.
    """
    edges = behaviour[ACCELERATION_EDGE_COUNT]
    lower = min(max(behaviour[word_row(OF_ACCELERATION)] - ACCELERATION_ROW - 1, 0), edges - 2)
    at = EDGE_EVIDENCE_AT + behaviour[SPEED_BAND] * edges + lower
    start = behaviour[ACCELERATION_EDGES + lower]
    beyond = min(max(behaviour[WORD_ACCELERATION], -HARDEST_MM_S2), HARDEST_MM_S2) - start
    rise = entry(lexicon, at + 1) - entry(lexicon, at)
    return max(entry(lexicon, at) + rise * beyond // (behaviour[ACCELERATION_EDGES + lower + 1] - start), 0)


def weigh_word(lexicon: Bytes, behaviour: Ints) -> None:
    """Set EVIDENCE, and add it to the trip's, by cause, and to the recent mean."""
    if behaviour[WORD_SPEED] < CRAWLING_SPEED:
        return
    behaviour[WEIGHED_WORDS] += 1
    front = behaviour[word_row(OF_FRONT)] - FRONT_ROW
    if front == ABSENT:
        behaviour[BLIND_WORDS] += 1
    behaviour[EVIDENCE] = 0

    pedal = pedal_evidence(lexicon, behaviour)
    add_evidence(behaviour, BY_ACCELERATION, pedal if behaviour[WORD_ACCELERATION] > 0 else 0)
    add_evidence(behaviour, BY_BRAKING, 0 if behaviour[WORD_ACCELERATION] > 0 else pedal)
    add_evidence(behaviour, BY_FOLLOWING, entry(lexicon, FRONT_EVIDENCE_AT + front))
    add_evidence(behaviour, BY_SPEED, entry(lexicon, SPEED_EVIDENCE_AT + behaviour[SPEED_BAND]))
    free = behaviour[FREE_CORNERING]
    free = max(free - behaviour[WORD_SPEED] // CORNERING_SPEED_A_STEP, free >> 1)
    add_evidence(
        behaviour, BY_CORNERING, max(behaviour[LATERAL] - free, 0) * behaviour[CORNERING_WEIGHT] // 1000
    )
    weaving = max(min(weaving_mm_s(behaviour), WILDEST_WEAVING_MM_S) - FREE_WEAVING_MM_S, 0)
    add_evidence(behaviour, BY_WEAVING, weaving * behaviour[WEAVING_WEIGHT] // 1000)
    add_evidence(behaviour, BY_OTHER, 0)

    recent = behaviour[RECENT_EVIDENCE]
    recent += (behaviour[EVIDENCE] * RECENT_UNIT - recent) // behaviour[MEMORY_WORDS]
    # Capped at twice the scale's top, so that the worst spell too has faded after about a minute.
    behaviour[RECENT_EVIDENCE] = min(recent, 2 * RECENT_UNIT * entry(lexicon, SCALE_AT + SCALE_KNOTS - 1))
