"""Sources, their secrets, and adding a vendor from a captured delivery."""
