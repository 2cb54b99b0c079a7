"""The inner loop of collapsed Gibbs sampling for Labeled LDA.

A word's topic j is drawn, with the word itself left out of the counts, in proportion to

    weight(j) = (n[word,j] + beta) * (n[trip,j] + alpha) / (n[j] + V*beta)

A trip repeats its words many times, and over a short run of one word the weights can barely move. So each
weight gets a floor and a ceiling for the run. A point is thrown among the ceilings, and is accepted if it
falls under the true weight, which needs computing only for the few points above the floor. That is
rejection sampling: the draws are exact.
"""

from drivestyle.arithmetic.floating import Floats
from drivestyle.arithmetic.port import Bytes, Ints, Longs

MOST_TOPICS = 8  # the length of every row of counts

# Within a run, the changes to the counts are kept in one integer, a field for each of the trip's labels.
LONGEST_RUN = 63
FIELD_BITS = 7
FIELD_MASK = 127
UNCHANGED = 0x7EFDFBF7EFDFBF  # LONGEST_RUN in every field

# Marsaglia's multiply-with-carry generator. Its state stays below 2**63, so it is the same in plain Python.
MULTIPLIER = 1965537969
LOW_HALF = 0xFFFFFFFF
PER_DRAW = 1 / 4294967296


def change_of(changes: int, label: int) -> int:
    return (changes >> (label * FIELD_BITS) & FIELD_MASK) - LONGEST_RUN


def share(in_trip: float, elsewhere: float, alpha: float) -> float:
    return (in_trip + alpha) / (in_trip + elsewhere)


def advanced(state: int) -> int:
    return MULTIPLIER * (state & LOW_HALF) + (state >> 32)


def label_at(point: float, lows: Floats, count: int) -> int:
    choice = int(point >= lows[1])
    j = 2
    while j < count and j < MOST_TOPICS:
        choice += point >= lows[j]
        j += 1
    return choice


def resample_one(
    choices: Bytes, token: int, labels: Bytes, count: int, word_counts: Floats, row: int, in_trip: Floats,
    elsewhere: Floats, lows: Floats, alpha: float, beta: float, state: int,
) -> None:  # fmt: skip
    """A rare word has no run to spread the cost of bounds over, and is drawn directly."""
    before = choices[token]
    total = 0.0
    for j in range(count):
        itself = 1.0 if j == before else 0.0
        lows[j] = total
        total += (word_counts[row + labels[j]] - itself + beta) * share(
            in_trip[j] - itself, elsewhere[j], alpha
        )
    choice = label_at((state & LOW_HALF) * (PER_DRAW * total), lows, count)
    if choice != before:
        choices[token] = choice
        word_counts[row + labels[before]] -= 1.0
        word_counts[row + labels[choice]] += 1.0
        in_trip[before] -= 1.0
        in_trip[choice] += 1.0


def resample_run(
    choices: Bytes, first: int, length: int, labels: Bytes, count: int, word_counts: Floats, row: int,
    in_trip: Floats, elsewhere: Floats, lows: Floats, sure: Floats, alpha: float, beta: float, state: int,
) -> int:  # fmt: skip
    """`choices` says which of the trip's `labels` each word has. The short buffers run over those labels."""
    slack = length - 1.0
    total = 0.0
    for j in range(count):
        itself = 1.0 if j == choices[first] else 0.0
        of_word = word_counts[row + labels[j]] - itself
        fallen = share(max(in_trip[j] - itself - slack, 0.0), elsewhere[j], alpha)
        risen = share(in_trip[j] - itself + slack, elsewhere[j], alpha)
        lows[j] = total
        sure[j] = total + (of_word - slack + beta) * min(fallen, risen)
        total += (of_word + slack + beta) * max(fallen, risen)
    changes = UNCHANGED
    for token in range(first, first + length):
        changes -= 1 << (choices[token] * FIELD_BITS)
        while True:
            state = advanced(state)
            point = (state & LOW_HALF) * (PER_DRAW * total)
            choice = label_at(point, lows, count)
            if point < sure[choice]:
                break
            change = change_of(changes, choice)
            of_word = word_counts[row + labels[choice]] + change
            if point - lows[choice] < (of_word + beta) * share(
                in_trip[choice] + change, elsewhere[choice], alpha
            ):
                break
        choices[token] = choice
        changes += 1 << (choice * FIELD_BITS)
    for j in range(count):
        word_counts[row + labels[j]] += change_of(changes, j)
        in_trip[j] += change_of(changes, j)
    return state


def sweep(
    run_rows: Ints, run_lengths: Bytes, first_runs: Longs, choices: Bytes, trips: int, allowed: Bytes,
    word_counts: Floats, trip_counts: Floats, topic_counts: Floats, labels: Bytes, in_trip: Floats,
    elsewhere: Floats, lows: Floats, sure: Floats, alpha: float, beta: float, betas: float, state: int,
) -> int:  # fmt: skip
    """One pass. `run_rows` holds where each word's counts begin. Returns the generator's state."""
    first = 0
    for trip in range(trips):
        own = trip * MOST_TOPICS
        count = 0
        for topic in range(MOST_TOPICS):
            if allowed[own + topic]:
                labels[count] = topic
                in_trip[count] = trip_counts[own + topic]
                elsewhere[count] = topic_counts[topic] - in_trip[count] + betas
                count += 1
        for run in range(first_runs[trip], first_runs[trip + 1]):
            if run_lengths[run] == 1:
                state = advanced(state)
                resample_one(
                    choices, first, labels, count, word_counts, run_rows[run],
                    in_trip, elsewhere, lows, alpha, beta, state,
                )  # fmt: skip
            else:
                state = resample_run(
                    choices, first, run_lengths[run], labels, count, word_counts, run_rows[run],
                    in_trip, elsewhere, lows, sure, alpha, beta, state,
                )  # fmt: skip
            first += run_lengths[run]
        for j in range(count):
            topic_counts[labels[j]] += in_trip[j] - trip_counts[own + labels[j]]
            trip_counts[own + labels[j]] = in_trip[j]
    return state
