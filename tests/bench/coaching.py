"""The coach on real data: the fuel model's error, savings beside NREL's FASTSim, and what drivers are told.

It takes the cars whose number modulo 5 is 0 or 1. `--tuning` takes the others, on which the constants rest.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import fastsim
import numpy as np
import pandas as pd

from drivestyle_tools.model.file import bundled_model
from drivestyle_tools.replay.jobs import Settings, replay_file
from drivestyle_tools.replay.recording import record
from drivestyle_tools.training.fuel import train_fuel
from drivestyle_tools.vehicles.vehicle import load_vehicle

from .inputs import ROOT
from .measure import report

SHARED = ROOT.parent / "shared"
FLEET = SHARED / "data/fleet"
TRAINING_TRIPS = 10
LEAST_FUEL_L = 0.05  # a plug-in hybrid's trips without fuel have no relative error
SIMULATED_CARS = {
    "petrol": ("2012_Ford_Fusion.yaml", "veh.pt_type.Conv.fc.history.pwr_fuel_watts"),
    "electric": ("2022_Renault_Zoe_ZE50_R135.yaml", "veh.pt_type.BEV.res.history.pwr_out_electrical_watts"),
}
PETROL_KWH_PER_L = 8.9
CALM_WINDOWS_S = (5, 15)
SAVING_TRIPS = 40
HARDEST_BRAKING_W_PER_KG = 50
scratch = TemporaryDirectory()


def written(table):
    path = Path(scratch.name, "trips.csv")
    table.to_csv(path, index=False)
    return path


def replayed(table, model=None):
    return replay_file(written(table), Settings(model=model)).trips


def trained_on(table):
    """The class's model with the fuel model that `drivestyle train` would make."""
    trips = record(written(table))
    vehicle_class = trips[0].vehicle.profile.vehicle_class
    return replace(bundled_model(vehicle_class), fuel=train_fuel(trips, vehicle_class))


@cache
def cars():
    """Each car's row of vehicles.csv, its table, and its replayed trips."""
    listed = pd.read_csv(FLEET / "vehicles.csv")
    chosen = listed[(listed.vehicle_id % 5 < 2) != ("--tuning" in sys.argv)]
    paths = {car: FLEET / f"{car.vehicle_id:03}.csv.gz" for car in chosen.fillna({"fuel": ""}).itertuples()}
    return [(car, pd.read_csv(path), replay_file(path, Settings()).trips) for car, path in paths.items()]


def fuel_of_later_trips():
    errors, plain = defaultdict(list), []
    for car, table, _ in cars():
        if not car.fuel or car.trips < TRAINING_TRIPS + 2:
            continue
        table = table.drop(columns="power_kw", errors="ignore")  # a plug-in hybrid's
        early = table.trip.isin(table.trip.unique()[:TRAINING_TRIPS])
        taught, later = ([trip.summary for trip in replayed(table[part])] for part in (early, ~early))
        told = replayed(table[~early].drop(columns="fuel_lph"), trained_on(table[early]))
        known = np.array([[each["distance_km"], each["duration_s"], each["fuel_l"] or 0] for each in taught])
        rates = np.linalg.lstsq(known[:, :2], known[:, 2])[0]
        for true, trip in zip(later, told, strict=True):
            if (true["fuel_l"] or 0) >= LEAST_FUEL_L:
                errors[car.drive].append(abs((trip.summary["estimated_fuel_l"] or 0) / true["fuel_l"] - 1))
                plain.append(abs(rates @ [true["distance_km"], true["duration_s"]] / true["fuel_l"] - 1))
    median = np.median(np.concatenate(list(errors.values())))
    kinds = ", ".join(f"{drive} {np.median(own):.1%}" for drive, own in sorted(errors.items()))
    report(f"Fuel of {len(plain)} later trips", f"median error {median:.1%}: {kinds}", "6 %", median <= 0.06)
    print(f"{'  by distance and time alone':34} {np.median(plain):.1%}")


def energy_of_later_trips():
    errors = []
    for table in (table for car, table, _ in cars() if car.drive == "EV"):
        early = table.trip.isin(table.trip.unique()[:TRAINING_TRIPS])
        settings = Settings(load_vehicle("table-electric"), trained_on(table[early]))
        told = replay_file(written(table[~early].drop(columns="power_kw")), settings).trips
        errors += [
            abs(trip.summary["estimated_energy_kwh"] / true.summary["energy_kwh"] - 1)
            for true, trip in zip(replayed(table[~early]), told, strict=True)
            if true.summary["energy_kwh"] and trip.summary["estimated_energy_kwh"]
        ]
    if errors:
        print(f"{'  electric cars, from speed alone':34} {np.median(errors):.1%} of {len(errors)} trips")


def dynamometer():
    tests = [
        pd.read_csv(path).assign(trip=path.stem) for path in sorted((SHARED / "data/dyno").glob("*.csv"))
    ]
    errors = []
    for test in tests:
        model = trained_on(pd.concat([other for other in tests if other is not test]))
        (true,), (told,) = replayed(test), replayed(test.drop(columns="fuel_lph"), model)
        errors.append(told.summary["estimated_fuel_l"] / true.summary["fuel_l"] - 1)
    figures = ", ".join(f"{error:+.1%}" for error in errors)
    report("Each dyno test from the others", figures, "8 %", max(map(abs, errors)) <= 0.08)


def simulated(speeds_kph, kind, trip):
    """The table that FASTSim's car would log. It falls behind where it lacks the power."""
    resource, power = SIMULATED_CARS[kind]
    vehicle = fastsim.Vehicle.from_resource(resource)
    vehicle.set_save_interval(1)
    times_s = np.arange(len(speeds_kph), dtype=float)
    cycle = {"time_seconds": times_s.tolist(), "speed_meters_per_second": (speeds_kph / 3.6).tolist()}
    settings = fastsim.SimParams.from_dict(
        fastsim.SimParams.default().to_dict() | {"trace_miss_opts": "Allow"}
    )
    drive = fastsim.SimDrive(vehicle, fastsim.Cycle.from_dict(cycle), settings)
    drive.run()
    history = drive.to_dataframe()
    power_kw = np.array(history[power]) / 1000
    used = {"power_kw": power_kw} if kind == "electric" else {"fuel_lph": power_kw / PETROL_KWH_PER_L}
    speed_kph = 3.6 * np.array(history["veh.history.speed_ach_meters_per_second"])
    return pd.DataFrame({"trip": trip, "time_s": times_s, "speed_kph": speed_kph, **used})


def can_be_followed(speed_mps):
    """FASTSim refuses the braking that a logger's leap implies."""
    return (np.diff(speed_mps**2 / 2) > -HARDEST_BRAKING_W_PER_KG).all()


def real_speeds():
    """Real trips of 5 minutes or more without a gap, two from each car, led from and to a standstill."""
    for car, _, trips in cars():
        speeds = [trip.rows["speed_kph"] for trip in trips if car.speed_period_s < 1.5]
        for speed in [each for each in speeds if len(each) >= 300 and can_be_followed(each / 3.6)][:2]:
            start, end = (np.arange(0, kph, 4.0) for kph in (speed[0], speed[-1]))
            rest = np.zeros(max(CALM_WINDOWS_S))
            yield np.concatenate([rest, start, speed, end[::-1], rest])


def fuel_figures(table, model):
    """What a simulated trip used, the estimate from speed alone, braking and speed, and the avoidable."""
    electric = model.vehicle_class == "electric"
    settings = Settings(load_vehicle("table-electric" if electric else "table"), model)
    logged, told = (
        replay_file(written(each), settings).trips[0].summary for each in (table, table.iloc[:, :-1])
    )
    supply, unit = ("energy", "kwh") if electric else ("fuel", "l")
    causes = logged[f"{supply}_by_cause_{unit}"]
    used, estimated = logged[f"{supply}_{unit}"], told[f"estimated_{supply}_{unit}"]
    return np.array(
        [used, estimated, causes["braking"] + causes["speed"], logged[f"avoidable_{supply}_{unit}"]]
    )


def savings(kind):
    """A calmer drive is the moving average of the real one: the same distance in the same time."""
    speeds = list(real_speeds())[: TRAINING_TRIPS + SAVING_TRIPS]
    model = trained_on(pd.concat(simulated(speeds[trip], kind, trip) for trip in range(TRAINING_TRIPS)))
    speeds = speeds[TRAINING_TRIPS:]
    driven = np.array([fuel_figures(simulated(speed, kind, 1), model) for speed in speeds])
    for window_s in CALM_WINDOWS_S:
        calmer = (np.convolve(speed, np.ones(window_s) / window_s, "same") for speed in speeds)
        saved = driven - [fuel_figures(simulated(speed, kind, 1), model) for speed in calmer]
        by_estimate, by_causes = np.median(np.abs(saved[:, 1:3] / saved[:, :1] - 1), axis=0)
        figures = (
            f"{len(speeds)} trips save {np.median(saved[:, 0] / driven[:, 0]):.0%}; we miss that by "
            f"{by_estimate:.0%} (by the causes {by_causes:.0%})"
        )
        report(f"FASTSim, {kind}, {window_s} s calmer", figures, "25 %", by_estimate <= 0.25)
        promised = driven[:, 3] > 0
        print(
            f"  where we called some avoidable, the calmer drive saved "
            f"{np.median(saved[promised, 0] / driven[promised, 3]):.1f} times that amount; it fell by "
            f"{np.median(saved[promised, 3] / saved[promised, 0]):.0%} of the saving"
        )


def hints_of(trip):
    hints = trip.rows["hint"]
    return hints[(hints != "") & (hints != np.concatenate([[""], hints[:-1]]))].tolist()


def report_hints(title, trips):
    given = Counter(hint for trip in trips for hint in hints_of(trip))
    spans = [trip.summary["duration_s"] / 300 for trip in trips]
    within = np.mean([len(hints_of(trip)) <= np.ceil(span) for trip, span in zip(trips, spans, strict=True)])
    rate = given.total() / sum(spans)
    report(title, f"{rate:.2f} in five minutes; at most one on {within:.1%} of trips", "1", rate <= 1)
    print(" ", ", ".join(f"{hint} {count}" for hint, count in given.most_common()))


def fairness():
    """Avoidable braking should follow the driver, and not the road."""
    trips = pd.DataFrame(
        (
            car.vehicle_id,
            number // 10,
            each["avoidable_by_cause"]["braking"],
            each["distance_km"] / each["duration_s"],
        )
        for car, _, own in cars()
        for number, each in enumerate(trip.summary for trip in own)
        if each["avoidable_by_cause"] and each["duration_s"] >= 180
    ).set_axis(["car", "ten", "braking", "speed"], axis=1)
    tens = trips.pivot_table("braking", "car", "ten")
    print(
        f"  avoidable braking: none on {(trips.braking == 0).mean():.0%} of trips; rank correlation "
        f"{trips.braking.corr(trips.speed, 'spearman'):.2f} with mean speed, "
        f"{tens[0].corr(tens[1], 'spearman'):.2f} between a car's first and next ten trips"
    )


def what_drivers_are_told():
    trips = [trip for *_, own in cars() for trip in own]
    summaries = [trip.summary for trip in trips]
    gaps = [
        abs(sum(causes.values()) - (each["fuel_l"] or each.get("energy_kwh") or 0))
        for each in summaries
        if (causes := each.get("fuel_by_cause_l") or each.get("energy_by_cause_kwh"))
    ]
    report("Causes add up", f"{len(gaps)} trips, greatest gap {max(gaps):.6f}", "0", max(gaps) < 1e-5)
    judged = [each for each in summaries if each["avoidable_share"] is not None]
    low, median, high = np.percentile([each["avoidable_share"] for each in judged], [10, 50, 90])
    figures = f"median {median:.1%} of {len(judged)} trips; deciles {low:.1%} to {high:.1%}"
    report("Avoidable share", figures, "3 to 15 %", 0.03 <= median <= 0.15)
    for drive in sorted({car.drive for car, *_ in cars()}):
        own = [trip.summary for car, _, trips in cars() if car.drive == drive for trip in trips]
        causes = pd.DataFrame(each["share_by_cause"] for each in own if each["share_by_cause"]).mean()
        avoidable = pd.DataFrame(
            each["avoidable_by_cause"] for each in own if each["avoidable_by_cause"]
        ).mean()
        means = (f"{cause} {causes[cause]:.1%} ({share:.1%})" for cause, share in avoidable.items())
        print(f"  {drive:5}mean share (avoidable):", ", ".join(means))
    fairness()
    report_hints("Hints in the fleet", trips)
    for path in sorted((SHARED / "data/following").glob("*.csv*")):
        report_hints(f"Hints in {path.name}", replay_file(path, Settings()).trips)


def gauge_cases():
    for name, low in (("steady-200", True), ("first-gear", True), ("fifth-gear", False)):
        (trip,) = replay_file(SHARED / f"cases/verdicts/{name}.csv", Settings()).trips
        gauge = np.nanmedian(trip.rows["economy"])
        report(
            f"Gauge, {name}", f"{gauge:.2f}", "< 0.3" if low else "> 0.8", gauge < 0.3 if low else gauge > 0.8
        )
    rows = replay_file(SHARED / "data/can/obd2-32min.log.gz", Settings()).trips[0].rows
    (gauge,) = rows["economy"][rows["time_s"] == 524]
    report("Gauge, OBD-II log at 524 s", f"{gauge:.2f}", "unknown", np.isnan(gauge))


def main():
    if not FLEET.is_dir():
        return print("The real recordings in ../shared/data are not here.")
    fuel_of_later_trips()
    energy_of_later_trips()
    dynamometer()
    for kind in SIMULATED_CARS:
        savings(kind)
    what_drivers_are_told()
    gauge_cases()


if __name__ == "__main__":
    main()
