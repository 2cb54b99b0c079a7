"""A logger that goes on writing after it has lost the vehicle makes no trip."""

from .session import Summary


def is_only_a_stuck_speed(summary: Summary) -> bool:
    """Whether speed was stuck, and the vehicle neither moved nor used anything."""
    happened = any(summary.get(key) for key in ("distance_km", "fuel_l", "energy_kwh", "idle_s"))
    return bool(summary["problems"]["stuck_signals"]) and not happened


def fold_into(trip: Summary, phantom: Summary, file_notes: list[str]) -> None:
    """Let the trip before it tell of it, and take over its problems and the notes on the file."""
    for name, count in phantom["problems"].items():
        trip["problems"][name] = trip["problems"].get(name, 0) + count
    trip["notes"].append(
        f"After this trip come {phantom['duration_s']:,.0f} s in which speed was stuck and nothing was "
        f"driven. They are no trip, though their rows have the number {phantom['trip']}."
    )
    trip["notes"] += file_notes
