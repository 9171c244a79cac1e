"""Runs a program so that it cannot outlive Hookscope: a tunnel left open would expose the port.

A small process stands between the two. When Hookscope ends, however it ends, the channel to that process
closes, and it ends the program.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hookscope.ipc.channel import Channel
from hookscope.ipc.spawn import spawn

if sys.platform == "win32":
    from hookscope.tunnel.windows_job import end_descendants_on_exit

_STOP_TIMEOUT = 2
_MAX_LINE = 16_000


class WatchedProgram:
    """A program that runs under a watchdog process."""

    def __init__(self, command: Sequence[str], hidden_prefixes: tuple[str, ...] = ()) -> None:
        """Starts the program, without the environment variables that have one of these prefixes."""
        self._watchdog, connection = spawn(_run_watchdog, command, hidden_prefixes)
        self._channel: Channel[str, None] = Channel(connection, str)

    def lines(self) -> Iterator[str]:
        """Yields each line that the program prints, until it has ended. Read them to the end."""
        yield from self._channel
        self._channel.close()
        self._watchdog.join()

    def stop(self) -> None:
        """Asks the watchdog to end the program, without waiting."""
        self._channel.close_sending()


def _run_watchdog(
    connection: socket.socket, command: Sequence[str], hidden_prefixes: tuple[str, ...]
) -> None:
    channel: Channel[None, str] = Channel(connection, None)
    try:
        if sys.platform == "win32":  # Closing the console kills this process, and a shim leaves its child.
            end_descendants_on_exit()
        program = subprocess.Popen(
            command,
            env={name: value for name, value in os.environ.items() if not name.startswith(hidden_prefixes)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        channel.send(f"error: {error.strerror}")
        return
    signal.signal(signal.SIGTERM, lambda *_details: program.kill())

    def relay_output() -> None:
        assert program.stdout is not None
        while line := program.stdout.readline(_MAX_LINE):
            channel.send(line.decode("utf-8", "replace").strip())

    def terminate_on_close() -> None:
        next(iter(channel), None)  # The parent sends nothing, so this waits for the channel to end.
        program.terminate()  # cloudflared would then wait half a minute for open requests.
        with suppress(subprocess.TimeoutExpired):
            program.wait(_STOP_TIMEOUT)
        program.kill()

    reader = threading.Thread(target=relay_output, daemon=True)
    reader.start()
    stopper = threading.Thread(target=terminate_on_close, daemon=True)
    stopper.start()
    program.wait()
    reader.join(_STOP_TIMEOUT)
    # On Windows an exit resets the channel, which would discard the last lines if they were still unread.
    channel.close_sending()
    stopper.join(_STOP_TIMEOUT)
