"""The Timeline pane: each document's events, as they happened and as they arrived."""
