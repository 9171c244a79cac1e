"""Keeping a process that runs all day small, after it has read a large body."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGE_BYTES = 4 << 20


def release_large_blocks() -> None:
    """Has large blocks of memory go back to the system as soon as they are freed.

    glibc otherwise raises its threshold to the largest block so far, and each thread keeps twice that.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _LARGE_BYTES)
