"""What each of a summary's problem counters counts."""

MEANINGS = {
    "short_frames": "frames with fewer bytes than their DBC states, left out",
    "remote_frames": "requests for a frame, which hold no data",
    "error_frames": "faults that a controller reported on the bus",
    "lost_frames": "the most frames that the unit can have lost while it was overloaded",
    "not_available": "readings that their sender marked as not available",
    "out_of_range": "readings outside what is possible, left out",
    "speed_spikes": "jumps in speed that no vehicle can make, left out",
    "stale_signals": "times a signal stopped coming, and was unknown until it came back",
    "stuck_signals": "times a signal stood still while the vehicle did not",
    "clock_steps": "times the log's clock ran backwards",
    "cut_off": "the log ends abruptly, as by key-off; everything before the cut was read",
    "cut_lines": "lines of the log that end early, left out",
    "unreadable_lines": "lines that are not of the log's format, left out",
    "unreadable_bytes": "bytes of the log after a record of no known kind, left out",
    "damaged_records": "incomplete or damaged records, left out",
    "text_rows": "rows of units, comments or repeated headers, left out",
    "rows_without_time": "rows whose time is missing, left out",
    "short_rows": "rows with too few cells, read as if the last ones were empty",
    "cut_rows": "rows within which the file ends, as by key-off, left out",
}
