"""Lets Hookscope's own check of a public URL into an inbox that is full, and no imitation of it."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hookscope.model.request import Request

_NAME = re.compile(rb"hookscope-probe-[0-9a-f]{24}\Z")


@contextmanager
def expecting_probe(data_folder: Path) -> Iterator[str]:
    """Yields a random name. Meanwhile the receiver logs a GET whose target ends in it, room or no room."""
    marker = data_folder / f"hookscope-probe-{secrets.token_hex(12)}"
    marker.touch(0o600)
    try:
        yield marker.name
    finally:
        marker.unlink(missing_ok=True)


def is_expected_probe(data_folder: Path, request: Request) -> bool:
    name = _NAME.search(request.target) if request.method == "GET" and not request.body else None
    return name is not None and (data_folder / name[0].decode()).exists()
