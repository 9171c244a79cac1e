"""The HTTP client that sends a request byte for byte, and the checks on URLs."""
