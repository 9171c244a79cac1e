"""The ways in which a request's bytes can depart from HTTP."""

from enum import IntFlag, StrEnum


class Oddity(IntFlag):
    """Something irregular that a stored request no longer shows. The log stores these numbers."""

    LF_LINE_ENDS = 1
    FOLDED_HEADER = 2
    SPACE_BEFORE_COLON = 4
    TRAILERS = 8


class Defect(StrEnum):
    """Why bytes could not be read as a request. The log stores these words."""

    TLS = "tls"
    HTTP2 = "http2"
    REQUEST_LINE = "request_line"
    HEADER = "header"
    LONG_LINE = "long_line"
    MANY_HEADERS = "many_headers"
    LARGE_HEAD = "large_head"
    LENGTH = "length"
    TWO_LENGTHS = "two_lengths"
    TRANSFER_ENCODING = "transfer_encoding"
    CHUNK = "chunk"
    STALLED = "stalled"
    UNFINISHED = "unfinished"

    @property
    def status(self) -> int:
        """The status with which such bytes are refused."""
        return {Defect.LARGE_HEAD: 431, Defect.STALLED: 408}.get(self, 400)
