"""Vendor profiles, and the pure functions that sign, verify and read deliveries by them."""
