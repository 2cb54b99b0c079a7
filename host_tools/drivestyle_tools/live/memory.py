"""What a computer has learnt, kept from run to run by the board's own keeper."""

import logging
from pathlib import Path

from drivestyle_firmware.keeper import Keeper
from drivestyle_firmware.status import DOES_NOT_SAVE, SAVE_FAILED, SAVED, STORAGE

from ..boards.state_format import refuse_newer_state
from ..errors import UserError
from ..replay.buffers import state_identity
from ..replay.session import Piece, Session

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
        identity = state_identity(session.vehicle, session.model, fixed=session.fixed)
        slots = [folder / f"{identity:08x}-{slot}.state" for slot in "ab"]
        for slot in filter(Path.is_file, slots):
            refuse_newer_state(slot.read_bytes(), str(slot))
        settings = {
            "learnt_size": session.model.style.learnt_size(session.vehicle.profile.gears),
            "identity": identity,
            "slots": list(map(str, slots)),
        }
        self._folder, self._health = folder, {STORAGE: DOES_NOT_SAVE}
        buffers = session.buffers
        self._keeper = Keeper(settings, buffers.state, buffers.mixture, buffers.scoring, self._health)
        found = "Going on from what was learnt before" if self.storage == SAVED else "Starting from the model"
        log.info("%s. The learnt state is kept in %s.", found, folder)

    @property
    def storage(self) -> int:
        """As the status frames tell it."""
        return self._health[STORAGE]

    def take(self, piece: Piece) -> None:
        was_failing = self.storage == SAVE_FAILED
        for _ in piece.stretch.rows:
            self._keeper.after_row()
        if piece.stretch.ends_trip:
            self._keeper.after_trip()
        if self.storage == SAVE_FAILED and not was_failing:
            log.warning("The learnt state cannot be written to %s. Carrying on.", self._folder)
