"""Builds of the portable source: one module with constants folded, then machine code for a board or host."""
