"""The user's own vendor profiles."""
