"""Sources and their secrets."""
