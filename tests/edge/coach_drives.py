"""Made-up drives for the coach, and the coach alone in plain Python."""

from itertools import groupby

import numpy as np

from drivestyle.coaching import layout, step
from drivestyle.coaching.names import HINTS
from drivestyle.sensing import layout as sensing
from drivestyle.sensing import sampled
from drivestyle.sensing.sampled import UNKNOWN
from drivestyle_tools.model.fuel import coach_buffer

FIELDS = {  # each keyword's place in `state`, and the core's units in one of its own
    "kph": ([sampled.SCENE_SPEED, sensing.SPEED + sensing.CURRENT], 100),
    "lph": ([sampled.SAMPLE_FUEL, sensing.FUEL + sensing.CURRENT], 1000),
    "rpm": ([sensing.SAMPLE_ENGINE_SPEED, sensing.ENGINE_SPEED + sensing.CURRENT], 1),
    "pedal": ([sampled.SAMPLE_PEDAL], 100),
    "brake": ([sensing.BRAKE + sensing.CURRENT], 1),
    "cruise": ([sampled.SAMPLE_CRUISE], 1),
    "turn": ([sampled.SCENE_TURN], 1),
    "lead_m": ([sampled.SCENE_LEAD], 1000),
    "period_s": ([sensing.SPEED + sensing.PERIOD_MS], 1000),
    "age_s": ([sensing.SPEED + sensing.AGE_MS], 1000),
    "rpm_period_s": ([sensing.ENGINE_SPEED + sensing.PERIOD_MS], 1000),
}


class Coach:
    def __init__(self, vehicle_class="car", model=None, core=None, manual=False):
        self.coach = coach_buffer(vehicle_class, model, manual=manual).tolist()
        self.core = core or vars(step)
        self.restart()

    def __getitem__(self, field):
        return self.coach[field]

    def restart(self):
        self.core["restart_coach"](self.coach)
        self.gauges, self.hints = [], []
        return self

    def drive(self, kph, seconds=None, at_work=0, **signals):
        """Each signal is one value, or one for each second. NaN, and a signal left out, is unknown."""
        signals = {"period_s": 0.1, "age_s": 0, "rpm_period_s": 0.1, "kph": kph} | signals
        columns = {name: np.broadcast_to(each, seconds or len(kph)) for name, each in signals.items()}
        state = [UNKNOWN] * sensing.STATE_SIZE
        for values in zip(*(column.tolist() for column in columns.values()), strict=True):
            for name, value in zip(columns, values, strict=True):
                for field in FIELDS[name][0]:
                    state[field] = UNKNOWN if value != value else round(value * FIELDS[name][1])
            self.core["coach_step"](state, self.coach, at_work)
            self.gauges.append(np.nan if self[layout.ECONOMY] == UNKNOWN else self[layout.ECONOMY] / 10_000)
            self.hints.append(HINTS[self[layout.HINT]])
        return self

    def given(self):
        """Each hint, with the second at which it came and how many it stayed."""
        runs = [
            (hint, list(seconds)) for hint, seconds in groupby(range(len(self.hints)), self.hints.__getitem__)
        ]
        return [(hint, seconds[0], len(seconds)) for hint, seconds in runs if hint]

    def share(self, cause):
        return self[layout.TRIP_CAUSES + cause] / 10_000

    def avoidable(self, cause):
        return self[layout.TRIP_AVOIDABLE_CAUSES + cause] / 10_000


def ramp(from_kph, to_kph, mps2):
    return np.linspace(from_kph, to_kph, max(round(abs(to_kph - from_kph) / 3.6 / mps2), 1) + 1)[1:]


def stop_and_go(top_kph=55, gain=1.2, loss=1.2, cruise_s=40, times=4):
    once = [np.zeros(10), ramp(0, top_kph, gain), np.full(cruise_s, top_kph), ramp(top_kph, 0, loss)]
    return np.concatenate(once * times)


def varied_speeds(seconds, seed):
    """Town and motorway, with stops."""
    chance, parts, now = np.random.default_rng(seed), [], 0
    while sum(map(len, parts)) < seconds:
        target = chance.choice([0, 0, 30, 50, 70, 100, 125]) * chance.uniform(0.9, 1.1)
        parts += [ramp(now, target, chance.uniform(0.4, 1.4)), np.full(chance.integers(5, 60), target)]
        now = target
    return np.concatenate(parts)[:seconds]


def used_by(kph, base=0.9, price=0.7, regained=0.0, rolling=0.12, drag=0.00033):
    """L/h or kW of a vehicle that is not the class's."""
    v = np.asarray(kph) / 3.6
    middle, gain = np.convolve([v[0], *v], [0.5, 0.5], "valid"), np.diff(v, prepend=v[0])
    power = middle * (1.05 * gain + rolling + drag * middle**2)
    return base + price * np.where(power > 0, power, regained * power)
