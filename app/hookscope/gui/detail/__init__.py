"""One delivery, in detail."""
