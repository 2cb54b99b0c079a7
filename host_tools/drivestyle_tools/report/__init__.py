"""The trip report: one HTML file that opens offline."""
