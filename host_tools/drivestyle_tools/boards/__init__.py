"""Building, flashing and checking the firmware, and reading its status frames."""
