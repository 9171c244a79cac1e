"""Documents, and the events that each one went through."""
