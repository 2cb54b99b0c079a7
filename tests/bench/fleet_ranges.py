"""Do the drivers' ranges hold on real trips? Give a history whose drivers have many trips each.

A few trips of each driver are drawn at random, and their range is held against the score of all the others.
"""

import sys
from pathlib import Path

import numpy as np

from drivestyle_tools.fleet.scores import Scorer
from drivestyle_tools.fleet.trips import Choice, Groups, grouped, read_trips

DRAWS, FEWEST_TRIPS = 10, 30


def main(history):
    trips, random = read_trips([Path(history)], Choice()), np.random.default_rng(0)
    scorer, (_, drivers) = Scorer(trips, None), grouped(trips.texts["driver"])
    own_trips = [np.flatnonzero(drivers.index == driver) for driver in range(drivers.count)]
    own_trips = [own for own in own_trips if len(own) >= FEWEST_TRIPS]
    for few in (1, 3, 10):
        held, widths = [], []
        for _ in range(DRAWS):
            index = np.full(len(trips), 2 * len(own_trips))
            for driver, own in enumerate(own_trips):
                index[own] = 2 * driver + (random.permutation(len(own)) >= few)
            groups = Groups(index, 2 * len(own_trips))
            scores = scorer.scores(groups, scorer.main_models(groups))
            for drawn, others in zip(scores[::2], scores[1::2], strict=True):
                if drawn["behaviour_score_range"]:
                    low, high = drawn["behaviour_score_range"]
                    held.append(low <= others["behaviour_score"] <= high)
                    widths.append(high - low)
        print(
            f"{few:2} trips of each of {len(own_trips)} drivers: "
            f"the range held {np.mean(held):.0%} of the time, "
            f"and was {np.median(widths):.0f} points wide at the median"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
