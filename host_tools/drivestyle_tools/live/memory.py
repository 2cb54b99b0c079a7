"""What a computer has learnt, kept from run to run in the same two slots as on a board."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from drivestyle.saving import learnt_parts
from drivestyle.sensing.sampled import SAMPLE_SPEED
from drivestyle.sensing.totals import STANDING
from drivestyle_firmware.status import NOTHING_SAVED, SAVE_FAILED, SAVED
from drivestyle_firmware.store import SaveClock, Store

from ..errors import UserError
from ..replay.buffers import state_identity, styles_checksum
from ..replay.session import Piece, Session
from ..saved import format_1
from ..saved.versions import refuse_newer_state

log = logging.getLogger(__name__)


class Memory:
    def __init__(self, session: Session, folder: Path) -> None:
        """Loads into a session that has had no input yet. Each vehicle and model has its own two files."""
        assert session.model
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"{folder} cannot hold the learnt state: {error.strerror}. Use --state or --no-state."
            ) from error
        self._folder, self._parts = folder, learnt_parts(session.buffers)
        self._clock, self._moved = SaveClock(), False
        # A state of format 1 holds trips too. Its files stay, so a marker tells that a history has had them.
        self.earlier_trips: list[dict[str, Any]] = []
        self._markers: list[Path] = []
        identity = state_identity(session.vehicle, session.model, fixed=session.fixed)
        self._read(identity)
        self._store = Store([str(slot) for slot in self._slots(identity)], identity)
        found = self._load_format_1(session) | self._store.load(self._parts)
        self.storage = SAVED if found else NOTHING_SAVED  # as the status frames tell it
        start = "Going on from what was learnt before" if found else "Starting from the model"
        log.info("%s. The learnt state is kept in %s.", start, folder)

    def take(self, piece: Piece) -> None:
        due = piece.stretch.ends_trip
        for speed in piece.stretch.rows[:, SAMPLE_SPEED].tolist():
            self._moved |= speed >= STANDING
            due |= self._clock.due(speed >= STANDING)
        if due and self._moved:
            self._save()

    def note_trips_added(self) -> None:
        """`earlier_trips` are in a history, and later runs are not to offer them again."""
        with suppress(OSError):  # a folder that cannot be written is reported by the next save
            for marker in self._markers:
                marker.touch()

    def _save(self) -> None:
        try:
            self._store.save(self._parts)
            self.storage, self._moved = SAVED, False
        except OSError:
            if self.storage != SAVE_FAILED:
                log.warning("The learnt state cannot be written to %s. Carrying on.", self._folder)
            self.storage = SAVE_FAILED

    def _slots(self, identity: int) -> list[Path]:
        return [self._folder / f"{identity:08x}-{slot}.state" for slot in "ab"]

    def _read(self, identity: int) -> list[bytes]:
        contents = {slot: slot.read_bytes() for slot in self._slots(identity) if slot.is_file()}
        for slot, content in contents.items():
            refuse_newer_state(content, str(slot))
        return list(contents.values())

    def _load_format_1(self, session: Session) -> bool:
        """Take over what this vehicle saved with this model, or with the bundled model of that time."""
        model = session.model
        assert model
        bundled, bundled_styles = format_1.BUNDLED_MODELS[model.vehicle_class]
        candidates = {
            bundled: (format_1.BUNDLED_LABELS, bundled_styles == styles_checksum(model)),
            model.file_checksum: (model.behaviour.labels, True),
        }
        found = False
        for checksum, (labels, same_styles) in candidates.items():
            identity = format_1.identity_of(session.vehicle, checksum, fixed=session.fixed)
            if state := format_1.State.newest(
                self._read(identity), identity, session.buffers.mixture.dtype.str
            ):
                if not (marker := self._folder / f"{identity:08x}.trips-added").exists():
                    self.earlier_trips += state.trips(labels, session.vehicle.electric)
                    self._markers.append(marker)
                state.teach(session.buffers, styles=same_styles)
                found = True
        return found
