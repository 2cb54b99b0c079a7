"""Vehicle profiles, and their compilation into the core's table."""
