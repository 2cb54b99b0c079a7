"""The pedal, gear, engine speed and fuel or battery power that a given motion takes."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .vehicles import Engine, Series, Vehicle

TICK_S = 0.1
DRIVELINE_EFFICIENCY = 0.9
ROTATING_MASS = 1.05
STANDING_MPS = 0.1
SHIFT_CHECK_TICKS = 5
SHIFT_PAUSE_TICKS = 15
MOTOR_EFFICIENCY = 0.88
ACCESSORIES_KW = 0.6
REGENERATION_MPS2 = 1.6


def _full_power_w(vehicle: Vehicle, engine: Engine, rpm: float) -> float:
    return vehicle.power_w * min(1.15 * rpm / engine.rated_rpm, 1.0)


def _choose_gears(
    vehicle: Vehicle, engine: Engine, speed_mps: Series, power_w: Series, revving: Series
) -> Series:
    """The highest gear that pulls well enough. More load, or a keener driver, holds a gear longer."""
    ratios = engine.rpm_per_mps
    gears = np.zeros(len(speed_mps))
    gear, shifted = 0, -SHIFT_PAUSE_TICKS
    for tick in range(0, len(gears), SHIFT_CHECK_TICKS):
        speed, power = float(speed_mps[tick]), float(power_w[tick])
        if speed < STANDING_MPS and power <= 0:
            gear = 0
        elif gear == 0:
            gear = 1
        elif tick - shifted >= SHIFT_PAUSE_TICKS:
            rpm = max(speed * ratios[gear - 1], engine.idle_rpm)
            load = min(max(power, 0) / _full_power_w(vehicle, engine, rpm), 1)
            floor_rpm = (
                engine.lowest_rpm + (engine.rated_rpm - engine.lowest_rpm) * revving[tick] * load * 0.5
            )
            fitting = [
                n
                for n, ratio in enumerate(ratios, 1)
                if speed * ratio >= (floor_rpm * 1.08 if n > gear else engine.lowest_rpm * 0.9)
                and power <= (0.7 if n > gear else 0.92) * _full_power_w(vehicle, engine, speed * ratio)
            ]
            strongest = next(
                (n for n, r in enumerate(ratios, 1) if speed * r <= engine.rated_rpm), len(ratios)
            )
            best = max([*fitting, strongest])
            if best < gear or (best > gear and power > 0):
                gear, shifted = best, tick
        gears[tick : tick + SHIFT_CHECK_TICKS] = gear
    return gears


def _combustion(
    vehicle: Vehicle, engine: Engine, speed_mps: Series, wheel_w: Series, revving: Series
) -> dict[str, Series]:
    power_w = np.where(wheel_w > 0, wheel_w / DRIVELINE_EFFICIENCY, wheel_w)
    gear = _choose_gears(vehicle, engine, speed_mps, power_w, revving)
    coupled_rpm = speed_mps * np.array([0, *engine.rpm_per_mps])[gear.astype(int)]
    slipping_rpm = engine.idle_rpm * (1 + np.clip(power_w / (0.1 * vehicle.power_w), 0, 0.7))
    rpm = gaussian_filter1d(np.maximum(coupled_rpm, slipping_rpm), 1.5)
    revs = rpm / engine.idle_rpm
    friction_w = 1000 * engine.idle_lph / engine.litres_per_kwh * revs * (0.92 + 0.08 * revs)
    # With the pedal up, the wheels turn the engine and it gets no fuel, unless it would stall.
    least_w = np.where(coupled_rpm > 1.3 * engine.idle_rpm, 0, friction_w)
    burnt_w = np.maximum(power_w + friction_w, least_w)
    full_w = vehicle.power_w * np.minimum(1.15 * rpm / engine.rated_rpm, 1)
    load = np.clip((burnt_w - least_w) / (full_w + friction_w - least_w), 0, 1)
    return {
        "fuel_lph": burnt_w / 1000 * engine.litres_per_kwh,
        "engine_rpm": rpm,
        "gear": gear,
        "pedal_pct": 100 * (0.55 * load + 0.45 * load**4) * np.minimum(0.7 + rpm / engine.rated_rpm, 1),
        "brake_pressed": (power_w < -friction_w - 0.15 * vehicle.mass_kg * speed_mps).astype(float),
    }


def _electric(vehicle: Vehicle, speed_mps: Series, wheel_w: Series) -> dict[str, Series]:
    most_regenerated_w = REGENERATION_MPS2 * vehicle.mass_kg * speed_mps * np.clip(speed_mps / 3, 0, 1)
    motor_w = np.maximum(wheel_w, -most_regenerated_w)
    battery_w = np.where(motor_w > 0, motor_w / MOTOR_EFFICIENCY, motor_w * MOTOR_EFFICIENCY)
    full_w = vehicle.power_w * np.clip(speed_mps / 16, 0.02, 1)
    lifted_w = -0.4 * most_regenerated_w
    return {
        "battery_kw": battery_w / 1000 + ACCESSORIES_KW,
        "pedal_pct": 100 * np.clip((motor_w - lifted_w) / (full_w - lifted_w), 0, 1),
        "brake_pressed": (wheel_w < lifted_w).astype(float),
    }


def powertrain(vehicle: Vehicle, speed_mps: Series, grade: Series, revving: Series) -> dict[str, Series]:
    """Signals under the names of a signal table, from series that hold a value every `TICK_S`."""
    inertia_n = ROTATING_MASS * vehicle.mass_kg * np.gradient(speed_mps, TICK_S)
    standing = speed_mps < STANDING_MPS
    wheel_w = np.where(standing, 0, (inertia_n + vehicle.resistance_n(speed_mps, grade)) * speed_mps)
    if vehicle.engine:
        signals = _combustion(vehicle, vehicle.engine, speed_mps, wheel_w, revving)
    else:
        signals = _electric(vehicle, speed_mps, wheel_w)
    signals["brake_pressed"][standing] = 1
    signals["pedal_pct"] = gaussian_filter1d(signals["pedal_pct"], 1.5) * (1 - signals["brake_pressed"])
    return signals
