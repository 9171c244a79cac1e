"""The listener's whole life: it binds the port, and serves until the writer stops it or dies."""

import asyncio
import socket
import sys
from contextlib import closing, suppress

from msgspec.structs import replace

from hookscope.receiver.ipc import Bound, framed
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.batcher import Batcher
from hookscope.receiver.listener.server import CaptureServer

if sys.platform == "win32":
    from asyncio import run
else:
    import resource

    from uvloop import run

_OPEN_FILES = 4096


def listen(link: socket.socket, lifeline: socket.socket, host: str, port: int, limits: Limits) -> None:
    run(_serve(link, lifeline, host, port, _within_open_files(limits)))


def _within_open_files(limits: Limits) -> Limits:
    """macOS allows 256 unless asked, and idle strangers would then lock the vendor out."""
    if sys.platform != "win32":
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
        limits = replace(limits, connections=min(limits.connections, most * 4 // 5))
    return limits


async def _serve(link: socket.socket, lifeline: socket.socket, host: str, port: int, limits: Limits) -> None:
    loop = asyncio.get_running_loop()
    from_writer, to_writer = await asyncio.open_connection(sock=link)
    with closing(to_writer):
        batcher = Batcher(to_writer)
        server = CaptureServer(batcher, limits)
        try:
            listening = await loop.create_server(server, host, port, backlog=1024)
        except (OSError, UnicodeError) as error:
            to_writer.write(framed(Bound(None, getattr(error, "errno", None))))
            await from_writer.read()  # The writer hangs up once it knows.
            return
        to_writer.write(framed(Bound(listening.sockets[0].getsockname()[1])))
        relay = asyncio.create_task(batcher.relay_responses(from_writer))
        stop = asyncio.create_task(_until_closed(lifeline))
        await asyncio.wait([relay, stop], return_when=asyncio.FIRST_COMPLETED)
        listening.close()
        if not relay.done():
            server.pre_shutdown()
            await server.shutdown(timeout=1)


async def _until_closed(lifeline: socket.socket) -> None:
    lifeline.setblocking(False)
    with suppress(ConnectionError):
        await asyncio.get_running_loop().sock_recv(lifeline, 1)
