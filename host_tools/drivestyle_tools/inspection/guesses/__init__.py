"""Rules that find our inputs among a vehicle's signals, by name, unit and movement. None knows a vehicle."""
