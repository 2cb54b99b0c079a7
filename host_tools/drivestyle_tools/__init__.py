"""Host tools: logs, profiles, training, reports, the display and flashing."""
