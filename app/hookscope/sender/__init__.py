"""Sending requests exactly as they are, and making deliveries as a vendor would."""
