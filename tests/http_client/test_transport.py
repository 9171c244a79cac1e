import base64
import select
import socket
import ssl
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from hookscope.errors import Cancelled
from hookscope.http_client import transport
from hookscope.http_client.client import new_client
from hookscope.model.request import Request
from hookscope.model.response import MAX_RESPONSE, SendFailure
from tests.support.certificates import self_signed
from tests.support.handler import free_port, serving_handler
from tests.support.platforms import not_under_wine, only_on_windows

POST = Request("POST", b"/in?a=%2F+b", ((b"Host", b"vendor"), (b"X-A", b"1"), (b"x-a", b"\xf1")), b"\0\xff")


@contextmanager
def answering(reply, hang=False):
    """A server that gives each connection's first request these bytes, and then closes it."""
    received, done = [], threading.Event()

    def serve():
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection:
                    received.append(connection.recv(65536))
                    connection.sendall(reply)
                    done.wait(hang * 10)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{server.getsockname()[1]}", received
        done.set()


def send(url, request=POST, timeout=10, **options):
    with new_client(timeout) as client:
        return client.send(request, url, **options)


def test_the_bytes_on_the_wire():
    with answering(b"HTTP/1.1 204 No Content\r\n\r\n") as (address, received):
        send(f"{address}/ñ")
        send(f"{address}?own=1", host=b"app.test")
    rest = b"\r\nX-A: 1\r\nx-a: \xf1\r\nContent-Length: 2\r\n\r\n\0\xff"
    assert received == [
        b"POST /%C3%B1?a=%2F+b HTTP/1.1\r\nHost: " + address.encode() + rest,
        b"POST /?own=1 HTTP/1.1\r\nHost: app.test" + rest,
    ]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (b"HTTP/1.0 200 OK\r\n\r\nto the end", (200, b"to the end", None)),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n", (200, b"a", None)),
        (b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 401 No\r\nContent-Length: 1\r\n\r\nx", (401, b"x", None)),
        (b"HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\nok", (204, b"", None)),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", (None, b"", SendFailure.CLOSED_EARLY)),
        (b"", (None, b"", SendFailure.CLOSED_EARLY)),
        (b"-ERR unknown command\r\n", (None, b"", SendFailure.NOT_HTTP)),
    ],
)
def test_replies_as_servers_give_them(reply, expected):
    with answering(reply) as (address, _received):
        response = send(address)
    assert (response.status, response.body, response.failure) == expected


def test_a_long_reply_is_cut(handler):
    handler.answer = lambda request: (200, b"x" * (MAX_RESPONSE + 1), {})
    response = send(handler.url)
    assert (len(response.body), response.cut) == (MAX_RESPONSE, True)


def test_no_connection_and_no_answer_are_told_apart():
    assert send(f"localhost:{free_port()}").failure is SendFailure.UNREACHABLE
    with answering(b"HTTP/1.1 200 OK\r\n", hang=True) as (address, _received):
        assert send(address, timeout=0.2).failure is SendFailure.TIMED_OUT


def test_waiting_can_be_given_up():
    def give_up():
        raise Cancelled

    with answering(b"", hang=True) as (address, _received), pytest.raises(Cancelled):
        send(address, on_wait=give_up)


@pytest.mark.parametrize("header", [(b"A", b"1\r\nB: 2"), (b"A b", b"1"), (b"A", b"\0"), (b"", b"1")])
def test_a_header_cannot_become_two(handler, header):
    assert send(handler.url, Request("POST", b"/", (header,), b"")).failure is SendFailure.INVALID
    assert handler.received == []


def test_the_environments_proxy_is_used_except_on_loopback(handler, monkeypatch):
    with answering(b"HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n") as (address, received):
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://me:p%40ss@{address}")
        monkeypatch.setenv("no_proxy", "")
        assert send(handler.url).status == 204
        assert send("http://app.invalid/x").status == 403
        assert "the proxy answered 403" in send("https://app.invalid/x").error
    assert [each.split(b"\r\n")[0] for each in received] == [
        b"POST http://app.invalid/x?a=%2F+b HTTP/1.1",
        b"CONNECT app.invalid:443 HTTP/1.1",
    ]
    assert all(base64.b64encode(b"me:p@ss") in each for each in received)


@pytest.fixture
def tls_handler(tmp_path):
    (tmp_path / "server.pem").write_bytes(self_signed("127.0.0.1"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    with serving_handler(tls=context) as handler:
        yield handler


def as_if_elsewhere(monkeypatch):
    monkeypatch.setattr(transport, "is_loopback", lambda url: False)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)


def test_a_self_signed_certificate_works_only_on_loopback(tls_handler, monkeypatch):
    with new_client(10) as client:
        assert [client.send(POST, tls_handler.url).status for _turn in range(2)] == [204, 204]
    as_if_elsewhere(monkeypatch)
    assert "certificate is not trusted" in send(f"{tls_handler.url}/elsewhere").error


@not_under_wine("Wine 8 cannot check a certificate against further roots.")
def test_a_self_signed_certificate_works_elsewhere_once_trusted(tls_handler, tmp_path, monkeypatch):
    as_if_elsewhere(monkeypatch)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
    assert send(f"{tls_handler.url}/elsewhere").status == 204


@contextmanager
def tunnelling_to(port):
    """A proxy that joins one CONNECT to a loopback port. Yields its address, and the request's first line."""
    asked = []

    def serve():
        with server.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as upstream:
            asked.append(client.recv(65536).split(b"\r\n")[0].decode())
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other = {client: upstream, upstream: client}
            with suppress(OSError):
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{server.getsockname()[1]}", asked


@not_under_wine("Wine 8 cannot check a certificate against further roots.")
def test_an_https_handler_is_reached_through_one_tunnel_of_the_proxy(tls_handler, tmp_path, monkeypatch):
    as_if_elsewhere(monkeypatch)
    with tunnelling_to(tls_handler.server_port) as (address, asked), new_client(10) as client:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
        monkeypatch.setenv("https_proxy", address)
        monkeypatch.setenv("no_proxy", "")
        assert [client.send(POST, f"{tls_handler.url}/tunnelled").status for _turn in range(2)] == [204, 204]
    assert asked == [f"CONNECT 127.0.0.1:{tls_handler.server_port} HTTP/1.1"]
    assert [each.body for each in tls_handler.received] == [POST.body] * 2


@only_on_windows("Other systems refuse a connection at once.")
def test_localhost_does_not_wait_for_an_address_that_takes_no_connection(handler, monkeypatch):
    port = int(handler.url.rpartition(":")[2].partition("/")[0])
    both = [
        each
        for host in ("::1", "127.0.0.1")
        for each in socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)
    ]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_arguments: both)
    with ExitStack() as stack:
        # With its backlog full it is as silent as a closed port on Windows, which Wine does not imitate.
        stack.enter_context(socket.create_server(("::1", port), family=socket.AF_INET6, backlog=1))
        for _each in range(4):
            (waiting := stack.enter_context(socket.socket(socket.AF_INET6))).setblocking(False)
            waiting.connect_ex(("::1", port))
        response = stack.enter_context(new_client(2)).send(POST, f"http://localhost:{port}/")
    assert response.status == 204
    assert response.seconds < 1.9  # It did not spend its whole timeout on ::1.
