"""The portable core: frames in, style and behaviour out. No I/O, no clock, no allocation."""
