"""ASAM MDF 4 files of CAN traffic.

asammdf is not used: it takes longer to import than a log takes to read, rewrites an unfinalised file before
reading it, and holds memory in proportion to the log.
"""
