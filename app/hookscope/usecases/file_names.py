"""Tells whether a name can be given to a file or folder on every system."""

import re

_MAX_BYTES = 200
_UNUSABLE = re.compile(r'[/\\:*?"<>|]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)', re.IGNORECASE)


def is_file_name(name: str) -> bool:
    """Returns whether a name stays inside its folder, is not hidden, and is not a device on Windows."""
    return name.isprintable() and 0 < len(name.encode()) <= _MAX_BYTES and not _UNUSABLE.search(name)
