"""The driver's display: one local web page, and the status that it shows."""
