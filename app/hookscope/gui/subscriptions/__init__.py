"""Subscriptions, the public URL and the sandbox."""
