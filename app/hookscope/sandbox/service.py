"""Runs the mocks on a thread, each on its own loopback port."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import aiohttp
from aiohttp import web

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.sandbox.apifact import Apifact
from hookscope.sandbox.cufy import Cufy
from hookscope.sandbox.delivery import Endpoint
from hookscope.sandbox.notta import Notta
from hookscope.sandbox.state import SaveFile, StateFile
from hookscope.vendors.catalog import VendorCatalog

_HOST = "127.0.0.1"
_MOCKS = {"notta": Notta, "apifact": Apifact, "cufy": Cufy}


class Sandbox:
    """Serves the mock vendors from when it is made until `stop`. Their subscriptions outlast it."""

    def __init__(self, first_port: int, speed: float, folder: Path, save: SaveFile) -> None:
        """Starts the mocks on consecutive ports or, if `first_port` is 0, on any free ones.

        Each keeps its subscriptions in a file in `folder`, which `save` writes.
        """
        self._files = {vendor: StateFile(folder / f"{vendor}.json", save) for vendor in _MOCKS}
        self.restored: dict[str, list[tuple[Endpoint, str]]] = {}
        """Each vendor's endpoints from earlier runs, with their secrets."""
        self._stopping = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        started: Future[dict[str, str]] = Future()
        self._thread = threading.Thread(
            target=self._run, args=(first_port, speed, started), name="sandbox", daemon=True
        )
        self._thread.start()
        self.urls = started.result()
        """The base URL of each mock, by vendor."""

    def stop(self) -> None:
        with suppress(RuntimeError):  # It has stopped already.
            self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def _run(self, first_port: int, speed: float, started: Future[dict[str, str]]) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve(first_port, speed, started))
        except Exception as error:
            started.set_exception(error)

    async def _serve(self, first_port: int, speed: float, started: Future[dict[str, str]]) -> None:
        urls, vendors = {}, VendorCatalog()
        async with AsyncExitStack() as stack:
            http = await stack.enter_async_context(aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()))
            for place, (vendor, kind) in enumerate(_MOCKS.items()):
                mock = kind(vendors.require(vendor), speed, http, self._files[vendor])
                self.restored[vendor] = [(each, mock.secret_of(each)) for each in mock.endpoints.values()]
                port = first_port and first_port + place
                stack.push_async_callback(mock.sender.stop)
                runner = web.AppRunner(mock.application(), access_log=None, shutdown_timeout=0.2)
                await runner.setup()
                stack.push_async_callback(runner.cleanup)
                try:
                    await web.TCPSite(runner, _HOST, port).start()
                except OSError:
                    problem = _("The sandbox cannot use port {port}. It needs three free ports in a row.")
                    raise HookscopeError(problem.format(port=port)) from None
                urls[vendor] = f"http://{_HOST}:{runner.addresses[0][1]}"
            started.set_result(urls)
            await self._stopping.wait()
