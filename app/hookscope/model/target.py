"""Reads the path of a request's target."""

import re
from urllib.parse import unquote_to_bytes

_FIRST_SEGMENT = re.compile(rb"(?i:https?://[^/?]*)?(?:/\.?(?=/))*+/([^/?]*)")


def split_target(target: bytes) -> tuple[str, bytes]:
    """Returns the path's first segment, decoded, and all that follows it, as sent.

    Empty segments before it are skipped, since a base URL that ends in a slash gives `//notta`.
    """
    if not (match := _FIRST_SEGMENT.match(target)):
        return "", target
    return unquote_to_bytes(match[1]).decode("ascii", "replace"), target[match.end() :]
