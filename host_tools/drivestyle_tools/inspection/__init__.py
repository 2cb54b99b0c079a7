"""What a log offers, and a first profile for it."""
