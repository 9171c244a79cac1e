"""Keeping a process that runs all day small, after a large body or a flood."""

import ctypes
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BYTES = 4 << 20


def release_large_blocks() -> None:
    """Has large blocks of memory go back to the system as soon as they are freed.

    glibc otherwise raises its threshold to the largest block so far, and each thread keeps twice that.
    """
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        glibc.mallopt(_M_TRIM_THRESHOLD, _LARGE_BYTES)


def release_free_memory() -> None:
    """Gives the system the freed memory that lies below blocks in use, which glibc otherwise keeps."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
