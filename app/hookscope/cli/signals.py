"""Ending in good order when the system asks, so that the log is left whole."""

import signal
import sys

if sys.platform == "win32":
    _HANG_UP = signal.SIGBREAK
else:
    _HANG_UP = signal.SIGHUP


def exit_on_signals() -> None:
    """Makes SIGTERM unwind as an exception does, and a closed terminal or Ctrl+Break count as SIGTERM.

    A command that has more to do first, such as `listen`, replaces the handler of SIGTERM.
    """
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    if signal.getsignal(_HANG_UP) is not signal.SIG_IGN:  # As under nohup.
        signal.signal(_HANG_UP, lambda *_details: signal.raise_signal(signal.SIGTERM))
