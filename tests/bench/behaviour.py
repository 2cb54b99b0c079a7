"""The bundled behaviour models against their targets, on real driving that they were not trained on."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from drivestyle.behaviour.layout import (
    HARSH_ACCELERATION,
    HARSH_BRAKING,
    HARSH_EVENTS,
    SCORE,
    SHARES,
    VERDICT,
)
from drivestyle.behaviour.words import MOVING_SPEED
from drivestyle.sensing.sampled import SCENE_LEAD, SCENE_OBSTACLES, SCENE_SPEED, UNKNOWN
from drivestyle_tools.evaluation.behaviour import evaluate_behaviour
from drivestyle_tools.model.behaviour_runs import score_trip
from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.recording import record
from drivestyle_tools.training.bundled_drives import (
    fleet_drives,
    fleet_files,
    kit_drives,
    lorry_drive,
    mafalda_drives,
    simulated_drives,
)
from drivestyle_tools.training.labels import LEVELS, TripLabels
from tests.edge.scenes import changed, only, scenes_at, surging

DATA = Path(__file__).parents[3] / "shared" / "data"
OWN_LABEL_SETS = (31, 6), (32, 6), (33, 10), (34, 10)  # seeds, and numbers of drivers
RESAMPLED_TRIPS = 3  # of each car


def row(name, figure, target=""):
    print(f"{name:74} {figure:22} {target}")


def verdict_shares(scores):
    counts = Counter(score.verdict for score in scores if score.verdict)
    return " ".join(f"{100 * counts[label] / counts.total():.1f}" for label in LEVELS)


def facts(model, car, scenes):
    score, speed = score_trip(model, scenes), scenes[scenes[:, SCENE_SPEED] != UNKNOWN, SCENE_SPEED]
    rows = score.traces[::10][score.traces[::10, VERDICT] != UNKNOWN]
    if not score.verdict or not len(rows):
        return {}
    km, moving = speed.sum() / 3.6e6, speed >= MOVING_SPEED
    return {
        "car": car,
        "verdict": score.verdict,
        "score": score.score,
        "km": km,
        "speed": speed.mean(),
        "stops": np.count_nonzero(moving[:-1] & ~moving[1:]) / km,
        "rows": len(rows),
        "aggressive_rows": np.count_nonzero(rows[:, VERDICT] == model.labels.index("aggressive")),
        "gap": 100 * np.abs(rows[:, SHARES : SHARES + 3].mean(axis=0) / 10_000 - score.shares).max(),
        "launches": score.behaviour[HARSH_EVENTS + HARSH_ACCELERATION],
        "brakings": score.behaviour[HARSH_EVENTS + HARSH_BRAKING],
    }


def fleet(model, held_out):
    trips = pd.DataFrame([facts(model, *trip) for trip in fleet_drives(DATA, held_out=held_out)]).dropna()
    cars = [own for _, own in trips.groupby("car")]
    print(f"The fleet's {len(cars)} {'held-out' if held_out else 'training'} cars, {len(trips)} trips")
    for label, target in ("aggressive", "10 to 20"), ("careful", "15 to 30"):
        row(f"trips called {label}, %", f"{100 * (trips.verdict == label).mean():.1f}", target)
    moderate = trips[trips.verdict == "moderate"]
    shown = 100 * moderate.aggressive_rows.sum() / moderate.rows.sum()
    row('time for which moderate trips show "Aggressive", %', f"{shown:.1f}", "at most 10")
    gaps = "{:.1f}, {:.1f}".format(*trips.gap.quantile([0.5, 0.95]))
    row("a trip's shares from the mean of its rows, points: median, 95th percentile", gaps, "at most 5")
    halves = [(own.score[:10].mean(), own.score[10:20].mean()) for own in cars if len(own) >= 20]
    alike = spearmanr(halves).statistic
    row(f"Spearman of {len(halves)} cars' first and next ten trips", f"{alike:.3f}", "at least 0.65")
    for name, column in ("mean speed", "speed"), ("stops per km", "stops"):
        within = np.mean([spearmanr(own.score, own[column]).statistic for own in cars if len(own) >= 10])
        row(f"Spearman of the score with {name}, mean within a car", f"{within:+.2f}", "within 0.25")
    rates = " ".join(f"{100 * trips[kind].sum() / trips.km.sum():.1f}" for kind in ("launches", "brakings"))
    row("harsh accelerations and brakings per 100 km", rates)


def resampling(model, held_out):
    """Through files, so that sensing takes part."""
    tables = [
        pd.read_csv(path).dropna(subset="speed_kph") for path in fleet_files(DATA, held_out=held_out).values()
    ]
    trips = [own for table in tables for _, own in list(table.groupby("trip"))[:RESAMPLED_TRIPS]]
    trips = [(own.time_s.to_numpy(), own.speed_kph.to_numpy()) for own in trips]
    trips = [(time_s - time_s[0], kph) for time_s, kph in trips if np.diff(time_s).max() < 60]

    def scores(rate_hz=None, step_kph=None, held=False):
        parts = []
        for number, (time_s, kph) in enumerate(trips):
            times = np.arange(0, time_s[-1], 1 / rate_hz) if rate_hz else time_s
            read = kph[np.searchsorted(time_s, times, "right") - 1] if held else np.interp(times, time_s, kph)
            read = np.rint(read / step_kph) * step_kph if step_kph else read
            parts.append(pd.DataFrame({"trip": number, "time_s": times, "speed_kph": read}))
        with tempfile.TemporaryDirectory() as folder:
            pd.concat(parts).round(3).to_csv(path := Path(folder, "trips.csv"), index=False)
            return np.array([score_trip(model, trip.scenes).score for trip in record(path)], float)

    logged = scores()
    for name, settings in (
        *((f"at {rate_hz:g} Hz", {"rate_hz": rate_hz}) for rate_hz in (0.5, 1, 2, 10)),
        *((f"held, at {rate_hz:g} Hz", {"rate_hz": rate_hz, "held": True}) for rate_hz in (0.5, 10)),
        ("at 10 Hz in whole km/h", {"rate_hz": 10, "step_kph": 1}),
        ("in whole mph", {"step_kph": 1.609344}),
        ("at 0.5 Hz in whole mph", {"rate_hz": 0.5, "step_kph": 1.609344}),
    ):
        moved = np.nanmedian(np.abs(scores(**settings) - logged))
        row(f"{len(trips)} trips' scores {name}: median move", f"{moved:.0f}", "at most 5")


def other_real_driving(model, held_out):
    print("Other real driving: % careful, moderate and aggressive")
    for name in "ngsim", "openacc":
        trips = record(DATA / f"following/{name}.csv.gz")
        trips = [trip.scenes for number, trip in enumerate(trips, 1) if (number % 3 == 0) == held_out]
        for seen, sight, target in (
            (lambda scenes: scenes, "with the gap", "at most 20 aggressive"),
            (only, "from speed", ""),
        ):
            row(
                f"{name}, {len(trips)} trips, {sight}",
                verdict_shares(score_trip(model, seen(trip)) for trip in trips),
                target,
            )
    row(
        "KIT, 38 trips",
        verdict_shares(score_trip(model, trip) for trip in kit_drives(DATA / "tables").values()),
    )
    lorry = lorry_drive(DATA)
    stretches = np.array_split(lorry, len(lorry) // 6000)
    heavy = bundled_model("heavy").behaviour
    row(
        "the lorry that scales the heavy model, by 10 minutes",
        verdict_shares(score_trip(heavy, part) for part in stretches),
    )
    for car in "opel", "peugeot":
        drives = list(mafalda_drives(DATA / "tables", car))
        scores = np.concatenate([score_trip(model, scenes).traces[::10, SCORE] for scenes, _ in drives])
        labels = np.concatenate([labels[::10] for _, labels in drives])[scores != UNKNOWN]
        auc = roc_auc_score(labels, -scores[scores != UNKNOWN])
        row(f"mafalda {car}: AUC of the rows' score for its authors' labels", f"{auc:.2f}")


def made_up(model):
    print("Made-up driving, after five calm minutes")
    for name, scenes in (
        ("tailgating at 0.7 s", scenes_at(100, 60, 0.7)),
        ("surging at 2.5 m/s²", surging(60, 100, 2.5)),
    ):
        verdicts = score_trip(model, np.vstack([scenes_at(100, 300, 3), scenes])).traces[3000:, VERDICT]
        waited = np.flatnonzero(verdicts == model.labels.index("aggressive"))[0] / 10
        row(f'seconds of {name} until "Aggressive"', f"{waited:.0f}", "at most 20")


def simulated(vehicle_class, drivers):
    print(f"Simulated, class {vehicle_class}: % careful, moderate and aggressive")
    model, drives = bundled_model(vehicle_class).behaviour, simulated_drives(vehicle_class, 900, drivers)
    for kind in LEVELS:
        trips = [made.scenes for trip, made in drives if trip.kinds == (kind,)]
        blind = [changed(trip, [SCENE_LEAD, SCENE_OBSTACLES], UNKNOWN) for trip in trips]
        for sight, own, target in (
            ("with", trips, ""),
            ("without", blind, "none careful" * (kind == "aggressive")),
        ):
            row(
                f"{len(own)} {kind} trips, {sight} radar",
                verdict_shares(score_trip(model, trip) for trip in own),
                target,
            )


def own_labels():
    print("Trained on simulated labels, drivers held out: accuracy in % for each seed, and over all trips")
    results = []
    for seed, drivers in OWN_LABEL_SETS:
        drives = simulated_drives("car", seed, drivers, 480)
        labelled = [(made, TripLabels(trip.kinds, trip.driver_name)) for trip, made in drives]
        results.append(evaluate_behaviour(labelled, LEVELS, 10, 0, [], lambda _: None))
    for name in results[0].scores:
        shares = [100 * result.scores[name].hit_share for result in results]
        overall = np.average(shares, weights=[result.trips for result in results])
        row(name, " ".join(f"{share:.1f}" for share in (*shares, overall)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", action="store_true", help="on the cars trained on, as for tuning")
    parser.add_argument("--part", choices=["real", "simulated"], help="default: both")
    args = parser.parse_args()
    model = bundled_model("car").behaviour
    if args.part != "simulated":
        for measure in fleet, resampling, other_real_driving:
            measure(model, not args.training)
        made_up(model)
    if args.part != "real":
        simulated("car", 5)
        simulated("heavy", 5)
        own_labels()


if __name__ == "__main__":
    main()
