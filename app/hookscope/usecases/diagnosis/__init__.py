"""Explaining a delivery: its verdict in words, the signature step by step, and the causes of a failure."""
