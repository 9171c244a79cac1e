"""Sending logged deliveries again, and what the handler answered."""
