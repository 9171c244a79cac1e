"""Making standard output behave on Windows as it does elsewhere."""

import ctypes
import io
import msvcrt
import os
import sys

assert sys.platform == "win32"

_VIRTUAL_TERMINAL_PROCESSING = 4


def prepare_output() -> None:
    """Has a console show colours, and not their codes. A file or pipe gets UTF-8, and not a code page."""
    for stream in sys.stdout, sys.stderr:
        if not isinstance(stream, io.TextIOWrapper):  # The window's own program has none.
            continue
        kernel, mode = ctypes.windll.kernel32, ctypes.c_uint32()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        if kernel.GetConsoleMode(handle, ctypes.byref(mode)):
            kernel.SetConsoleMode(handle, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
        elif not os.environ.get("PYTHONIOENCODING"):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
