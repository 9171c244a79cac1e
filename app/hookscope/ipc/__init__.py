"""Starting child processes, and exchanging messages with them."""
