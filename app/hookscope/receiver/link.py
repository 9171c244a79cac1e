"""What passes between the listener and the writer: batches of arrivals one way, their responses the other."""

import struct
from typing import BinaryIO

import msgspec
from msgspec import Struct

LENGTH = struct.Struct("!I")


class Bound(Struct, frozen=True):
    """The listener's first message."""

    port: int | None
    """None if it could not be bound."""
    errno: int | None = None


class Response(Struct, frozen=True, array_like=True):
    status: int
    body: bytes = b""
    delay: float = 0


Responses = list[Response | None]
"""In the order of the batch. None asks for that arrival again, since the keyring has yet to answer."""


def framed(message: object) -> bytearray:
    frame = bytearray(LENGTH.size)
    _encoder.encode_into(message, frame, LENGTH.size)
    LENGTH.pack_into(frame, 0, len(frame) - LENGTH.size)
    return frame


def read_frame(stream: BinaryIO) -> bytes:
    return _read_exactly(stream, *LENGTH.unpack(_read_exactly(stream, LENGTH.size)))


def _read_exactly(stream: BinaryIO, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError
    return data


_encoder = msgspec.msgpack.Encoder()
