"""A desktop inspector for webhook traffic."""
