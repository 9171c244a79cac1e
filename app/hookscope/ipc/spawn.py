"""Starts a Python child process that is connected to its parent by a socket pair."""

import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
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
    with child_end:
        if sys.platform == "win32":
            for end in parent_end, child_end:  # Windows makes the pair over TCP.
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return _start_and_share(main, child_end, *arguments), parent_end
        return _start(_run_child, main, child_end, *arguments), parent_end


def _start(target: Callable[..., None], *arguments: object) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=target, args=arguments, daemon=True)
    process.start()
    return process


def _run_child(main: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent decides.
    multiprocessing.current_process().daemon = False  # Or it could have no child of its own.
    main(*arguments)


if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection

    def _start_and_share(main: Callable[..., None], end: socket.socket, *arguments: object) -> BaseProcess:
        """Starts the child, and then hands it its socket.

        multiprocessing would keep a copy of the socket here until the child asked for it. If the child died
        first, the parent's end would never close.
        """
        receiving, sending = multiprocessing.Pipe(duplex=False)
        with receiving, sending:
            process = _start(_run_windows_child, main, receiving, *arguments)
            assert process.pid is not None
            with suppress(OSError):  # It has died already.
                sending.send_bytes(end.share(process.pid))
        return process

    def _run_windows_child(main: Callable[..., None], pipe: PipeConnection, *arguments: object) -> None:
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)  # It reaches the whole console, as Ctrl+C does.
        with pipe:
            connection = socket.fromshare(pipe.recv_bytes())
        _run_child(main, connection, *arguments)
