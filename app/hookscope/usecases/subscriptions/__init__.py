"""Calls to a vendor's API: subscriptions, secret rotation, test deliveries and the sandbox."""
