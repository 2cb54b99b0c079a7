"""The trip's fuel by cause. Its sums are kept as power, and priced by all that the model knows by now."""

from ..arithmetic.port import Ints
from ..sensing.sampled import UNKNOWN, WHOLE_SHARE
from .fuel_model import weighted_sum
from .layout import (
    AVOIDABLE_SUMS,
    BRAKED,
    BRAKING,
    CAUSE_SUMS,
    DRAG,
    FUEL_CAUSES,
    HAS_ENGINE,
    IDLING,
    INERTIA,
    MOTION_TERMS,
    OF_MOTION,
    REVVING,
    RIPPLE,
    SPEEDING,
    SUMS,
    SUMS_END,
    TERM_SUMS,
    TRIP_ADVICE,
    TRIP_ADVICE_SHARE,
    TRIP_AVOIDABLE,
    TRIP_AVOIDABLE_CAUSES,
    TRIP_CAUSES,
    TRIP_JUDGED_S,
    TRIP_MEASURED_S,
    USED,
)
from .symbols import COEFFICIENT_ONE, clamp, coefficient, is_hybrid, ratio, times

LARGEST_TRIP_SUM = 1 << 27  # a day or more; then all are halved, which keeps their shares
Y_PRICE = COEFFICIENT_ONE >> 3  # of what is fuel already
LEAST_ADVICE, ADVICE_FROM_S = 200, 30


def _price(coach: Ints, cause: int) -> int:
    work = coach[coefficient(OF_MOTION, INERTIA)]
    if cause == IDLING:
        return Y_PRICE
    if cause == SPEEDING:
        return coach[coefficient(OF_MOTION, DRAG)]
    if cause == BRAKING:
        braked = coach[coefficient(OF_MOTION, BRAKED)]
        # A battery wins back 3/8 to 11/16. Heating, and charge that is spent much later, hide how much.
        if is_hybrid(coach) or not coach[HAS_ENGINE]:
            return clamp(braked, work * 5 >> 4, work * 5 >> 3)
        return max(braked, work * 3 >> 2)
    return 0 if is_hybrid(coach) else work


def limit_sums(coach: Ints) -> None:
    for at in range(SUMS, SUMS_END):
        if abs(coach[at]) >= LARGEST_TRIP_SUM:
            for each in range(SUMS, SUMS_END):
                coach[each] >>= 1


def share_out(coach: Ints) -> None:
    """Renew the trip's shares and its advice.

    They are shares of the fuel used or, if that is more, of what the model expects. So a trip that ran
    downhill or on a plug-in battery is not blamed for fuel that it never burnt.
    """
    named = 0
    for cause in range(FUEL_CAUSES):
        cost = times(coach[CAUSE_SUMS + cause], _price(coach, cause))
        if cause == BRAKING and cost:
            cost = max(cost + times(coach[TERM_SUMS + RIPPLE], coach[coefficient(OF_MOTION, RIPPLE)]), 0)
        coach[TRIP_CAUSES + cause] = cost
        named += cost
    expected = weighted_sum(coach, OF_MOTION, TERM_SUMS, MOTION_TERMS, 0)
    if 2 * coach[TRIP_MEASURED_S] < coach[TRIP_JUDGED_S]:  # then the model knows nothing of these revs
        expected += coach[TRIP_CAUSES + REVVING]
    whole = max(max(times(coach[USED], Y_PRICE), expected), named)
    coach[TRIP_AVOIDABLE] = 0
    coach[TRIP_ADVICE] = coach[TRIP_ADVICE_SHARE] = UNKNOWN
    for cause in range(FUEL_CAUSES):
        share = coach[TRIP_CAUSES + cause] = ratio(coach[TRIP_CAUSES + cause], whole, WHOLE_SHARE)
        cost = times(max(coach[AVOIDABLE_SUMS + cause], 0), _price(coach, cause))
        share = min(min(ratio(cost, whole, WHOLE_SHARE), share), WHOLE_SHARE - coach[TRIP_AVOIDABLE])
        coach[TRIP_AVOIDABLE_CAUSES + cause] = share
        coach[TRIP_AVOIDABLE] += share
        if share >= max(LEAST_ADVICE, coach[TRIP_ADVICE_SHARE] + 1) and coach[TRIP_JUDGED_S] >= ADVICE_FROM_S:
            coach[TRIP_ADVICE] = cause
            coach[TRIP_ADVICE_SHARE] = share
