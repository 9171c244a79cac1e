"""Typed messages over one end of a socket pair. Each is msgpack, preceded by its length."""

import selectors
import socket
import struct
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

if TYPE_CHECKING:
    import asyncio

Incoming = TypeVar("Incoming")
Outgoing = TypeVar("Outgoing")

_LENGTH = struct.Struct("!I")
_SIGNAL_CHECK_INTERVAL = 0.25
# Except on Windows, which has no `poll`, `select` fails once a process has over a thousand files open.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
_encoder = msgspec.msgpack.Encoder()


class Channel(Generic[Incoming, Outgoing]):
    """A blocking channel. One thread iterates over it; any thread or signal handler may send."""

    def __init__(self, connection: socket.socket, incoming: object) -> None:
        """Takes over the socket. `incoming` is the type that received messages are decoded as."""
        self._socket = connection
        self._decoder: msgspec.msgpack.Decoder[Incoming] = msgspec.msgpack.Decoder(incoming)
        self._lock = threading.RLock()
        self._unsent: deque[bytearray] = deque()
        self._sending = False
        self._selector = _Selector()
        self._selector.register(connection, selectors.EVENT_READ)

    def __iter__(self) -> Iterator[Incoming]:
        """Yields each message, until the other end stops sending or its process dies."""
        # Signal handlers run on the main thread, and on Windows only between calls.
        polls = threading.current_thread() is threading.main_thread()
        with suppress(EOFError, ConnectionError):
            while True:
                while polls and not self._selector.select(_SIGNAL_CHECK_INTERVAL):
                    pass
                (size,) = _LENGTH.unpack(self._read(_LENGTH.size))
                yield self._decoder.decode(self._read(size))

    def send(self, message: Outgoing) -> None:
        """Sends a message, or drops it if the channel has closed: the reader learns of that."""
        with self._lock, suppress(OSError):
            # A signal handler may interrupt a frame halfway. It leaves its own to the interrupted call.
            self._unsent.append(_frame(message))
            while self._unsent and not self._sending:
                self._sending = True
                try:
                    if self._unsent:  # A handler may have sent it just before the flag was set.
                        self._socket.sendall(self._unsent.popleft())
                finally:
                    self._sending = False

    def close_sending(self) -> None:
        """Ends the other end's iteration. Its messages can still be received."""
        with self._lock, suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        with self._lock:
            self._socket.close()

    def _read(self, size: int) -> bytearray:
        unfilled = memoryview(data := bytearray(size))
        while unfilled:
            if not (count := self._socket.recv_into(unfilled)):
                raise EOFError
            unfilled = unfilled[count:]
        return data


class AsyncChannel(Generic[Incoming, Outgoing]):
    """The same channel for an event loop, made from the streams of `asyncio.open_connection`."""

    def __init__(
        self, reader: "asyncio.StreamReader", writer: "asyncio.StreamWriter", incoming: object
    ) -> None:
        self._reader, self._writer = reader, writer
        self._decoder: msgspec.msgpack.Decoder[Incoming] = msgspec.msgpack.Decoder(incoming)

    def __aiter__(self) -> "AsyncChannel[Incoming, Outgoing]":
        return self

    async def __anext__(self) -> Incoming:
        try:
            (size,) = _LENGTH.unpack(await self._reader.readexactly(_LENGTH.size))
            return self._decoder.decode(await self._reader.readexactly(size))
        except (EOFError, ConnectionError):
            raise StopAsyncIteration from None

    def send(self, message: Outgoing) -> None:
        """Queues a message without waiting, or drops it if the channel has closed."""
        if not self._writer.is_closing():
            self._writer.write(_frame(message))

    def close(self) -> None:
        self._writer.close()


def _frame(message: object) -> bytearray:
    frame = bytearray(_LENGTH.size)
    _encoder.encode_into(message, frame, _LENGTH.size)
    _LENGTH.pack_into(frame, 0, len(frame) - _LENGTH.size)
    return frame
