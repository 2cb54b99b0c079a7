"""Initialise the fuel model, by the same recursion that goes on in the vehicle."""

from collections.abc import Iterable

import numpy as np

from drivestyle.coaching.step import USABLE_MS
from drivestyle.sensing.sampled import SAMPLE_FUEL, SAMPLE_SPEED, SCENE_END, UNKNOWN

from ..linker.native import kernel
from ..model.fuel import FuelModel, coach_buffer
from ..replay.recording import Recording


def train_fuel(trips: Iterable[Recording], vehicle_class: str) -> FuelModel:
    coach = coach_buffer(vehicle_class)
    learn_trip = kernel(f"{__package__}.fuel_kernel", "learn_trip", fixed=True)
    for trip in trips:
        speeds, periods_ms, rpms = trip.motion.T
        usable = (trip.samples[:, SAMPLE_SPEED - SCENE_END] != UNKNOWN) & (periods_ms <= USABLE_MS)
        columns = np.where(usable, speeds, UNKNOWN), rpms, trip.samples[:, SAMPLE_FUEL - SCENE_END]
        learn_trip(coach, len(speeds), *(np.ascontiguousarray(each, np.int32) for each in columns))
    return FuelModel.of(coach)
