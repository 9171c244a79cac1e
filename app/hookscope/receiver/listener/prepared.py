"""The few replies that the receiver gives, each serialised once."""

from functools import lru_cache

from aiohttp import web

from hookscope.model.response import Response
from hookscope.receiver.listener.wire import serialise


class Prepared(web.StreamResponse):
    """aiohttp would build the same headers anew for every response, at a tenth of the receiver's time."""

    def __init__(self, response: Response, keep_alive: bool) -> None:
        assert response.status is not None
        super().__init__(status=response.status)
        self._keep_alive = keep_alive
        self._wire = serialise(response, keep_alive)

    async def prepare(self, request: web.BaseRequest) -> None:
        if transport := request.transport:
            transport.write(self._wire)

    async def write_eof(self, data: bytes = b"") -> None:
        pass


prepared = lru_cache(64)(Prepared)
