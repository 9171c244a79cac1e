"""Runs a program so that it cannot outlive Hookscope: a tunnel left open would expose the port.

A small process stands between the two. When Hookscope ends, however it ends, the pipe to that process
closes, and it ends the program.
"""

import multiprocessing
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multiprocessing.connection import _ConnectionBase

    Pipe = _ConnectionBase[object, object]

_STOP_TIMEOUT = 2
_MAX_LINE = 16_000


class WatchedProgram:
    def __init__(self, command: Sequence[str]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._keeper = context.Process(target=_keep, args=(command, far_end), daemon=True)
        self._keeper.start()
        self._closing = threading.Lock()
        far_end.close()

    def lines(self) -> Iterator[str]:
        """All that it prints, until it has ended. Read them to the end."""
        with suppress(EOFError, OSError):
            while True:
                yield str(self._pipe.recv())
        self._keeper.join()
        with self._closing:
            self._pipe.close()

    def stop(self) -> None:
        with self._closing, suppress(OSError):
            self._pipe.send(None)


def _keep(command: Sequence[str], pipe: "Pipe") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent decides.
    try:
        program = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        pipe.send(f"error: {error.strerror}")
        return
    signal.signal(signal.SIGTERM, lambda *_details: program.kill())

    def pass_on_lines() -> None:
        assert program.stdout is not None
        with suppress(OSError):
            while line := program.stdout.readline(_MAX_LINE):
                pipe.send(line.decode("utf-8", "replace").strip())

    def end_when_told() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        program.terminate()  # cloudflared would then wait half a minute for open requests.
        with suppress(subprocess.TimeoutExpired):
            program.wait(_STOP_TIMEOUT)
        program.kill()

    reader = threading.Thread(target=pass_on_lines, daemon=True)
    reader.start()
    threading.Thread(target=end_when_told, daemon=True).start()
    program.wait()
    reader.join(_STOP_TIMEOUT)
