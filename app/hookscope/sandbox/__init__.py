"""Local mocks for the vendors. They are written from the vendors' pages, not from our own client."""
