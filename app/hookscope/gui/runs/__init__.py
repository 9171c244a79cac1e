"""Runs in the sidebar, their comparison, and the sign-off report."""
