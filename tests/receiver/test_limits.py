"""The port faces the internet."""

import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookscope.usecases.deliveries.overview import overview
from tests.support.logs import locked, logged, verdicts
from tests.support.platforms import WINDOWS, only_on_linux, only_on_windows
from tests.support.traffic import eventually, notta_body, read_reply, signature_headers, wire


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source()


def is_closed(connection):
    with suppress(ConnectionError):
        while connection.recv(4096):
            pass
    return True


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ([("X", "a" * 16_000)], 204),
        ([("X", "a" * 17_000)], 400),
        ([(f"X{number}", "a") for number in range(90)], 204),
        ([(f"X{number}", "a") for number in range(110)], 400),
        ([(f"X{number}", "a" * 14_000) for number in range(5)], 431),
    ],
)
def test_limits_on_headers(receiver, headers, status):
    assert receiver.deliver(notta_body(), headers=headers) == status


def test_empty_lines_before_a_request_do_not_lift_the_limit(receiver):
    headers = [(f"X{number}", "a" * 14_000) for number in range(5)]
    assert receiver.raw(b"\r\n\r\n" + wire("/x", b"", headers)).status == 431


def test_large_bodies_on_one_connection_are_not_taken_for_headers(receiver):
    with receiver.connect() as connection:
        for _again in range(3):
            connection.sendall(wire("/x", b"a" * 900_000))
            assert read_reply(connection).status == 204


def test_stalled_and_idle_clients_hold_nobody_up_and_are_dropped(workspace, start_receiver):
    receiver = start_receiver(idle_timeout=0.5, stall_timeout=0.5)
    with ExitStack() as stack:
        idle = [stack.enter_context(receiver.connect()) for _each in range(2)]
        idle[0].sendall(wire("/notta", notta_body())[:-5])
        idle[1].sendall(b"POST /notta HTTP/1.1\r\nHost: half")
        idle += [stack.enter_context(receiver.connect()) for _each in range(250)]
        assert receiver.deliver(notta_body()) == 204
        assert read_reply(idle[0]).status == 408
        assert all(map(is_closed, idle[1:]))
    assert sorted(verdicts(workspace)) == ["not_http", "not_http", "verified"]


def test_past_the_limit_on_connections_the_longest_idle_gives_way(start_receiver):
    receiver = start_receiver(connections=5)
    with ExitStack() as stack:
        idle = [stack.enter_context(receiver.connect()) for _each in range(8)]
        assert receiver.deliver(notta_body()) == 204
        assert is_closed(idle[0])


@only_on_linux("Only Linux has prlimit.")
@pytest.mark.parametrize("files", ["256:", "256:256"])
def test_idle_clients_lock_nobody_out_where_few_files_may_be_open(cli, files):
    _process, client = cli.listen(prefix=["prlimit", f"--nofile={files}"])
    with ExitStack() as stack:
        for _each in range(300):
            stack.enter_context(connection := client.connect())
            connection.sendall(wire("/x", b""))
            assert read_reply(connection).status == 204
        assert client.deliver(notta_body()) == 204


@only_on_windows("Only there does the listener use `select`, which takes 512 sockets.")
def test_more_idle_clients_than_select_takes_lock_nobody_out(receiver):
    with ExitStack() as stack:
        for _each in range(600):
            stack.enter_context(receiver.connect())
        assert receiver.deliver(notta_body()) == 204


def test_clients_that_reset_at_once_do_not_close_the_port(receiver):
    linger = struct.pack("HH" if WINDOWS else "ii", 1, 0)
    for _each in range(50):
        with receiver.connect() as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    assert receiver.deliver(notta_body()) == 204


def has_ended(connection):
    connection.setblocking(False)
    with suppress(BlockingIOError):
        return is_closed(connection)
    return False


def send_and_hang_up(receiver, count):
    """Each waits until the receiver holds only five, so that none is closed unread."""
    with ExitStack() as stack:
        connections = []
        for _each in range(count):
            connections.append(connection := stack.enter_context(receiver.connect()))
            connection.sendall(wire("/x", b"gone"))
            connection.shutdown(socket.SHUT_WR)
            time.sleep(0.001)
            if len(connections) > 5:
                connections.remove(eventually(lambda: list(filter(has_ended, connections)))[0])


def test_a_client_that_hangs_up_at_once_is_logged(workspace, receiver):
    for _each in range(50):
        with receiver.connect() as connection:
            connection.sendall(wire("/x", b"gone"))
    eventually(lambda: len(logged(workspace)) == 50)


def test_clients_that_hang_up_do_not_pile_up_behind_a_stalled_log(workspace, start_receiver):
    receiver = start_receiver(connections=5, lock_timeout=60)
    with locked(workspace):
        send_and_hang_up(receiver, 200)
    assert receiver.deliver(notta_body()) == 204
    kept = verdicts(workspace).count("unverified")
    assert kept <= 11  # One was being written, five waited, and five were still connected.
    assert overview(workspace).counters.refused == 200 - kept


def test_past_the_bytes_in_flight_a_large_body_is_refused_and_a_small_one_is_not(start_receiver):
    receiver = start_receiver(bytes_in_flight=200_000)
    assert receiver.post("/x", b"a" * 600_000) == 503
    assert receiver.deliver(notta_body()) == 204
    assert receiver.post("/x", b"a" * 150_000) == 204


def test_past_their_budget_strangers_are_counted_and_signed_deliveries_still_get_in(
    workspace, start_receiver
):
    receiver = start_receiver(unsigned_bytes=20_000, reserved_bytes=0)
    statuses = [receiver.deliver(notta_body().ljust(4000), secret="guess") for _each in range(10)]
    assert statuses == [401] * 3 + [429] * 7 or statuses == [401] * 4 + [429] * 6
    assert receiver.deliver(notta_body().ljust(40_000)) == 204
    assert overview(workspace).counters.refused == statuses.count(429)
    assert len(logged(workspace)) == statuses.count(401) + 1


def test_the_last_of_the_disk_is_kept_for_signed_deliveries(start_receiver):
    receiver = start_receiver(spare_disk=1 << 60)
    assert (receiver.post("/x", b"junk"), receiver.deliver(notta_body())) == (429, 204)


@only_on_linux("Only Linux has prlimit.")
def test_a_crowd_of_huge_bodies_under_a_cap_on_memory(cli):
    process, client = cli.listen()
    for each in (writer := psutil.Process(process.pid), *writer.children()):
        each.rlimit(psutil.RLIMIT_DATA, (400 << 20, 400 << 20))
    request = wire("/notta", b"[" * (24 << 20))

    def send(_number):
        try:
            return client.raw(request).status
        except ConnectionError:  # Refused before all of it had been sent.
            return 503

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(send, range(30))) <= {401, 503}
    assert client.deliver(notta_body()) == 204
    process.terminate()
    assert process.communicate()[1].count("Traceback") == 0


PIECES = [
    b"\r\n",
    b"\n",
    b" ",
    b":",
    b"\0",
    b"\xff",
    b"%",
    b"//[",
    b"http://[x",
    b"Content-Length: -1\r\n",
    b"*",
    b"\t",
]
PIECES += [
    b"Transfer-Encoding: chunked\r\n",
    b"Content-Encoding: gzip\r\n",
    b"Host: a:b\r\n",
    b"Expect: 100-continue\r\n",
]


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(st.integers(0, 20) | st.integers(0, 250), st.integers(0, 6), st.sampled_from(PIECES)),
        max_size=4,
    )
)
def test_broken_http_never_gets_a_500(capfd, receiver, edits):
    request = bytearray(wire("/notta", notta_body(), signature_headers("notta", notta_body(), at=1)))
    for start, length, piece in edits:
        request[start : start + length] = piece
    with receiver.connect() as connection:
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        assert b" 50" not in connection.recv(12)
    with receiver.connect() as connection:  # Held open, so that the reply to a whole request is not lost.
        connection.sendall(request + b"\r\n" * 200)
        connection.settimeout(0.05)
        with suppress(TimeoutError):
            assert b" 50" not in connection.recv(12)
    assert not capfd.readouterr().err
