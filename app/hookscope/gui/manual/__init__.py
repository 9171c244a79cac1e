"""The manual that ships with the program, in a window of its own."""
