"""Native kernels that turn a log's bytes into frames. See `linker.native` for their rules."""
