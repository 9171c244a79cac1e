"""Ending in good order when the system asks, so that the log is left whole."""

import signal
import sys


def exit_on_signals() -> None:
    """Makes SIGTERM unwind as an exception does, and a closed terminal count as SIGTERM.

    A command that has more to do first, such as `listen`, replaces the handler of SIGTERM.
    """
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, lambda *_details: signal.raise_signal(signal.SIGTERM))
