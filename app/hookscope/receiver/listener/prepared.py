"""The few replies that the receiver gives, each serialised once."""

from functools import lru_cache
from http import HTTPStatus

from aiohttp import web

from hookscope.model.response import Response


class Prepared(web.StreamResponse):
    """aiohttp would build the same headers anew for every response, at a tenth of the receiver's time."""

    def __init__(self, response: Response, keep_alive: bool) -> None:
        assert response.status is not None
        super().__init__(status=response.status)
        self._keep_alive = keep_alive
        reason = HTTPStatus(response.status).phrase if response.status in set(HTTPStatus) else ""
        lines = [
            f"HTTP/1.1 {response.status} {reason}",
            f"Connection: {'keep-alive' if keep_alive else 'close'}",
        ]
        lines += ["Content-Type: text/plain"] * bool(response.body)
        lines += [f"Content-Length: {len(response.body)}"] * (response.status != HTTPStatus.NO_CONTENT)
        self._wire = "\r\n".join([*lines, "", ""]).encode() + response.body

    async def prepare(self, request: web.BaseRequest) -> None:
        if transport := request.transport:
            transport.write(self._wire)

    async def write_eof(self, data: bytes = b"") -> None:
        pass


prepared = lru_cache(64)(Prepared)
