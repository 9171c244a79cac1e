"""The HTTP receiver. Its port faces the internet, so it serves nothing but capture."""
