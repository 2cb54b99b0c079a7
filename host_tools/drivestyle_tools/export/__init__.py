"""The core as a library: its module, and the file that describes a vehicle and a model to it."""
