"""Python's cycle collector. Imports and deliveries make many objects, and almost no cycles."""

import gc

_USUAL = gc.get_threshold()


def collect_seldom() -> None:
    gc.set_threshold(50_000)


def collect_as_usual() -> None:
    """For the window, whose cycles may hold large bodies. All that exists now is skipped from here on."""
    gc.freeze()
    gc.set_threshold(*_USUAL)
