"""The first-run screen, and the demo's traffic."""
