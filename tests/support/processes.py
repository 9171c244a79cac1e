"""Starting and stopping processes in the way that each system has."""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.support.platforms import WINDOWS

_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1])), ctypes.WinError()
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0), ctypes.WinError()
"""

if WINDOWS:  # Whatever started the tests may ignore Ctrl+C, and children would inherit that.
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)


class Process(subprocess.Popen):
    """A process with a process group of its own, or on Windows a hidden console."""

    def __init__(self, command, **options):
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW} if WINDOWS else {"start_new_session": True}
        super().__init__(command, **{**apart, **options})

    def press_ctrl_c(self):
        """It reaches the children too, as in a terminal."""
        if WINDOWS:  # Only a process that shares the console can send it.
            subprocess.run([sys.executable, "-S", "-c", _PRESS_CTRL_C, str(self.pid)], check=True)
        else:
            os.killpg(self.pid, signal.SIGINT)

    def terminate(self):
        """Asks it to stop. Windows has no SIGTERM, and `Popen.terminate` kills there."""
        (self.press_ctrl_c if WINDOWS else super().terminate)()


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
