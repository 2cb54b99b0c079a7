"""The bundled behaviour model against its targets, on drives that it was not trained on."""

import argparse
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.metrics import roc_auc_score

from drivestyle.behaviour.layout import SHARES, VERDICT, WORD
from drivestyle.behaviour.words import MOVING_SPEED
from drivestyle.sensing.sampled import SCENE_CRUISE, SCENE_LEAD, SCENE_OBSTACLES, SCENE_SPEED, UNKNOWN
from drivestyle_tools.model.behaviour_runs import converged_shares, score_trip
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.training.bundled_drives import (
    kit_drives,
    mafalda_drives,
    read_once_a_second,
    simulated_drives,
)
from tests.edge.scenes import changed, only

TABLES = Path(__file__).parents[3] / "shared" / "data" / "tables"


def row(name, figure, target=""):
    print(f"{name:66} {figure:24} {target}")


def simulated(model, drives):
    random = np.random.default_rng(0)
    kinds = np.array([trip.kinds[0] for trip, _ in drives])
    sensors = {
        "every signal": (lambda scenes: scenes, "85 % each"),
        "speed alone": (only, "75 % each"),
        "no radar": (lambda scenes: changed(scenes, [SCENE_LEAD, SCENE_OBSTACLES], UNKNOWN), ""),
        "whole km/h once a second": (lambda scenes: read_once_a_second(only(scenes), 1, 0, random), ""),
        "noisy speed once a second": (lambda scenes: read_once_a_second(only(scenes), 0.1, 0.4, random), ""),
        "that, and lead distance": (
            lambda scenes: read_once_a_second(only(scenes, SCENE_LEAD), 0.1, 0.4, random),
            "",
        ),
    }
    print(f"Simulated, {len(drives)} trips: {', '.join(model.labels)} found")
    scores, misjudged = [], 0
    for name, (seen, target) in sensors.items():
        own = [score_trip(model, seen(made.scenes)) for _, made in drives]
        verdicts = np.array([score.verdict for score in own])
        row(name, " ".join(f"{np.mean(verdicts[kinds == k] == k):4.0%}" for k in model.labels), target)
        misjudged += np.count_nonzero(verdicts[kinds == "aggressive"] == "careful")
        scores += own
    row("aggressive trips called careful, with any of these sensors", f"{misjudged}", "0")
    return scores


def speaks_up(name, model, trips):
    traces = np.concatenate([score_trip(model, scenes).traces for scenes in trips])
    scenes = np.concatenate(list(trips))
    in_charge = (scenes[:, SCENE_SPEED] >= MOVING_SPEED) & (scenes[:, SCENE_CRUISE] != 1)
    scored, judged = (np.mean(traces[in_charge, field] != UNKNOWN) for field in (WORD, VERDICT))
    row(f"{name}: moving time scored, and with a verdict", f"{scored:.1%} {judged:.1%}", "90 %")
    verdicts = traces[traces[:, VERDICT] != UNKNOWN, VERDICT]
    row(
        f"{name}: seconds between changes of verdict",
        f"{len(verdicts) / 10 / np.count_nonzero(np.diff(verdicts)):.0f}",
    )


def spread_of_acceleration(speed, seconds, greatest_mps2):
    """Over the last `seconds`. Steps above `greatest_mps2` are left out, as breaks in the recording."""
    steps = np.diff(np.where(speed == UNKNOWN, np.nan, speed / 360), prepend=np.full(seconds, np.nan))
    steps = np.ma.masked_where(~(np.abs(steps) < greatest_mps2), np.nan_to_num(steps))
    windows = np.ma.array(
        sliding_window_view(steps.data, seconds), mask=sliding_window_view(steps.mask, seconds)
    )
    return windows.std(axis=1).filled(0)


def mafalda(model, car):
    drives = list(mafalda_drives(TABLES, car))
    aggressive = SHARES + model.labels.index("aggressive")
    shares = np.concatenate([score_trip(model, scenes).traces[::10, aggressive] for scenes, _ in drives])
    known = shares != UNKNOWN
    labels = np.concatenate([labels[::10] for _, labels in drives])[known]
    row(
        f"mafalda {car}: AUC of the aggressive share, {known.mean():.0%} of rows",
        f"{roc_auc_score(labels, shares[known]):.3f}",
    )
    for name, greatest_mps2 in ("as recorded", np.inf), ("without jumps", 7):
        figures = []
        for seconds in 60, 30, 10:
            spreads = [
                spread_of_acceleration(s[::10, SCENE_SPEED], seconds, greatest_mps2) for s, _ in drives
            ]
            figures.append(f"{roc_auc_score(labels, np.concatenate(spreads)[known]):.3f}")
        row(f"  spread of acceleration over 60, 30 and 10 s, {name}", " ".join(figures))


def real(model):
    kit = kit_drives(TABLES)
    scores = {name: score_trip(model, scenes) for name, scenes in kit.items()}
    for part, names in ("all", list(kit)), ("held out", list(kit)[1::2]):
        verdicts = [scores[name].verdict for name in names if "Normal" in name]
        counts = " ".join(f"{verdicts.count(label):4}" for label in model.labels)
        row(f"KIT trips marked Normal, {part}: {', '.join(model.labels)}", counts, "15 % aggressive")
    speaks_up("KIT", model, kit.values())
    mafalda(model, "opel")
    mafalda(model, "peugeot")
    return list(scores.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--class", dest="vehicle_class", default="car")
    parser.add_argument("--seed", type=int, default=900)
    parser.add_argument("--drivers", type=int, default=10)
    args = parser.parse_args()
    model = bundled_model(args.vehicle_class).behaviour
    drives = simulated_drives(args.vehicle_class, args.seed, args.drivers)
    scores = simulated(model, drives)
    speaks_up("simulated", model, [made.scenes for _, made in drives])
    if args.vehicle_class == "car":
        scores += real(model)
    errors = [np.abs(s.shares - converged_shares(model, s.words)).max() for s in scores if s.verdict]
    figures = f"{np.median(errors):.3f} {max(errors):.3f}"
    row(f"trip shares against converged inference: median, worst of {len(errors)}", figures, "0.05")


if __name__ == "__main__":
    main()
