"""Imports the modules that need `cryptography` on first use: it is slow, and most runs need none.

Write `lazy.key_pairs.read(...)`. Importing a name from here would load its module at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["key_pairs", "message_signatures"]

if TYPE_CHECKING:
    from hookscope.vendors.signing import key_pairs, message_signatures
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(name)
        return import_module(f"{__package__}.{name}")
