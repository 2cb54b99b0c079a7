"""What the signals of any vehicle do to one another. Every series has one value a second, NaN if unknown."""

from collections.abc import Iterator, Mapping

import numpy as np

from .traces import Series, correlation

CHECKED = ("speed_kph", "engine_rpm", "gear", "pedal_pct", "cruise_active", "fuel_lph", "power_kw")
MOVING_KPH = 5
DRIVING_KPH = 20  # above this, a gear is engaged nearly all the time
FEWEST_SECONDS = 10  # of evidence, before a check can fail
SPEED_CHANGE = 0.02  # in a second: enough to show in the engine speed
LEAST_IN_STEP = 0.1
LEAST_PEDAL_CORRELATION = 0.1
FULL_PEDAL_PCT = 80  # above this, the hill decides
USUAL_L_PER_100_KM = (0.5, 150)  # from a hybrid on its battery to a laden lorry in town
USUAL_KWH_PER_100_KM = (3, 300)


def acceleration_of(speed_kph: Series) -> Series:
    return np.asarray(np.gradient(speed_kph) / 3.6)


def share_in_step(speed_kph: Series, engine_rpm: Series) -> float | None:
    """How often engine speed changes by the same fraction as speed, as in one gear. None if speed held.

    Changes by the opposite fraction show what chance alone would give, and are taken off.
    """
    running = (speed_kph > 2 * MOVING_KPH) & (engine_rpm > 0)
    speed, engine = (np.diff(np.log(np.where(running, each, np.nan))) for each in (speed_kph, engine_rpm))
    changing = np.abs(speed) > SPEED_CHANGE
    if np.count_nonzero(changing) < FEWEST_SECONDS:
        return None
    ratios = engine[changing] / speed[changing]
    return float(np.mean(np.abs(ratios - 1) < 0.7) - np.mean(np.abs(ratios + 1) < 0.7))


def share_in_neutral(speed_kph: Series, gears: Series) -> float:
    """The share of the time at speed in which the gear is 0."""
    at_speed = gears[speed_kph > DRIVING_KPH]
    return float(np.mean(at_speed == 0)) if len(at_speed) >= FEWEST_SECONDS else 0.0


def lead_over(cause: Series, effect: Series) -> float:
    """Positive where `cause` tells more of the next second's `effect` than of the last second's."""
    return correlation(cause[:-1], effect[1:]) - correlation(cause[1:], effect[:-1])


def per_100_km(speed_kph: Series, per_hour: Series) -> float | None:
    """What is used over 100 km while moving. None if the log covers under half a kilometre."""
    moving = (speed_kph > MOVING_KPH) & np.isfinite(per_hour)
    distance_km = speed_kph[moving].sum() / 3600
    return float(100 * per_hour[moving].sum() / 3600 / distance_km) if distance_km > 0.5 else None


def failed_checks(rows: Mapping[str, Series]) -> Iterator[str]:
    """What no vehicle would do, in these replayed columns."""
    speed_kph = rows["speed_kph"]
    if len(speed_kph) < FEWEST_SECONDS:
        return
    in_step = share_in_step(speed_kph, rows["engine_rpm"])
    # A stepless gearbox holds no ratio, but its engine still runs faster when the vehicle does.
    if in_step is not None and in_step < LEAST_IN_STEP and correlation(speed_kph, rows["engine_rpm"]) < 0.2:
        yield "the engine speed does not rise and fall with the speed, so it may be another signal"
    running_kph = np.where(rows["engine_rpm"] == 0, np.nan, speed_kph)  # a hybrid also drives without it
    if (share := share_in_neutral(running_kph, rows["gear"])) > 0.5:
        yield f"the gear is 0 for {share:.0%} of the time at speed, so it or the engine speed is wrong"
    acceleration = acceleration_of(speed_kph)
    pedal = np.where(rows["cruise_active"] == 1, np.nan, rows["pedal_pct"])
    gains = np.count_nonzero((acceleration > 0.5) & (pedal < FULL_PEDAL_PCT))
    if gains >= FEWEST_SECONDS and correlation(pedal, acceleration) < LEAST_PEDAL_CORRELATION:
        yield "the vehicle gains speed whether or not the pedal is pressed, so that may be another signal"
    for name, column, unit, (least, most) in (
        ("fuel", "fuel_lph", "L", USUAL_L_PER_100_KM),
        ("power", "power_kw", "kWh", USUAL_KWH_PER_100_KM),
    ):
        used = per_100_km(speed_kph, rows[column]) if column in rows else None
        if used is not None and not least < used < most:
            yield f"the {name} comes to {used:,.1f} {unit}/100 km, so its unit or sign may be wrong"
