"""What boots in the vehicle."""
