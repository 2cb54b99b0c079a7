"""Decoded signal tables, as people save them."""
