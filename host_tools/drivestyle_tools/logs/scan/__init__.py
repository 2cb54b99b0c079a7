"""Native kernels that turn a log's bytes into frames. See `drivestyle_tools.native` for their rules."""
