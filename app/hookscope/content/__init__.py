"""Reading, formatting, comparing and editing bodies, with every token kept as it was sent."""
