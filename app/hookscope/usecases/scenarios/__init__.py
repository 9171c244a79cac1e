"""Listing, playing and recording scenarios."""
