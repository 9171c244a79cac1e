"""The listener's entry point: it binds the port, and serves until the writer stops it or dies."""

import asyncio
import errno
import socket
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from hookscope.ipc.channel import AsyncChannel
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.batcher import Batcher
from hookscope.receiver.listener.connection import ClientConnection
from hookscope.receiver.listener.messages import BindResult, FromListener, ToListener
from hookscope.receiver.listener.server import CaptureServer
from hookscope.receiver.listener.spooler import Spooler

if sys.platform == "win32":
    # The default loop closes the port for good if a client resets before it is accepted (CPython gh-93821).
    from asyncio import SelectorEventLoop as new_event_loop

    # Its `select` takes 512 sockets. A whole backlog is accepted at once, on IPv4 and on IPv6.
    _BACKLOG = 100
    _WINDOWS_CONNECTIONS = 500 - 2 * _BACKLOG
else:
    import resource

    from uvloop import new_event_loop

    _BACKLOG = 1024
    _OPEN_FILES = 4096


def listen(connection: socket.socket, host: str, port: int, limits: Limits, folder: Path) -> None:
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(_serve(connection, host, port, _fit_open_file_limit(limits), folder))


def _fit_open_file_limit(limits: Limits) -> Limits:
    """Raises the limit on open files (256 on macOS), and caps the connections to fit within it."""
    if sys.platform == "win32":
        most = _WINDOWS_CONNECTIONS
    else:
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        soft = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        most = soft * 4 // 5
    return replace(limits, connections=min(limits.connections, most))


async def _serve(connection: socket.socket, host: str, port: int, limits: Limits, folder: Path) -> None:
    reader, writer = await asyncio.open_connection(sock=connection)
    channel: AsyncChannel[ToListener, FromListener] = AsyncChannel(reader, writer, ToListener)
    with closing(channel), closing(Spooler(folder, limits)) as spooler:
        batcher, stop_requested = Batcher(channel, spooler, limits), asyncio.Event()
        server = CaptureServer(batcher, limits)
        relay = asyncio.create_task(batcher.relay_responses(stop_requested.set))
        try:
            listening = await asyncio.get_running_loop().create_server(
                partial(ClientConnection, server), host, port, backlog=_BACKLOG
            )
        except (OSError, UnicodeError) as error:
            # asyncio passes over an address that is not this machine's, and has no code if none is left.
            code = (error.errno or errno.EADDRNOTAVAIL) if isinstance(error, OSError) else None
            channel.send(BindResult(None, code))
            await relay  # The writer closes the channel once it knows.
            return
        channel.send(BindResult(listening.sockets[0].getsockname()[1]))
        stop = asyncio.create_task(stop_requested.wait())
        await asyncio.wait([relay, stop], return_when=asyncio.FIRST_COMPLETED)
        listening.close()
        if not relay.done():
            await server.finish()
