"""What passes between the listener and the writer: batches of arrivals one way, their responses the other."""

import struct

import msgspec
from msgspec import Struct

from hookscope.model.response import Response

LENGTH = struct.Struct("!I")


class Bound(Struct, frozen=True):
    """The listener's first message."""

    port: int | None
    """None if it could not be bound."""
    errno: int | None = None


READ_ON = Response(100)
"""To the start of a body whose stated length is within its limit. Nothing has been logged."""


def framed(message: object) -> bytearray:
    frame = bytearray(LENGTH.size)
    _encoder.encode_into(message, frame, LENGTH.size)
    LENGTH.pack_into(frame, 0, len(frame) - LENGTH.size)
    return frame


_encoder = msgspec.msgpack.Encoder()
