"""From frames to signals, and from signals to the scene, the sample and the totals of a trip."""
