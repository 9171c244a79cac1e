"""Explaining, replaying, forwarding and comparing deliveries."""
