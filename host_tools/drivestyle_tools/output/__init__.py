"""What commands write: files, and text for a terminal or a spreadsheet."""
