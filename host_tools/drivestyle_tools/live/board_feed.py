"""Keeps the display's status up to date from a board's status frames."""

import logging
import time
from collections.abc import Sequence
from typing import Any

from drivestyle.behaviour.layout import MAX_LABELS
from drivestyle.behaviour.names import EVENT_KINDS, SCORE_CAUSES
from drivestyle.coaching.names import CAUSE_NAMES, HINTS

from ..boards.status import StatusReader
from ..boards.status_plan import model_id
from ..coaching.advice import piece_of_advice
from ..display.status import Status
from ..logs.batches import Frames
from ..model.file import Model

log = logging.getLogger(__name__)
AS_IN_ROWS = (
    *("speed_kph", "cruise_active", "style", "style_probability", "economy_rank", "economy"),
    *("next_fuel_lph", "next_speed_kph", "next_pedal_pct", "next_gear"),
)
# A trip comes in several frames, seconds apart, and is not shown in part.
WHOLE_TRIP = {"trip_distance_km", "trip_fuel_l", "trip_share_0", "model_id"}
# After a longer silence, what was heard before is stale, and may be another board's.
FORGET_AFTER_S = 3.0


class BoardFeed:
    """The frames hold only numbers. Their names come from whichever of `models` the board says it runs."""

    def __init__(self, first_id: int, models: Sequence[Model]) -> None:
        self.status = Status(())
        self._first_id = first_id
        self._reader = StatusReader(first_id)
        self._models = {model_id(model): model for model in models}
        self._model_id: float | None = None
        self._labels: Sequence[str] = ()
        self._styles: Sequence[str] = ()
        self._started_s = self._heard_s = time.monotonic()

    def take(self, frames: Frames) -> None:
        now_s, data, news = time.monotonic(), frames.data.tobytes(), False
        if now_s - self._heard_s > FORGET_AFTER_S:
            self._reader.status.clear()
        columns = (frames.can_id.tolist(), frames.length.tolist(), frames.start.tolist())
        for can_id, length, start in zip(*columns, strict=True):
            if self._reader.feed(can_id, data[start : start + max(length, 0)]):
                self._heard_s, news = now_s, True
                if can_id == self._first_id:  # the verdict's own frame
                    self.status.heard()
        if news and "speed_kph" in self._reader.status:
            self._identify()
            self.status.show(self._row(now_s), self._trip())

    def _identify(self) -> None:
        if self._reader.status.get("model_id") == self._model_id:
            return
        self._model_id = self._reader.status.get("model_id")
        self._labels = self._styles = ()
        if model := self._models.get(int(self._model_id or -1)):
            self._labels, self._styles = model.behaviour.labels, model.style.names
        elif self._model_id is not None:
            log.warning("The board runs a model whose names are not known here. Give its file with --model.")
            self._labels = [f"label {number}" for number in range(1, MAX_LABELS + 1)]
        ranking = model.behaviour.ranking if model else None
        self.status.name_labels(self._labels, ranking.order if ranking else ())

    def _name(self, signal: str, names: Sequence[str | None]) -> str | None:
        index = self._reader.status.get(signal)
        return names[int(index)] if index is not None and index < len(names) else None

    def _shares(self, signal: str) -> dict[str, float | None]:
        return {label: self._reader.status.get(f"{signal}_{at}") for at, label in enumerate(self._labels)}

    def _row(self, now_s: float) -> dict[str, Any]:
        signals = self._reader.status
        row: dict[str, Any] = {
            "time_s": round(now_s - self._started_s, 1),
            **{name: signals.get(name) for name in AS_IN_ROWS},
            "style_name": self._name("style", self._styles),
            "behaviour": self._name("behaviour", self._labels),
            **{f"share_{label}": share for label, share in self._shares("share").items()},
            "behaviour_score": signals.get("behaviour_score"),
            "hint": self._name("hint", HINTS),
        }
        if signals.get("electric"):
            row["next_power_kw"] = row["next_fuel_lph"]
        if signals.get("electric") != 0:
            row["next_fuel_lph"] = None
        return row

    def _trip(self) -> dict[str, Any]:
        signals, verdict = self._reader.status, self._name("trip_behaviour", self._labels)
        if not signals.keys() >= WHOLE_TRIP:
            return {"distance_km": None}
        used, electric = signals.get("trip_fuel_l"), bool(signals.get("electric"))
        cause, share = self._name("trip_advice", CAUSE_NAMES), signals.get("trip_advice_share")
        return {
            **{name: signals.get(f"trip_{name}") for name in ("duration_s", "distance_km", "idle_s")},
            **({"fuel_l": None, "energy_kwh": used} if electric else {"fuel_l": used}),
            "avoidable_share": signals.get("trip_avoidable_share"),
            "avoidable_is_estimate": used is None,
            "advice": [piece_of_advice(cause, share, used, electric)] if cause and share else [],
            "behaviour": verdict,
            "behaviour_share": self._shares("trip_share") if verdict else None,
            "behaviour_score": signals.get("trip_behaviour_score"),
            "behaviour_uncertain": signals.get("trip_score_uncertain") == 1,
            "score_by_cause": {
                cause: points
                for cause in SCORE_CAUSES
                if (points := signals.get(f"lost_to_{cause}")) is not None
            }
            or None,
            "harsh_events": {kind: signals.get(f"harsh_{kind}") for kind in EVENT_KINDS},
        }
