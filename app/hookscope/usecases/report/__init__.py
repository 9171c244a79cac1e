"""The sign-off report."""
