"""The window: a thin front end on the use cases, and the only package that imports Qt."""

import builtins

import PySide6  # noqa: F401

# For `from __feature__`, which we never use, PySide reads the source of every module imported after it.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
