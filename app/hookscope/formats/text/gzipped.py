"""What a body may have been before a proxy's export decompressed it without saying so."""

import struct
import zlib
from collections.abc import Iterator
from itertools import product

_MAX_BODY = 1 << 20
_LEVELS = {6: 0, 9: 2, 1: 4}
"""zlib's usual levels, with the flag that the gzip header has for each."""
_SYSTEMS = (3, 255, 0, 10, 19)
"""The header's codes for Unix, none, FAT, and what zlib writes on Windows and macOS."""


def gzipped_forms(body: bytes, signed_at: int | None) -> Iterator[bytes]:
    """Yields the body as zlib compresses it. Some libraries put the time, in Unix seconds, in the header."""
    if not 0 < len(body) <= _MAX_BODY:
        return
    trailer = struct.pack("<II", zlib.crc32(body), len(body))
    stamps = [(0, system) for system in _SYSTEMS]
    if signed_at and 0 < signed_at < 1 << 32:
        stamps += product((signed_at, signed_at - 1), _SYSTEMS[:2])
    for level, flag in _LEVELS.items():
        deflated = zlib.compress(body, level, -zlib.MAX_WBITS)
        for seconds, system in stamps:
            yield b"\x1f\x8b\x08\0" + struct.pack("<IBB", seconds, flag, system) + deflated + trailer
