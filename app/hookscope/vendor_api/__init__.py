"""The vendors' management APIs. One client serves them all, as each profile describes."""
