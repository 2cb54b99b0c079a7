"""What a history says of a fleet: its drivers, its weeks, and the trips worth a look."""
