"""For ordered labels: from the mean evidence of some words to their score, shares and verdict."""

from ..arithmetic.port import Bytes, Ints
from ..sensing.sampled import SCENE_LEAD, UNKNOWN, WHOLE_SHARE
from .evidence import add_to_mean, take_pending
from .layout import (
    BELIEVED_PCT,
    BLIND_EVIDENCE,
    BLIND_WORDS,
    BY_CORNERING,
    BY_FOLLOWING,
    BY_OTHER,
    BY_WEAVING,
    CAUSE_COUNT,
    CAUSE_MEANS,
    CAUSE_POINTS,
    CAUSE_REMAINDERS,
    CODE_COUNT,
    INFERS_SHARES,
    LABEL_COUNT,
    POINTS_A_KNOT,
    RAMP_KNOTS,
    RAMPS_AT,
    RANKED_AT,
    RECENT_EVIDENCE,
    RECENT_UNIT,
    SAW_LANE,
    SAW_LATERAL,
    SAW_LEAD,
    SCALE_AT,
    SCALE_KNOTS,
    SCORE,
    SHARE_MEANS,
    SHARE_REMAINDERS,
    SHARE_SECONDS,
    SHARES,
    SIGNALS_SEEN,
    TOP_SCORE,
    TRIP_EVIDENCE,
    TRIP_SCORE,
    TRIP_SHARES,
    TRIP_UNCERTAIN,
    TRIP_VERDICT,
    USUAL_EVIDENCE,
    USUAL_WORDS,
    WEIGHED_WORDS,
)
from .shares import greatest_of
from .symbols import entry

SURE_WORDS = 1800
LEAST_LEAD = 100  # of the share that belongs to the trip's verdict


def position(lexicon: Bytes, knots: int, count: int, step: int, evidence: int) -> int:
    """Where `evidence` lies among the `count` ascending entries at `knots`, which are `step` apart."""
    low = entry(lexicon, knots)
    for knot in range(1, count):
        high = entry(lexicon, knots + knot)
        if evidence < high:
            return step * (knot - 1) + (step * (evidence - low) // (high - low) if evidence > low else 0)
        low = high
    return step * (count - 1)


def share_above(lexicon: Bytes, behaviour: Ints, rank: int, evidence: int) -> int:
    """The share of the labels that are harsher than the one of this rank."""
    if rank == behaviour[LABEL_COUNT] - 1:
        return 0
    return position(lexicon, RAMPS_AT + rank * RAMP_KNOTS, RAMP_KNOTS, WHOLE_SHARE >> 1, evidence)


def evidence_decides(lexicon: Bytes, behaviour: Ints, evidence: int) -> bool:
    """Whether shares and verdict go by the evidence, and not by inference.

    Inference tells a user's labels apart better, but knows nothing of driving harsher than it has seen.
    """
    harshest = share_above(lexicon, behaviour, behaviour[LABEL_COUNT] - 2, evidence)
    return behaviour[CODE_COUNT] == 0 or harshest == WHOLE_SHARE


def publish_recent(state: Ints, lexicon: Bytes, behaviour: Ints) -> None:
    """Set SCORE, and the SHARES that the evidence gives."""
    usual = behaviour[USUAL_EVIDENCE]
    recent = behaviour[RECENT_EVIDENCE] // RECENT_UNIT
    # A minute's departure from the usual is believed in part, or as far as the whole trip bears it out.
    believed = usual + (recent - usual) * behaviour[BELIEVED_PCT] // 100
    evidence = min(max(behaviour[TRIP_EVIDENCE], min(believed, recent)), max(believed, recent))
    if state[SCENE_LEAD] == UNKNOWN:
        evidence = max(evidence, behaviour[BLIND_EVIDENCE])
    behaviour[SCORE] = TOP_SCORE - position(lexicon, SCALE_AT, SCALE_KNOTS, POINTS_A_KNOT, evidence)
    behaviour[INFERS_SHARES] = 0 if evidence_decides(lexicon, behaviour, evidence) else 1
    left = WHOLE_SHARE
    for rank in range(behaviour[LABEL_COUNT]):
        above = share_above(lexicon, behaviour, rank, evidence)
        behaviour[SHARES + entry(lexicon, RANKED_AT + rank)] = left - above
        left = above


def add_shares_to_trip(behaviour: Ints) -> None:
    """Once a second: take the recent shares into their mean over the trip."""
    behaviour[SHARE_SECONDS] += 1
    for j in range(behaviour[LABEL_COUNT]):
        excess = behaviour[SHARES + j] - behaviour[SHARE_MEANS + j]
        add_to_mean(behaviour, SHARE_MEANS + j, SHARE_REMAINDERS + j, excess, behaviour[SHARE_SECONDS])


def publish_points(behaviour: Ints, assumed: int) -> None:
    """Divide the points that the trip lost among the causes, as the evidence against the driver divides."""
    lost = TOP_SCORE - behaviour[TRIP_SCORE]
    total = assumed
    for cause in range(CAUSE_COUNT):
        total += max(behaviour[CAUSE_MEANS + cause], 0)
    evidence = 0
    given = 0
    for cause in range(CAUSE_COUNT):
        if cause != BY_OTHER:
            evidence += max(behaviour[CAUSE_MEANS + cause], 0)
            points = (lost * evidence + (total >> 1)) // max(total, 1) - given
            given += points
            needs = SAW_LEAD if cause == BY_FOLLOWING else SAW_LATERAL if cause == BY_CORNERING else 0
            needs = SAW_LANE if cause == BY_WEAVING else needs
            behaviour[CAUSE_POINTS + cause] = points if behaviour[SIGNALS_SEEN] & needs == needs else UNKNOWN
    behaviour[CAUSE_POINTS + BY_OTHER] = lost - given


def publish_trip_shares(behaviour: Ints) -> None:
    """The mean of the recent shares. If the verdict's is not the greatest, it takes enough from that."""
    verdict = TRIP_SHARES + behaviour[TRIP_VERDICT]
    rest = WHOLE_SHARE
    for j in range(behaviour[LABEL_COUNT]):
        behaviour[TRIP_SHARES + j] = behaviour[SHARE_MEANS + j]
        rest -= behaviour[SHARE_MEANS + j]
    behaviour[verdict] += rest
    for _ in range(behaviour[LABEL_COUNT]):
        greatest = TRIP_SHARES + greatest_of(behaviour, TRIP_SHARES)
        if greatest != verdict:
            taken = (behaviour[greatest] - behaviour[verdict] + LEAST_LEAD) >> 1
            behaviour[greatest] -= taken
            behaviour[verdict] += taken


def publish_trip(lexicon: Bytes, behaviour: Ints) -> None:
    """Set the trip's score, its causes and its shares, and its verdict if the evidence decides that."""
    take_pending(behaviour)
    evidence = 0
    remainders = 0
    for cause in range(CAUSE_COUNT):
        evidence += behaviour[CAUSE_MEANS + cause]
        remainders += behaviour[CAUSE_REMAINDERS + cause]
    evidence += remainders // behaviour[WEIGHED_WORDS]
    words = behaviour[WEIGHED_WORDS] - USUAL_WORDS
    if words >= SURE_WORDS:
        behaviour[TRIP_EVIDENCE] = evidence
    assumed = max(behaviour[BLIND_EVIDENCE] - evidence, 0) if 2 * behaviour[BLIND_WORDS] > words else 0
    evidence += assumed
    behaviour[TRIP_SCORE] = TOP_SCORE - position(lexicon, SCALE_AT, SCALE_KNOTS, POINTS_A_KNOT, evidence)
    behaviour[TRIP_UNCERTAIN] = 1 if words < SURE_WORDS else 0
    if evidence_decides(lexicon, behaviour, evidence):
        rank = 0
        while share_above(lexicon, behaviour, rank, evidence) >= WHOLE_SHARE >> 1:
            rank += 1
        behaviour[TRIP_VERDICT] = entry(lexicon, RANKED_AT + rank)
    publish_points(behaviour, assumed)
    publish_trip_shares(behaviour)
