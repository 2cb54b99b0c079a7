"""How a CAN frame is described to the core."""

EXTENDED = 1 << 29  # set in the identifier of a 29-bit frame
LARGEST_11_BIT_ID = 0x7FF
CLASSIC_PAYLOAD = 8
MAX_PAYLOAD = 64

# In place of a payload length.
REMOTE_FRAME = -1
ERROR_FRAME = -2
