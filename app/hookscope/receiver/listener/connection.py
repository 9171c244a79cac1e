"""One client's connection: it reads a request, waits for the writer's response, sends it, and reads on."""

import asyncio
import errno
import socket
import sys
import time
from contextlib import suppress
from typing import cast

from msgspec.structs import replace

from hookscope.model.framing import Defect
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.listener.batcher import Row
from hookscope.receiver.listener.deadline import DeadlineTimer
from hookscope.receiver.listener.head import Head, NotHttp
from hookscope.receiver.listener.messages import READ_ON
from hookscope.receiver.listener.reader import RequestReader
from hookscope.receiver.listener.server import CaptureServer
from hookscope.receiver.listener.wire import CONTINUE, serialise

_START_TIMEOUT = 0.3
"""How long the start of a long body is awaited, before the writer is asked whether to read the rest."""
_RESET_TIMEOUT = 0.25
"""How long a client that has stopped sending gets to reject a reply, which shows that it had hung up."""


class ClientConnection(asyncio.Protocol):
    """Handles one request at a time. Those that a client sends ahead wait, unread, for their turn."""

    def __init__(self, server: CaptureServer) -> None:
        self._server, self._limits, self._batcher = server, server.limits, server.batcher
        self._reader = RequestReader(server.limits)
        self._deadline = DeadlineTimer(self._time_out)
        self._keep_alive = False
        self._waiting = False
        """An arrival has been submitted, and has not been answered."""
        self._closing = False
        """The last reply has been sent."""
        self._ended = False
        """The client will send no more."""
        self._lost = False
        self._body_due: float | None = None
        """When the body that is being read must be whole."""
        self._start_unchecked = False
        """The body is long, and the writer has not yet been asked whether it is within its vendor's limit."""
        self._last_reply: tuple[Row, Response] | None = None
        """A row and its reply, for as long as that may turn out to have reached nobody."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._deadline.set(self._limits.idle_timeout)
        self._server.opened(self)
        self._batcher.note_connection()

    def data_received(self, data: bytes) -> None:
        if self._closing:
            return
        self._reader.unread += data
        if not self._waiting:
            self._last_reply = None
            self._read()
        elif len(self._reader.unread) > self._limits.small_body:
            self._transport.pause_reading()

    def eof_received(self) -> bool:
        """Keeps the connection open, since a client that has stopped sending may still await its reply."""
        self._ended = True
        if self._waiting:
            self._server.idle[self] = None  # More likely it has gone, so it may give way to another.
        elif self._closing:
            self.close()
        else:
            self._read()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        if exc and self._ended:
            self._record_hang_up()
        self._lost = self._ended = True
        self._deadline.cancel()
        self._server.closed(self)
        if self._waiting:
            self._batcher.shed(self)
        elif not self._closing:
            self._read()

    def take_response(self, response: Response, row: Row) -> None:
        """Acts on the response to the arrival that this connection submitted."""
        if response.seconds and not self._lost:
            at_once = replace(response, seconds=0)
            asyncio.get_running_loop().call_later(response.seconds, self.take_response, at_once, row)
            return
        self._waiting = False
        if response.status != READ_ON.status:
            self._reply(response, row)
        if not self._lost:
            self._server.idle[self] = None
            if not self._ended:
                self._transport.resume_reading()
        if not self._closing and (self._reader.unread or self._reader.head or self._ended):
            self._read()

    def close(self) -> None:
        """Closes the connection, once what has been written is sent."""
        self._check_for_reset()
        self._closing = True
        self._transport.close()

    def abort(self) -> None:
        self._transport.abort()

    def _read(self) -> None:
        reader = self._reader
        try:
            head = reader.read_head()
            arrival = reader.read_body(head) if head else None
        except NotHttp as error:
            self._submit(reader.give_up(error.defect))
            return
        if head and not self._server.has_room(
            self, len(arrival.request.body) if arrival else reader.body_size
        ):
            self._batcher.count_dropped()
            self._keep_alive = False
            self._reply(Response(TRY_AGAIN), 0)
        elif head and arrival:
            self._submit(arrival, head.keep_alive and not arrival.cut)
        elif head and not self._ended:
            self._await_body(head)
        elif self._ended and reader.started:
            self._submit(reader.give_up(Defect.UNFINISHED))
        elif self._ended:
            self.close()

    def _await_body(self, head: Head) -> None:
        limits, now = self._limits, time.monotonic()
        if self._body_due is None:
            self._body_due = now + limits.body_timeout
            self._start_unchecked = (head.length or 0) > limits.small_body
            if head.expects_continue:
                self._transport.write(CONTINUE)
            if self._start_unchecked:
                self._deadline.set(_START_TIMEOUT)
        if not self._start_unchecked:
            self._deadline.set(min(limits.stall_timeout, self._body_due - now))
        elif self._reader.body_size >= limits.small_body:
            self._submit(self._reader.start(head))

    def _time_out(self) -> None:
        if self._waiting:
            return
        if self._closing or not self._reader.started:
            self.close()
            self.abort()
        elif self._start_unchecked and (head := self._reader.head):
            self._submit(self._reader.start(head))
        else:
            self._submit(self._reader.give_up(Defect.STALLED))

    def _submit(self, arrival: Arrival, keep_alive: bool = False) -> None:
        self._waiting, self._keep_alive, self._start_unchecked = True, keep_alive, False
        if not self._ended:
            self._server.idle.pop(self, None)
        self._batcher.submit(self, arrival)
        if self._lost:
            self._batcher.shed(self)

    def _reply(self, response: Response, row: Row) -> None:
        self._server.release(self)
        self._body_due, self._last_reply = None, (row, response)
        more_to_come = not self._ended or self._reader.started
        keep_alive = self._keep_alive and more_to_come and not self._server.stopping
        if not keep_alive:
            self._closing = True
            self._reader.discard()
        # Bytes that are still unsent mean a client that reads nothing, whose replies would pile up.
        if self._transport.is_closing() or self._transport.get_write_buffer_size():
            self._record_hang_up()
            self.abort()
            return
        self._transport.write(serialise(response, keep_alive))
        if keep_alive:
            self._deadline.set(self._limits.idle_timeout)
            return
        # Closing at once, with bytes unread, would reset the connection and could destroy the reply.
        self._check_for_reset()
        if not (self._ended and sys.platform == "win32"):  # There it would hide a reset.
            with suppress(OSError):
                self._transport.write_eof()
        self._deadline.set(_RESET_TIMEOUT if self._ended else self._limits.stall_timeout)

    def _check_for_reset(self) -> None:
        """Notices a reply that the client's system rejected, because the client had closed its socket."""
        if self._last_reply and not self._transport.is_closing():
            connection = self._transport.get_extra_info("socket")
            error = _pending_error(connection)
            # A reset that no end of input came before may be from a client that read the reply.
            if error == errno.EPIPE or (error and self._ended):
                self._record_hang_up()

    def _record_hang_up(self) -> None:
        if self._last_reply:
            (row, response), self._last_reply = self._last_reply, None
            if response.ok:
                self._batcher.record_hang_up(row, response.status)


def _pending_error(connection: socket.socket) -> int | None:
    """Returns the code of a reset that has arrived. On Windows it shows in a send, even of nothing."""
    if sys.platform == "win32":
        try:
            with connection.dup() as same:  # The transport's own cannot send.
                same.send(b"")
        except OSError as error:
            return error.errno if isinstance(error, ConnectionResetError | ConnectionAbortedError) else None
        return None
    return connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
