"""What training makes and the core runs on."""
