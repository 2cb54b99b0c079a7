"""Making a model from recorded trips."""
