"""The version of a saved state: the last byte of its magic."""

from drivestyle.saving import STATE_MAGIC

from ..errors import UserError


def refuse_newer_state(slot: bytes, name: str) -> None:
    """Such a slot would otherwise pass for a damaged one, and be overwritten."""
    version, ours = slot[3:4], STATE_MAGIC[3:]
    if slot.startswith(STATE_MAGIC[:3]) and version.isdigit() and version > ours:
        raise UserError(
            f"{name} has saved-state format {version.decode()}, and this drivestyle reads up to "
            f"{ours.decode()}. Upgrade it."
        )
