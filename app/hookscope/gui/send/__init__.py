"""The Send pane: scenarios, the handler check, and reply rules."""
