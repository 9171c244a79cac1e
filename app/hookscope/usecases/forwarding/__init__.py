"""Passing deliveries on to the user's own handler as they arrive."""
