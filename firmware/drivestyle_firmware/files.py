"""What `drivestyle flash` puts on a board, beside the code and the estimator's file."""

SETTINGS_FILE = "drivestyle.json"
