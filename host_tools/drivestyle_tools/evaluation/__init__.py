"""Both papers' evaluations, beside baselines."""

PRESETS = {"default": False, "paper": True}  # what `paper` is in training
