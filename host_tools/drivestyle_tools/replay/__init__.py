"""Drive the core on a host: from frames or readings to rows and summaries."""
