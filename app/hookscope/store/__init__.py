"""The log: one SQLite file with the deliveries, the sources, and what is known of each secret."""
