"""Running the receiver, its reply rules, and its public URL."""
