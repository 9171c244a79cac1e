"""What any desktop program has: preferences, help, notifications."""
