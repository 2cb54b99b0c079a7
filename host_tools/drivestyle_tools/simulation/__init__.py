"""Labelled drives, generated in SUMO traffic."""
