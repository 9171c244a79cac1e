"""Small widgets that every pane is built from. Each shows captured text as plain text."""
