"""A request is verified however oddly it is written, unless the end of its body is in doubt."""

import socket
import ssl

import pytest

from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import RuntimeConfig
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.reverify import reverify_all
from hookscope.usecases.diagnosis.verdict_text import remarks
from tests.support.logs import flags, locked, logged, request_of, verdicts
from tests.support.traffic import eventually, notta_body, read_reply, signature_headers, wire

BODY = notta_body()
LENGTH = b"Content-Length: %d\r\n" % len(BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n"
HOST = b"Host: test\r\n"


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source()


def signed(old=b"", new=b"", body=BODY, target="/notta"):
    return wire(target, BODY, signature_headers("notta", BODY)).replace(BODY, body).replace(old, new)


def said_of_newest(workspace):
    return " ".join(remark.text for remark in remarks(inspect(workspace, logged(workspace)[-1].id)))


def test_odd_requests_are_verified_and_remarked_on(workspace, receiver):
    chunks = b"%x\r\n%s\r\n0\r\nX-Sum: 1\r\n\r\n" % (len(BODY), BODY)
    for request, remark in [
        (signed(HOST, HOST + b"Content-Type: a/b\r\n" * 2), "Content-Type header is repeated"),
        (signed(HOST, HOST + b"User-Agent: a\r\n" * 2), "User-Agent header is repeated"),
        (signed(HOST, HOST * 2), "Host header is repeated"),
        (signed(LENGTH, LENGTH * 2), "Content-Length header is repeated"),
        (signed(HOST, b""), "no Host"),
        (signed(b"/notta", "/notta?año=1".encode()), "should be escaped"),
        (signed(b"/notta", b"/notta?a=b c"), "should be escaped"),
        (signed(b"Signature: ", b"Signature:\r\n\t"), "folded"),
        (signed(b"Signature:", b"Signature :"), "space before its colon"),
        (signed(HOST, HOST + "Contraseña: 1\r\n".encode()), "HTTP forbids"),
        (signed(b"\r\n", b"\n"), "end in LF"),
        (signed(HOST, HOST + b"Transfer-Encoding: identity\r\n"), "identity"),
        (signed(LENGTH, CHUNKED, chunks), "Trailer"),
    ]:
        assert receiver.raw(request).status == 204, request
        delivery = logged(workspace)[-1]
        assert (delivery.verdict, request_of(workspace, delivery.id).body) == ("verified", BODY)
        assert remark in said_of_newest(workspace)
    receiver.raw(signed())
    assert "refuse" not in said_of_newest(workspace)


def test_what_is_not_http_gets_one_row_and_a_closed_connection(workspace, notta, receiver):
    cases = [
        (signed(LENGTH, LENGTH + b"Content-Length: 0\r\n"), "two different ways"),
        (signed(LENGTH, LENGTH + CHUNKED, b"0\r\n\r\n"), "two different ways"),
        (signed(LENGTH, b"Content-Length: +5\r\n"), "not a number"),
        (signed(LENGTH, b"Transfer-Encoding: identity\r\n"), "does not say where"),
        (signed(LENGTH, b"Transfer-Encoding: chunked, gzip\r\n"), "does not say where"),
        (signed(LENGTH, b"Transfer-Encoding : chunked\r\n"), "in doubt"),
        (signed(LENGTH, b"Transfer-Encoding\x0b: chunked\r\n"), "in doubt"),
        (signed(LENGTH, b" " + LENGTH), "in doubt"),
        (signed(LENGTH, b"X: a\r" + LENGTH), "in doubt"),
        (signed(LENGTH, CHUNKED, b"zz\r\n"), "chunk"),
        (signed(LENGTH, CHUNKED, b"1\na\n0\n\n"), "chunk"),
        (signed(HOST, HOST * 101), "more than 100 headers"),
        (signed(HOST, b"X: %s\r\n" % (b"a" * 17_000)), "over the limit"),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "HTTP/2"),
        (b"SSH-2.0-OpenSSH_9.2\r\n", "do not start"),
    ]
    for number, (request, reason) in enumerate(cases, 1):
        with receiver.connect() as connection:
            connection.sendall(request + wire("/smuggled"))
            assert (read_reply(connection).status, connection.recv(1)) == (400, b""), request
        assert reason in said_of_newest(workspace), request
        assert request_of(workspace, number).body.startswith(request[:16_384])
    reverify_all(workspace, notta)
    assert verdicts(workspace) == ["not_http"] * len(cases)


def test_a_tls_hello_is_refused_at_once_and_named(workspace, receiver):
    with receiver.connect() as connection, pytest.raises(ssl.SSLError):
        ssl.create_default_context().wrap_socket(connection, server_hostname="localhost")
    assert "tried https" in said_of_newest(workspace)


def test_a_body_that_is_cut_short_is_never_verified(workspace, receiver):
    with receiver.connect() as connection:
        connection.sendall(signed(LENGTH, b"Content-Length: 900\r\n"))
    assert eventually(lambda: verdicts(workspace)) == ["not_http"]
    assert "closed before the end" in said_of_newest(workspace)


def test_nothing_may_follow_a_request_that_a_proxy_could_have_read_otherwise(workspace, receiver):
    with receiver.connect() as connection:
        connection.sendall(signed(HOST, HOST + b"Transfer-Encoding: identity\r\n") + wire("/smuggled"))
        assert (read_reply(connection).status, connection.recv(1)) == (204, b"")
    assert verdicts(workspace) == ["verified"]


def test_requests_sent_ahead_are_answered_in_order_after_the_client_stops_sending(workspace, receiver):
    with receiver.connect() as connection:
        connection.sendall(signed() + wire("/notta", BODY) + signed())
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as replies:
            assert [line.split()[1] for line in replies if b"HTTP" in line] == [b"204", b"401", b"204"]
    assert flags(workspace) == ["", "", "duplicate"]


def test_other_spellings_of_a_sources_path_reach_it(workspace, receiver):
    targets = ["//notta", "/Notta", "/%6eotta", "/./notta/x", "HTTP://host//NOTTA?a"]
    assert {receiver.deliver(BODY, target=target) for target in targets} == {204}
    assert [(row.source, row.target) for row in logged(workspace)] == [("notta", each) for each in targets]


def test_the_inbox_names_the_source_of_a_near_miss(workspace, receiver):
    for method, target, near in [
        ("POST", "/webhooks/notta", True),
        ("POST", "/notta-webhook", True),
        ("POST", "/nota", True),
        ("PUT", "/notta", True),
        ("POST", "/other?from=notta", False),
    ]:
        receiver.post(target, BODY, signature_headers("notta", BODY), method)
        assert ("meant for the source notta" in said_of_newest(workspace)) == near, target


def test_the_resend_of_a_sender_that_hung_up_is_a_retry(workspace, receiver):
    with locked(workspace), receiver.connect() as connection:
        connection.sendall(signed())
    eventually(lambda: [row for row in logged(workspace) if not row.answered])
    assert "hung up" in said_of_newest(workspace)
    receiver.deliver(BODY), receiver.deliver(BODY)
    assert flags(workspace) == ["", "retry", "duplicate"]


def test_a_resend_that_came_before_the_hang_up_was_known_becomes_a_retry(workspace, receiver):
    receiver.service.apply(RuntimeConfig(rules={"notta": ReplyRule(delay=0.3, first_attempts=1)}))
    with receiver.connect() as connection:
        connection.sendall(signed())
        eventually(lambda: logged(workspace))
        receiver.deliver(BODY)
    eventually(lambda: flags(workspace) == ["", "retry"])
