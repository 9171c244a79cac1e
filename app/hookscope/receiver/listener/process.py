"""Starts the listener's process, and talks to it on the writer's behalf."""

import socket
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from hookscope.ipc.channel import Channel
from hookscope.ipc.spawn import spawn
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.messages import (
    BindResult,
    FromListener,
    StopListening,
    ToListener,
    WriteBatch,
)

_STOP_TIMEOUT = 3


def _main(connection: socket.socket, host: str, port: int, limits: Limits, folder: Path) -> None:
    from hookscope.receiver.listener.main import listen  # Only this process pays for uvloop and httptools.

    listen(connection, host, port, limits, folder)


class ListenerProcess:
    """A running listener. It ends when it is stopped or closed, or when this process dies."""

    def __init__(self, host: str, port: int, limits: Limits, folder: Path) -> None:
        """`folder` is the log's, where the spool goes."""
        self._process, connection = spawn(_main, host, port, limits, folder)
        self._channel: Channel[FromListener, ToListener] = Channel(connection, FromListener)
        self._messages = iter(self._channel)

    def wait_for_bind(self) -> BindResult | None:
        """Returns whether the port could be bound, or None if the listener died first."""
        return cast(BindResult | None, next(self._messages, None))

    def batches(self) -> Iterator[WriteBatch]:
        """Yields the batches that follow the bind, until the listener ends. Each needs an answer."""
        return cast(Iterator[WriteBatch], self._messages)

    def send(self, message: ToListener) -> None:
        self._channel.send(message)

    def stop(self) -> None:
        """Asks the listener to finish its open requests, after which `batches` ends."""
        self._channel.send(StopListening())

    def close(self) -> None:
        """Closes the channel and waits for the process, which is killed if it does not exit."""
        self._channel.close()
        self._process.join(_STOP_TIMEOUT)
        self._process.kill()
        self._process.join()

    @property
    def exit_code(self) -> int | None:
        return self._process.exitcode
