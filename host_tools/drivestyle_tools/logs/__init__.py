"""Recorded CAN logs: one reader for each format, one kind of batch for all."""
