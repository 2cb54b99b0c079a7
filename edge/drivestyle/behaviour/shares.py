"""LLDA's inference: the topics' shares theta of a document, with the table phi held fixed.

    P(z = j | c) = theta[d,j] * phi[c,j] / (the sum of that over j)
    n[d,j]       = the sum over c of n[d,c] * P(z = j | c)
    theta[d,j]   = (n[d,j] + alpha) / (the sum of that over j)

This is the paper's Gibbs rule with expected counts in place of drawn ones: expectation-maximisation. Each
call of `refine_theta` is one step over all the counts. Taking each word in only once, as it comes, would
not converge to the same shares.
"""

from ..arithmetic.port import Bytes, Ints, hot
from ..sensing.sampled import WHOLE_SHARE
from .layout import CODE_COUNT, LABEL_COUNT, MEMORY_WORDS, OF_RECENT, RECENT_TOTAL
from .symbols import n_code, n_topic, phi, theta_momentum, theta_of, theta_phi

THETA_BITS = 21  # a document's thetas add up to about 1 << THETA_BITS
SPARE_BITS = 7  # dropped from a theta before it is multiplied
LEAST_THETA = 1 << SPARE_BITS  # a share of 0 could never grow again
SCALED_COUNTS = 1 << 29  # counts are scaled up to about this sum


def even_theta(behaviour: Ints, d: int) -> None:
    """Start the document with equal shares."""
    for j in range(behaviour[LABEL_COUNT]):
        behaviour[theta_of(d, j)] = (1 << THETA_BITS) // behaviour[LABEL_COUNT]
        behaviour[theta_momentum(d, j)] = 0


@hot
def fade_recent(behaviour: Ints, words: int) -> None:
    """Age the recent counts by so many words. MEMORY_WORDS at once clears them."""
    total = 0
    memory = behaviour[MEMORY_WORDS]
    for at in range(n_code(behaviour, OF_RECENT, 0), n_code(behaviour, OF_RECENT, behaviour[CODE_COUNT])):
        if behaviour[at]:
            behaviour[at] = behaviour[at] * (memory - words) // memory
            total += behaviour[at]
    behaviour[RECENT_TOTAL] = total


@hot
def expect_topics(lexicon: Bytes, behaviour: Ints, d: int, scale: int) -> None:
    """The E step: add `scale` * n[d,c] * P(z = j | c) to `n_topic`, for every code."""
    labels = behaviour[LABEL_COUNT]
    counts = n_code(behaviour, d, 0)
    for c in range(behaviour[CODE_COUNT]):
        count = behaviour[counts + c]
        if count:
            total = 0
            row = phi(behaviour, c)
            for j in range(labels):
                # Rounded to 15 bits.
                joint = ((behaviour[theta_of(d, j)] >> SPARE_BITS) * lexicon[row + j] + 64) >> 7
                behaviour[theta_phi(j)] = joint
                total += joint
            # count * scale / total, as a whole and ten bits of fraction, so that no product passes 31 bits
            whole = count * scale // total
            fraction = ((count * scale - whole * total) << 10) // total
            for j in range(labels):
                joint = behaviour[theta_phi(j)]
                behaviour[n_topic(j)] += whole * joint + (fraction * joint >> 10)


@hot
def maximise_theta(behaviour: Ints, d: int) -> None:
    """The M step: theta is `n_topic`, normalised. Momentum saves many steps where topics are alike."""
    unit = 0
    for j in range(behaviour[LABEL_COUNT]):
        unit += behaviour[n_topic(j)]
    unit = (unit >> THETA_BITS) + 1
    for j in range(behaviour[LABEL_COUNT]):
        target = behaviour[n_topic(j)] // unit + 1
        share = behaviour[theta_of(d, j)]
        # Seven eighths of the last move, and this step from the share as the E step saw it.
        momentum = (behaviour[theta_momentum(d, j)] * 7 >> 3) + target - (share >> SPARE_BITS << SPARE_BITS)
        share += momentum
        if share < target >> 1 or share > 1 << THETA_BITS:  # it overshot
            share = target
            momentum = 0
        behaviour[theta_of(d, j)] = share if share > LEAST_THETA else LEAST_THETA
        behaviour[theta_momentum(d, j)] = momentum


def refine_theta(lexicon: Bytes, behaviour: Ints, d: int, total: int, alpha: int) -> None:
    """One step for the document. `total` is the sum of its counts, and `alpha` is in their unit."""
    scale = SCALED_COUNTS // (total + behaviour[LABEL_COUNT] * alpha)
    for j in range(behaviour[LABEL_COUNT]):
        behaviour[n_topic(j)] = alpha * scale
    expect_topics(lexicon, behaviour, d, scale)
    maximise_theta(behaviour, d)


def publish_shares(behaviour: Ints, d: int, shares: int) -> int:
    """Write theta to the field `shares`, adding up to exactly WHOLE_SHARE. Gives the greatest's label."""
    greatest = 0
    total = 0
    for j in range(behaviour[LABEL_COUNT]):
        total += behaviour[theta_of(d, j)] >> SPARE_BITS
        if behaviour[theta_of(d, j)] > behaviour[theta_of(d, greatest)]:
            greatest = j
    rest = WHOLE_SHARE
    for j in range(behaviour[LABEL_COUNT]):
        behaviour[shares + j] = (behaviour[theta_of(d, j)] >> SPARE_BITS) * WHOLE_SHARE // total
        rest -= behaviour[shares + j]
    behaviour[shares + greatest] += rest
    return greatest


def greatest_of(behaviour: Ints, shares: int) -> int:
    """The label that has most in the field `shares`."""
    greatest = 0
    for j in range(behaviour[LABEL_COUNT]):
        if behaviour[shares + j] > behaviour[shares + greatest]:
            greatest = j
    return greatest
