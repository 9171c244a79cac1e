"""The writer's view of its listener."""

import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from hookscope.model.request import Arrival
from hookscope.receiver.limits import Limits
from hookscope.receiver.link import Bound, Responses, framed, read_frame
from hookscope.receiver.process import begin_as_child

_SECONDS_TO_END = 3
_decode = msgspec.msgpack.Decoder(list[Arrival]).decode


def _main(link: socket.socket, lifeline: socket.socket, host: str, port: int, limits: Limits) -> None:
    begin_as_child()
    from hookscope.receiver.listener.main import listen  # Only this process pays for aiohttp.

    listen(link, lifeline, host, port, limits)


class Listener:
    """It ends when the other end of `lifeline` is shut, or when this process dies."""

    def __init__(self, lifeline: socket.socket, host: str, port: int, limits: Limits) -> None:
        self._link, far_end = socket.socketpair()
        if self._link.family == socket.AF_INET:  # As on Windows.
            self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._incoming = self._link.makefile("rb")
        self._process = multiprocessing.get_context("spawn").Process(
            target=_main, args=(far_end, lifeline, host, port, limits), daemon=True
        )
        with far_end:
            self._process.start()

    def bound(self) -> Bound | None:
        """None if it died first."""
        with suppress(EOFError, ConnectionError):
            return msgspec.msgpack.decode(read_frame(self._incoming), type=Bound)
        return None

    def batches(self) -> Iterator[list[Arrival]]:
        """Until it ends. Each must get `respond`."""
        with suppress(EOFError, ConnectionError):
            while True:
                yield _decode(read_frame(self._incoming))

    def respond(self, responses: Responses) -> None:
        with suppress(ConnectionError):
            self._link.sendall(framed(responses))

    def close(self) -> None:
        self._incoming.close()
        self._link.close()
        self._process.join(_SECONDS_TO_END)
        self._process.kill()
        self._process.join()

    @property
    def exit_code(self) -> int | None:
        return self._process.exitcode
