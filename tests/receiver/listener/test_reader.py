"""The reader finds the same requests however the bytes are split, and the same as h11 does."""

from contextlib import suppress

import h11
from hypothesis import given, settings
from hypothesis import strategies as st

from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.head import NotHttp
from hookscope.receiver.listener.reader import RequestReader
from tests.support.traffic import wire


def read_all(pieces):
    reader, found = RequestReader(Limits()), []
    with suppress(NotHttp):
        for piece in pieces:
            reader.unread += piece
            while (head := reader.read_head()) and (arrival := reader.read_body(head)):
                found.append((arrival.request.target, arrival.request.body))
    return found


def read_with_h11(stream):
    server, found = h11.Connection(h11.SERVER), []
    server.receive_data(stream)
    with suppress(h11.ProtocolError):
        while (event := server.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
            if isinstance(event, h11.Request):
                target, body = event.target, b""
            elif isinstance(event, h11.Data):
                body += event.data
            else:
                found.append((target, body))
                server.send(h11.Response(status_code=204, headers=[]))
                server.send(h11.EndOfMessage())
                server.start_next_cycle()
    return found


def request(parts, chunked):
    if not chunked:
        return wire("/x", b"".join(parts))
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in [*parts, b""])
    return wire("/x", chunks, [("Transfer-Encoding", "chunked")], length=False)


PIECES = st.sampled_from([b"\r\n", b"\n", b"\r", b"0", b"a", b" ", b"0\r\n\r\n", b"Content-Length: 1\r\n"])
REQUESTS = st.lists(st.tuples(st.lists(PIECES, max_size=4), st.booleans()), min_size=1, max_size=3)


@given(REQUESTS, st.integers(1, 90))
def test_any_split_gives_the_same_requests(requests, size):
    stream = b"".join(request(*each) for each in requests)
    pieces = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert read_all(pieces) == [(b"/x", b"".join(parts)) for parts, _chunked in requests]


@settings(max_examples=300)
@given(REQUESTS, st.integers(0, 200), st.integers(0, 3), PIECES)
def test_what_both_accept_of_a_damaged_stream_is_the_same(requests, start, length, piece):
    stream = bytearray(b"".join(request(*each) for each in requests))
    stream[start : start + length] = piece
    for ours, theirs in zip(read_all([stream]), read_with_h11(bytes(stream)), strict=False):
        assert ours == theirs


def test_endless_trailers_are_refused():
    reader = RequestReader(Limits())
    reader.unread += request([b"a"], chunked=True)[:-2] + b"X: "
    head, fed = reader.read_head(), 0
    with suppress(NotHttp):
        while fed < 100_000 and not reader.read_body(head):
            reader.unread += b"a" * 1000
            fed += 1000
    assert fed < 20_000
