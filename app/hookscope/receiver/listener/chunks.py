"""Joins a chunked body with httptools, in its strict mode."""

import re

import httptools

from hookscope.model.framing import Defect
from hookscope.receiver.listener.head import NotHttp

_CHUNKED_HEAD = b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
_POSSIBLE_END = re.compile(rb"(?<=\n)\r\n|\A\r?\n|\Z")
"""httptools does not say where a message ended, so it is fed up to each place where one could."""


class ChunkDecoder:
    """Decodes one body, and appends it to `body`. The `on_` methods are httptools' callbacks."""

    def __init__(self, body: bytearray, max_framing: int) -> None:
        """`max_framing` bounds the bytes between one piece of the body and the next, trailers included."""
        self.on_body = body.extend
        self._body, self._max_framing, self._framing = body, max_framing, 0
        self._parser = httptools.HttpRequestParser(self)
        self._parser.feed_data(_CHUNKED_HEAD)
        self.done = self.had_trailers = False

    def feed(self, data: bytes) -> int:
        """Decodes bytes up to the end of the body, and returns how many it used. Raises `NotHttp`."""
        used, before = 0, len(self._body)
        for end in _POSSIBLE_END.finditer(data):
            try:
                self._parser.feed_data(data[used : end.end()])
            except httptools.HttpParserError:
                raise NotHttp(Defect.CHUNK) from None
            used = end.end()
            if self.done:
                break
        self._framing = self._framing + used if len(self._body) == before else 0
        if self._framing > self._max_framing:
            raise NotHttp(Defect.CHUNK)
        return used

    def close(self) -> None:
        """Frees the parser now. It refers to this decoder, so both would wait for the cycle collector."""
        del self._parser

    def on_header(self, name: bytes, value: bytes) -> None:
        self.had_trailers = True

    def on_message_complete(self) -> None:
        self.done = True
