"""Made-up scenes for the behaviour estimator."""

from functools import cache
from pathlib import Path

import numpy as np

from drivestyle.sensing.sampled import SCENE_END, SCENE_LEAD, SCENE_SPEED, SCENE_SPEED_PERIOD, UNKNOWN
from drivestyle_tools.model.file import load_model


@cache
def inferring_model():
    """A table without an order, whose shares are inferred: aggressive, careful and moderate."""
    return load_model(Path(__file__).parents[1] / "stored/format-1/car.model").behaviour


def scenes_at(speed_kph, seconds=None, headway_s=None):
    """Speed alone, or with a vehicle ahead. `speed_kph` is one value a tick, or one for `seconds`."""
    speed_kph = np.full(round(seconds * 10), speed_kph) if seconds else np.asarray(speed_kph)
    scenes = np.full((len(speed_kph), SCENE_END), UNKNOWN, np.int32)
    scenes[:, SCENE_SPEED] = np.rint(100 * speed_kph)
    scenes[:, SCENE_SPEED_PERIOD] = 100
    if headway_s:
        scenes[:, SCENE_LEAD] = np.rint(speed_kph / 3.6 * headway_s * 1000)
    return scenes


def surging(seconds, mean_kph=100, peak_mps2=1.5, headway_s=None):
    """Speeding up and slowing down every 20 s."""
    turn = 2 * np.pi / 20
    speed_kph = mean_kph + 3.6 * peak_mps2 / turn * np.sin(turn * np.arange(seconds * 10) / 10)
    return scenes_at(speed_kph, headway_s=headway_s)


def changed(scenes, field, value):
    scenes = scenes.copy()
    scenes[:, field] = value
    return scenes


def only(scenes, *fields):
    """As a vehicle would see them that has speed and those fields."""
    return changed(scenes, list({*range(SCENE_END)} - {SCENE_SPEED, SCENE_SPEED_PERIOD, *fields}), UNKNOWN)
