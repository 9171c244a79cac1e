"""Finding, reading, comparing, marking and verifying again the deliveries in the log."""
