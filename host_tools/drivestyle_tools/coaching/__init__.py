"""The coach's answers in names, units and sentences."""
