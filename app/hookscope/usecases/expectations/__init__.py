"""Expectations: what should have happened to each document, and whether it did."""
