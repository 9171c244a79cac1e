"""The types that every layer shares, their small helpers, and the clock."""
