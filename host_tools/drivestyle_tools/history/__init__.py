"""The history: finished trips of many drivers and vehicles, in one SQLite file."""
