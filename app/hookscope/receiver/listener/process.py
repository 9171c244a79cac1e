"""The writer's view of its listener."""

import select
import socket
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.receiver.children import spawn
from hookscope.receiver.ipc import LENGTH, Bound, framed
from hookscope.receiver.limits import Limits

_STOP_TIMEOUT = 3
_decode = msgspec.msgpack.Decoder(list[Arrival]).decode


def _main(link: socket.socket, lifeline: socket.socket, host: str, port: int, limits: Limits) -> None:
    from hookscope.receiver.listener.main import listen  # Only this process pays for aiohttp.

    listen(link, lifeline, host, port, limits)


class ListenerProcess:
    """It ends when the other end of `lifeline` is shut, or when this process dies."""

    def __init__(self, lifeline: socket.socket, host: str, port: int, limits: Limits) -> None:
        self._link, far_end = socket.socketpair()
        if self._link.family == socket.AF_INET:  # As on Windows.
            self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with far_end:
            self._process = spawn(_main, far_end, lifeline, host, port, limits)

    def bound(self) -> Bound | None:
        """None if it died first."""
        with suppress(EOFError, ConnectionError):
            return msgspec.msgpack.decode(self._frame(), type=Bound)
        return None

    def batches(self) -> Iterator[list[Arrival]]:
        """Until it ends. Each must get `respond`."""
        with suppress(EOFError, ConnectionError):
            while True:
                yield _decode(self._frame())

    def respond(self, responses: list[Response]) -> None:
        with suppress(ConnectionError):
            self._link.sendall(framed(responses))

    def close(self) -> None:
        self._link.close()
        self._process.join(_STOP_TIMEOUT)
        self._process.kill()
        self._process.join()

    @property
    def exit_code(self) -> int | None:
        return self._process.exitcode

    def _frame(self) -> bytearray:
        return self._read(*LENGTH.unpack(self._read(LENGTH.size)))

    def _read(self, size: int) -> bytearray:
        unfilled = memoryview(data := bytearray(size))
        while unfilled:
            if select.select([self._link], [], [], 0.25)[0]:  # Windows handles Ctrl+C only between calls.
                if not (count := self._link.recv_into(unfilled)):
                    raise EOFError
                unfilled = unfilled[count:]
        return data
