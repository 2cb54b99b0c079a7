"""The fuel rate y as a sum of terms x, with coefficients c that are learnt recursively.

    y = sum of c[i] x[i]        c >= 0 minimises |y - c x|² + PRIOR |c - the usual c|²

The usual c comes from the vehicle's class. Readings of fuel lag, so x and y are first averaged over blocks.
Each block adds to the sums S of their products. In turn, each coefficient moves to its best value given the
others: projected Gauss-Seidel. There are two such models. That of motion needs only speed; that of the engine
also takes the engine's speed.
"""

from ..arithmetic.port import Ints, inline
from ..sensing.layout import MAX_FUEL
from ..sensing.sampled import UNKNOWN
from ..sensing.totals import RUNNING_RPM
from .layout import (
    ENGINE_OFF_SCORE,
    FUEL_TERM,
    FUEL_UNIT,
    INERTIA,
    MODEL_SIZE,
    MOTION_TERMS,
    OF_ENGINE,
    OF_MOTION,
    PRODUCTS,
    SMOOTH_ACCELERATION,
    SMOOTH_SPEED,
    TERMS,
    TOP_RATIO,
)
from .motion import HIGHEST_RPM
from .symbols import (
    COEFFICIENT_ONE,
    block_seconds,
    blocks_learnt,
    clamp,
    class_coefficient,
    coefficient,
    product_sum,
    ratio,
    term,
    times,
)

BLOCK_S = 27  # a multiple of TERMS, so that the coefficients take equal turns
LARGEST_MEAN = 1 << 14
PRODUCT_BITS = 4  # dropped from each product
PRIOR = 2500  # the class counts as much as one block in which a term is 2 W/kg
# When either is reached, all sums are halved. That is how the model forgets.
LARGEST_SUM, MOST_BLOCKS = 1 << 26, 2048
LEARNT_BLOCKS = 22  # ten minutes

DRIVING_SPEED, MOTORWAY_SPEED = 2000, 8000
ENGINE_OFF_STEP, HIGHEST_OFF_SCORE = 64, 1 << 16


@inline
def _engine_terms(rpm: int) -> int:
    """How many terms count in the engine's model. While the engine is off, none does."""
    return TERMS if rpm >= RUNNING_RPM else 0


def _add_block(coach: Ints, model: int) -> None:
    means = block_seconds(model) + 1
    for i in range(TERMS + 1):
        coach[means + i] = clamp((coach[means + i] + BLOCK_S // 2) // BLOCK_S, -LARGEST_MEAN, LARGEST_MEAN)
    coach[blocks_learnt(model)] += 1
    full = coach[blocks_learnt(model)] >= MOST_BLOCKS
    at = product_sum(model, 0, 0)
    for i in range(TERMS + 1):
        for j in range(min(i + 1, TERMS)):
            coach[at] += coach[means + i] * coach[means + j] + (1 << PRODUCT_BITS - 1) >> PRODUCT_BITS
            full = full or abs(coach[at]) >= LARGEST_SUM
            at += 1
    if full:
        coach[blocks_learnt(model)] = max(coach[blocks_learnt(model)] >> 1, LEARNT_BLOCKS)
        for each in range(at - (MODEL_SIZE - PRODUCTS), at):
            coach[each] >>= 1
    for each in range(means - 1, means + TERMS + 1):
        coach[each] = 0


def _refine(coach: Ints, model: int, i: int) -> None:
    """c[i] += (S[y, i] - sum of S[i, j] c[j] + PRIOR (usual c[i] - c[i])) / (S[i, i] + PRIOR)"""
    at = coefficient(model, i)
    # The shift matches y to `times`, which drops three more bits than a coefficient's fraction has.
    residual = coach[product_sum(model, FUEL_TERM, i)] >> 3
    usual = coach[class_coefficient(model, i)]
    if model == OF_MOTION and i != INERTIA:  # the price of inertia tells how large the vehicle is
        usual = usual * coach[coefficient(model, INERTIA)] // coach[class_coefficient(model, INERTIA)]
    residual += times(usual - coach[at], PRIOR)
    for j in range(TERMS):
        pair = product_sum(model, i, j) if j <= i else product_sum(model, j, i)
        residual -= times(coach[pair], coach[coefficient(model, j)])
    step = ratio(residual, coach[product_sum(model, i, i)] + PRIOR, COEFFICIENT_ONE)
    coach[at] = clamp(coach[at] + clamp(step, -COEFFICIENT_ONE, COEFFICIENT_ONE), 0, COEFFICIENT_ONE - 1)


def _learn(coach: Ints, model: int, terms: int) -> None:
    block = block_seconds(model)
    for i in range(TERMS + 1):
        if i < terms or i == FUEL_TERM:
            coach[block + 1 + i] += coach[term(i)]
    if (coach[block] + coach[blocks_learnt(model)] + model) & 1:  # the models take turns, to spare a board
        _refine(coach, model, coach[block] % TERMS)
    coach[block] += 1
    if coach[block] == BLOCK_S:
        _add_block(coach, model)


def learn_vehicle(coach: Ints, rpm: int, fuel: int) -> None:
    """Learn from this second's terms. Either reading may be UNKNOWN; `fuel` is in ml/h or watts."""
    if fuel != UNKNOWN:
        coach[term(FUEL_TERM)] = (fuel + (coach[FUEL_UNIT] >> 1)) // coach[FUEL_UNIT]
        _learn(coach, OF_MOTION, MOTION_TERMS)
        if rpm != UNKNOWN:
            _learn(coach, OF_ENGINE, _engine_terms(rpm))
    speed = coach[SMOOTH_SPEED]
    if rpm != UNKNOWN and speed >= DRIVING_SPEED:
        step = ENGINE_OFF_STEP if rpm < RUNNING_RPM else -1
        coach[ENGINE_OFF_SCORE] = clamp(coach[ENGINE_OFF_SCORE] + step, 0, HIGHEST_OFF_SCORE)
        if speed >= MOTORWAY_SPEED and coach[SMOOTH_ACCELERATION] >= 0 and rpm >= RUNNING_RPM:
            # It settles where a fifth of the ratios at speed are lower.
            coach[TOP_RATIO] += 2 if min(rpm, HIGHEST_RPM) * 10_000 // speed > coach[TOP_RATIO] else -8


def weighted_sum(coach: Ints, model: int, first: int, terms: int, bits: int) -> int:
    """The sum of c[i] x[i] over the `terms` that start at `first`, in units of y * 8 / 2^bits."""
    total = 0
    for i in range(terms):
        total += times(coach[first + i] << bits, coach[coefficient(model, i)])
    return total


def estimate_fuel(coach: Ints, rpm: int) -> int:
    """This second's fuel rate, in ml/h or watts. Single seconds may be negative; their sum is what counts."""
    model, terms = OF_MOTION, MOTION_TERMS
    if rpm != UNKNOWN and coach[blocks_learnt(OF_ENGINE)] >= LEARNT_BLOCKS:
        model, terms = OF_ENGINE, _engine_terms(rpm)
    most = 8 * MAX_FUEL // coach[FUEL_UNIT]
    return clamp(weighted_sum(coach, model, term(0), terms, 6), -most, most) * coach[FUEL_UNIT] >> 3
