"""A trip's verdict, score and harsh events, read from the core's buffer into the summary's names."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from drivestyle.behaviour import layout
from drivestyle.behaviour.names import EVENT_KINDS, SCORE_CAUSES
from drivestyle.sensing.sampled import UNKNOWN, WHOLE_SHARE

from ..model.behaviour import BehaviourModel
from ..model.behaviour_score import MINUTE_WORDS, is_blind, mean_evidence, score_of
from ..model.file import Model

RANGE_SPREADS = 1.28  # four of five like trips would score within the range
LEAST_RATED_KM = 1


def _signals(seen: int, model: BehaviourModel) -> list[str]:
    """Those that the trip had and the model goes by."""
    factors = model.table.factors if len(model.codebook) else model.table.factors[..., :1]

    def infers_from(first_row: int, values: int) -> bool:
        own = factors[:, first_row : first_row + values]
        return bool((own != own[..., :1]).any())

    ranking = model.ranking
    used = (
        ("acceleration", layout.SAW_SENSOR, model.encoding.trusts_sensor),
        (
            "lead_distance",
            layout.SAW_LEAD,
            infers_from(layout.FRONT_ROW, layout.FRONT_VALUES) or (ranking and ranking.front.any()),
        ),
        ("side_traffic", layout.SAW_SIDES, infers_from(layout.SIDE_ROW, layout.SIDE_VALUES)),
        ("turn_signal", layout.SAW_TURN, infers_from(layout.SIGNAL_ROW, layout.SIGNAL_VALUES)),
        ("lane_offset", layout.SAW_LANE, infers_from(layout.LANE_ROW, layout.LANE_VALUES) or ranking),
        ("lateral_acceleration", layout.SAW_LATERAL, ranking),
    )
    return ["speed", *(name for name, bit, counts in used if counts and seen & bit)]


def _score(fields: Sequence[int], model: BehaviourModel) -> dict[str, Any]:
    keys = (
        "behaviour_score",
        "behaviour_score_range",
        "behaviour_uncertain",
        "score_by_cause",
        "behaviour_evidence",
    )
    ranking = model.ranking
    if not ranking or fields[layout.TRIP_SCORE] == UNKNOWN:
        return dict.fromkeys(keys)
    words, scale = fields[layout.WEIGHED_WORDS], ranking.scale.tolist()
    evidence = {
        "model": model.identity,
        "words": words - layout.USUAL_WORDS,
        "blind_words": fields[layout.BLIND_WORDS],
        "by_cause": {
            name: fields[layout.CAUSE_MEANS + cause] * words + fields[layout.CAUSE_REMAINDERS + cause]
            for name, cause in SCORE_CAUSES.items()
            if cause != layout.BY_OTHER
        },
        "scale": {"usual": ranking.usual, "blind": ranking.blind, "percentiles": scale},
    }
    mean = mean_evidence([evidence])
    # Calm minutes differ less among themselves than harsh ones do.
    spread = ranking.spread * math.sqrt(max(mean - scale[0], 1) / max(ranking.usual - scale[0], 1))
    doubt = round(RANGE_SPREADS * spread / math.sqrt(words / MINUTE_WORDS))
    least = ranking.blind if is_blind([evidence]) else -layout.ENTRY_ZERO
    limits = [score_of(scale, mean + doubt), score_of(scale, min(max(mean - doubt, least), mean))]
    points = {name: fields[layout.CAUSE_POINTS + cause] for name, cause in SCORE_CAUSES.items()}
    lost = {name: own for name, own in points.items() if own != UNKNOWN}
    values = fields[layout.TRIP_SCORE], limits, fields[layout.TRIP_UNCERTAIN] == 1, lost, evidence
    return dict(zip(keys, values, strict=True))


def behaviour_totals(fields: Sequence[int], model: Model, distance_km: float) -> dict[str, Any]:
    """`fields` is the core's buffer `behaviour`. Only the trip's span of it is read."""
    behaviour = model.behaviour
    verdict, moving_ticks = fields[layout.TRIP_VERDICT], fields[layout.MOVING_TICKS]
    shares = {
        label: fields[layout.TRIP_SHARES + at] / WHOLE_SHARE for at, label in enumerate(behaviour.labels)
    }
    counts = {name: fields[layout.HARSH_EVENTS + kind] for name, kind in EVENT_KINDS.items()}
    return {
        "behaviour": None if verdict == UNKNOWN else behaviour.labels[verdict],
        "behaviour_share": None if verdict == UNKNOWN else shares,
        "scored_share": round(fields[layout.SCORED_TICKS] / moving_ticks, 4) if moving_ticks else None,
        **_score(fields, behaviour),
        "harsh_events": {name: None if count == UNKNOWN else count for name, count in counts.items()},
        "harsh_events_per_100km": {
            name: None
            if count == UNKNOWN or distance_km < LEAST_RATED_KM
            else round(100 * count / distance_km, 2)
            for name, count in counts.items()
        },
        "behaviour_signals": _signals(fields[layout.SIGNALS_SEEN], behaviour),
        "behaviour_model": {
            "id": behaviour.identity,
            "trained_on": model.trained_on,
            "order": list(behaviour.ranking.order) if behaviour.ranking else None,
        },
    }


def behaviour_notes(totals: Mapping[str, Any]) -> Iterator[str]:
    evidence = totals["behaviour_evidence"]
    if evidence and mean_evidence([evidence]) == evidence["scale"]["blind"] and is_blind([evidence]):
        yield (
            "A heavy vehicle's speed is smooth whoever drives it. Without the distance to the vehicle ahead, "
            f"it is never called careful, and scores at most {totals['behaviour_score']}."
        )
