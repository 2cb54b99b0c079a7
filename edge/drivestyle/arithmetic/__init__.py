"""The two arithmetics, fixed point and floating point, and what differs between interpreters."""
