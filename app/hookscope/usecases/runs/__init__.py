"""Naming runs, and comparing two."""
