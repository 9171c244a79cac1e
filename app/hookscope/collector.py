"""Python's cycle collector, set once in each of Hookscope's processes."""

import gc


def collect_seldom() -> None:
    """Imports and deliveries make many objects and almost no cycles. It takes a twentieth off the start."""
    gc.set_threshold(50_000)
