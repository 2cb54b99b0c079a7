"""Coaching, once a second: why the fuel went, what would save it, the gauge and the hints.

`motion` turns speed into power at the wheels, and `fuel_model` learns what that power costs in this vehicle.
`waste` compares the second with a good driver's, `causes` sums that over the trip, and `hints` speaks up.
docs/coaching.md has the equations and the reasons for each number.
"""
