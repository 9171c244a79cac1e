"""Starts a Python child process that is connected to its parent by a socket pair."""

import multiprocessing
import os
import signal
import socket
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path


def spawn(main: Callable[..., None], *arguments: object) -> tuple[BaseProcess, socket.socket]:
    """Runs `main(child_end, *arguments)` in a new process, and returns that and the parent's end.

    The parent's end closes however the parent dies, and `main` must then return.
    """
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a signal.py in the user's current folder would be imported.
    try:
        Path.cwd()
    except FileNotFoundError:  # multiprocessing cannot start from a folder that has been deleted.
        os.chdir(os.sep)
    parent_end, child_end = socket.socketpair()
    if parent_end.family == socket.AF_INET:  # As on Windows.
        for end in parent_end, child_end:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with child_end:
        process = multiprocessing.get_context("spawn").Process(
            target=_run_child, args=(main, child_end, *arguments), daemon=True
        )
        process.start()
    return process, parent_end


def _run_child(main: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent decides.
    multiprocessing.current_process().daemon = False  # Or it could have no child of its own.
    main(*arguments)
