"""The window: a thin front end on the use cases, and the only package that imports Qt."""
