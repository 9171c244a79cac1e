"""Diagnose: the dialog that finds a handler's mistake, and the view of what was sent and answered."""
