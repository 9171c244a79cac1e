"""Shows a body as a tree and as formatted text. Each format has a file, and `registry` chooses among them."""
