"""The portable core: frames in, style and behaviour out. It reads no clock, and allocates only to load."""

from .estimator import Estimator

__all__ = ["Estimator"]
