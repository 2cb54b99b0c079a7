"""The summary's keys on where the fuel went, from the trip's part of the `coach` buffer."""

from collections.abc import Mapping, Sequence
from typing import Any

from drivestyle.coaching import layout
from drivestyle.coaching.causes import ADVICE_FROM_S, LEAST_ADVICE
from drivestyle.coaching.names import CAUSE_NAMES
from drivestyle.coaching.step import FRESH_MS
from drivestyle.sensing.sampled import UNKNOWN, WHOLE_SHARE

from .advice import piece_of_advice

MOST_ADVICE = 3


def coaching_totals(
    coach: Sequence[int], used: float | None, idle_used: float | None, electric: bool
) -> dict[str, Any]:
    """`used` and `idle_used` are the trip's measured litres or kWh."""
    supply, unit = ("energy", "kwh") if electric else ("fuel", "l")
    judged_s, estimate = coach[layout.TRIP_JUDGED_S], coach[layout.TRIP_ESTIMATE]
    amounts = shares = avoidable = avoidable_share = avoidable_amount = advice = is_estimate = None
    if judged_s:
        shares = _by_cause(coach, layout.TRIP_CAUSES)
        avoidable = _by_cause(coach, layout.TRIP_AVOIDABLE_CAUSES)
        avoidable_share = coach[layout.TRIP_AVOIDABLE] / WHOLE_SHARE
        is_estimate = 2 * coach[layout.TRIP_MEASURED_S] < judged_s
        if used is not None:
            amounts = _amounts(shares, used, idle_used)
            avoidable_amount = round(avoidable_share * max(used, 0), 6)
            if used > 0 and amounts["needed"] >= 0:
                shares = {cause: round(amounts[cause] / used, 4) for cause in CAUSE_NAMES}
        shares["needed"] = max(round(1 - sum(shares.values()), 4), 0)
        advice = advice_for(avoidable, used, electric) if judged_s >= ADVICE_FROM_S else []
    has_estimate = used is None and judged_s and estimate != UNKNOWN
    return {
        f"estimated_{supply}_{unit}": estimate / 1000 if has_estimate else None,
        f"{supply}_by_cause_{unit}": amounts,
        "share_by_cause": shares,
        "avoidable_share": avoidable_share,
        "avoidable_by_cause": avoidable,
        f"avoidable_{supply}_{unit}": avoidable_amount,
        "avoidable_is_estimate": is_estimate,
        "advice": advice,
    }


def is_understated(avoidable_share: float | None, speed_period_s: float) -> bool | None:
    """Whether speed came so seldom that much of the braking lies unseen between its readings."""
    return None if avoidable_share is None else speed_period_s > FRESH_MS / 1000


def _by_cause(coach: Sequence[int], first: int) -> dict[str, float]:
    return {cause: coach[at] / WHOLE_SHARE for at, cause in enumerate(CAUSE_NAMES, first)}


def _amounts(shares: Mapping[str, float], used: float, idle_used: float | None) -> dict[str, float]:
    """Idling is as measured. The others are their shares, cut down if they would not fit beside it."""
    idling = shares["idling"] * max(used, 0) if idle_used is None else idle_used
    moving = {cause: shares[cause] * max(used, 0) for cause in CAUSE_NAMES[1:]}
    room, named = max(used - idling, 0), sum(moving.values())
    fit = room / named if named > room else 1
    amounts = {"idling": round(idling, 6)} | {cause: round(fit * each, 6) for cause, each in moving.items()}
    needed = round(used - sum(amounts.values()), 6)
    return amounts | {"needed": max(needed, 0.0) if used >= idling else needed}


def advice_for(avoidable: Mapping[str, float], used: float | None, electric: bool) -> list[dict[str, Any]]:
    """The causes that are worth a word, the greatest first. `avoidable` holds shares of `used`."""
    worth_it = [cause for cause in CAUSE_NAMES if avoidable[cause] >= LEAST_ADVICE / WHOLE_SHARE]
    greatest = sorted(worth_it, key=lambda cause: -avoidable[cause])[:MOST_ADVICE]
    return [piece_of_advice(cause, avoidable[cause], used, electric) for cause in greatest]
