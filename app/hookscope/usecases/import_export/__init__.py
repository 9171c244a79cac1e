"""Importing requests into the log, and exporting deliveries from it."""
