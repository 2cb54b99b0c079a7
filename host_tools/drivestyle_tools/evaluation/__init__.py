"""Both papers' evaluations, beside baselines."""
