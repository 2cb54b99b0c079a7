"""How long a source may be quiet before the display says that it has stopped."""

import math
import time

SHORTEST_PATIENCE_S = 1.6  # long enough for data once a second, short enough to say "no data" within two
USUAL_PAUSE_S = (0.8, 20.0)  # a source that pauses for a time between these, again and again, is just slow
PAUSES_KEPT_S = 120.0
PAUSE_MARGIN = 1.5


class Freshness:
    def __init__(self) -> None:
        self._heard_s = -math.inf
        self._patience_s = 0.0
        self._pauses: list[tuple[float, float]] = []  # when each ended, and its length

    def heard(self, trusted_s: float) -> None:
        """Note input now. `trusted_s` is how long the estimator itself will trust it."""
        now_s = time.monotonic()
        pause_s, self._heard_s = now_s - self._heard_s, now_s
        self._pauses = [pause for pause in self._pauses if now_s - pause[0] < PAUSES_KEPT_S]
        if USUAL_PAUSE_S[0] < pause_s < USUAL_PAUSE_S[1]:
            self._pauses.append((now_s, pause_s))
        usual_s = max(length_s for _, length_s in self._pauses) if len(self._pauses) > 1 else 0
        self._patience_s = max(SHORTEST_PATIENCE_S, trusted_s, PAUSE_MARGIN * usual_s)

    def remaining_s(self) -> float:
        return max(self._heard_s + self._patience_s - time.monotonic(), 0)
