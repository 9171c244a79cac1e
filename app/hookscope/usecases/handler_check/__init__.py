"""Testing the user's handler against the vendor's rules for receivers."""
