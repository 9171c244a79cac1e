"""The Handlers pane: destinations, their queues, and what their handlers answered."""
