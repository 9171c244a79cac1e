"""What arrives is what is stored, whatever way it was sent."""

import gzip
import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from msgspec.structs import replace

from hookscope.model.message import MAX_BODY
from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import RuntimeConfig
from hookscope.usecases.sources.manage import change_source
from hookscope.usecases.sources.secrets import add_secret, retire_secret, secrets_of
from tests.support.logs import flags, locked, logged, request_of, verdicts
from tests.support.traffic import (
    SECRET,
    apifact_body,
    cufy_body,
    notta_body,
    read_reply,
    signature_headers,
    wire,
)


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source("notta")


def test_each_vendor_is_verified_and_read(workspace, add_source, receiver):
    add_source("apifact"), add_source("cufy")
    for vendor, body in {"notta": notta_body(), "apifact": apifact_body(), "cufy": cufy_body()}.items():
        assert receiver.deliver(body, vendor) == 204
    assert [(each.source, each.verdict, each.event_type, each.document_id) for each in logged(workspace)] == [
        ("notta", "verified", "dte.emitted", "doc-1"),
        ("apifact", "verified", "document.accepted", "doc-1"),
        ("cufy", "verified", "document.validated", "doc-1"),
    ]


@pytest.mark.parametrize(
    ("method", "target", "source"),
    [
        ("POST", "/notta/", "notta"),
        ("POST", "/notta/below?x=1", "notta"),
        ("POST", "/notta?a=1&a=2&b=%2F+x&c", "notta"),
        ("POST", "/nottax", "inbox"),
        ("POST", "/", "inbox"),
        ("PUT", "/notta", "inbox"),
        ("GET", "/notta", "inbox"),
    ],
)
def test_routing_keeps_the_target_as_sent(workspace, receiver, method, target, source):
    assert receiver.post(target, notta_body(), signature_headers("notta", notta_body()), method) == 204
    [delivery] = logged(workspace)
    assert (delivery.method, delivery.target, delivery.source, delivery.vendor) == (
        method,
        target,
        source,
        "notta",
    )


def test_bytes_and_headers_are_stored_untouched(workspace, receiver):
    receiver.post(
        "/x", bytes.fromhex("00fffe0d0a80"), [("X-A", "1"), ("x-a", "2"), ("X_Ruc", "\xe9"), ("Empty", "")]
    )
    request = request_of(workspace, 1)
    assert request.body == bytes.fromhex("00fffe0d0a80")
    assert request.headers[1:5] == ((b"X-A", b"1"), (b"x-a", b"2"), (b"X_Ruc", b"\xe9"), (b"Empty", b""))


def test_a_gzip_body_is_verified_as_sent(workspace, receiver):
    whole = gzip.compress(notta_body())
    bodies = [whole, whole[:-12], gzip.compress(b" " * (MAX_BODY + 1))]
    for body in bodies:
        receiver.deliver(body, headers=[("Content-Encoding", "gzip")])
    assert verdicts(workspace) == ["verified", "bad_payload", "bad_payload"]
    assert [request_of(workspace, number).body for number in (1, 2, 3)] == bodies


def test_a_chunked_body_is_joined(workspace, receiver):
    body = notta_body()
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:9], body[9:], b""))
    headers = [*signature_headers("notta", body), ("Transfer-Encoding", "chunked")]
    assert receiver.raw(wire("/notta", chunks, headers, length=False)).status == 204
    assert request_of(workspace, 1).body == body


def test_expect_gets_a_prompt_100(workspace, receiver):
    body = notta_body()
    with receiver.connect() as connection:
        request = wire("/notta", body, [*signature_headers("notta", body), ("Expect", "100-continue")])
        connection.sendall(request.removesuffix(body))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert read_reply(connection).status == 204
    assert verdicts(workspace) == ["verified"]


@pytest.mark.parametrize("protocol", ["h2c", "websocket"])
def test_an_offer_to_upgrade_does_not_lose_the_body(workspace, receiver, protocol):
    assert receiver.deliver(notta_body(), headers=[("Connection", "Upgrade"), ("Upgrade", protocol)]) == 204
    assert request_of(workspace, 1).body == notta_body()


def test_header_names_match_in_any_case(receiver):
    [(_name, value)] = signature_headers("notta", notta_body())
    assert receiver.post("/notta", notta_body(), [("NOTTA-SIGNATURE", value)]) == 204


def test_a_signature_with_a_byte_outside_ascii_is_malformed(workspace, receiver):
    assert receiver.post("/notta", notta_body(), [("Notta-Signature", "t=1,v1=\xe9")]) == 401
    assert verdicts(workspace) == ["malformed"]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_the_signature_holds_in_any_charset(receiver, encoding):
    assert receiver.deliver('{"id":"e","name":"Ñandú"}'.encode(encoding)) == 204


def test_a_body_over_the_vendors_limit_keeps_a_prefix(workspace, add_source, receiver):
    add_source("cufy")
    assert receiver.deliver(cufy_body().ljust(9000), "cufy") == 413
    assert request_of(workspace, 1).body == cufy_body().ljust(8192)


def test_a_huge_body_is_refused_before_it_is_sent(workspace, receiver):
    assert receiver.raw(wire("/notta", b"start", [("Content-Length", 10**12)], length=False)).status == 413
    assert (verdicts(workspace), request_of(workspace, 1).body) == (["too_large"], b"start")


def test_a_long_body_is_held_to_the_limit_of_its_sources_vendor_at_once(workspace, add_source, receiver):
    source, body = add_source("cufy", name="shop"), notta_body().ljust(200_000)
    assert receiver.raw(wire("/shop", body)[:1000]).status == 413
    change_source(workspace, replace(source, vendor="notta"))
    assert receiver.deliver(body, target="/shop") == 204
    assert (verdicts(workspace), request_of(workspace, 2).body) == (["too_large", "verified"], body)


def test_a_length_with_thousands_of_leading_zeros(workspace, receiver):
    length = [("Content-Length", "0" * 5000 + "100000")]
    assert receiver.raw(wire("/x", b"a" * 100_000, length, length=False)).status == 204
    assert verdicts(workspace) == ["unverified"]


def test_a_forgery_does_not_flag_the_real_event(workspace, receiver):
    receiver.deliver(notta_body(at="2030-01-01T00:00:00Z"), secret="guess")
    receiver.deliver(notta_body())
    assert (verdicts(workspace), flags(workspace)) == (["bad_signature", "verified"], ["", ""])


def test_order_values_never_compare_as_text(workspace, add_source, receiver):
    add_source("cufy")
    for event, version in (("a", 9), ("b", 10), ("c", 2)):
        receiver.deliver(cufy_body(event, version), "cufy")
    for event, at in (
        ("a", "2026-08-25T16:00:00Z"),
        ("b", "2026-08-25T12:00:00-04:00"),
        ("c", "2026-08-25T16:00:01Z"),
    ):
        receiver.deliver(notta_body(event, at=at))
    assert flags(workspace) == ["", "", "out_of_order", "", "", ""]


def test_flags_hold_across_a_restart(workspace, start_receiver):
    first = start_receiver()
    first.deliver(notta_body())
    first.stop()
    start_receiver().deliver(notta_body())
    assert flags(workspace) == ["", "duplicate"]


def test_of_simultaneous_copies_exactly_one_is_first(workspace, receiver):
    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(receiver.deliver, [notta_body()] * 40)) == {204}
    assert flags(workspace) == ["", *["duplicate"] * 39]


def test_a_rule_counts_attempts_that_share_a_commit(workspace, receiver):
    receiver.service.apply(RuntimeConfig(rules={"notta": ReplyRule(500, first_attempts=3)}))
    with ThreadPoolExecutor(20) as pool:
        with locked(workspace):
            statuses = [pool.submit(receiver.deliver, notta_body()) for _each in range(20)]
            wait(statuses, 0.3)
        assert sorted(status.result() for status in statuses) == [204] * 17 + [500] * 3
    assert flags(workspace) == ["", *["retry"] * 3, *["duplicate"] * 16]


def test_a_change_of_secret_reaches_the_very_next_delivery(workspace, notta, receiver):
    assert receiver.deliver(notta_body("a"), secret="new") == 401
    add_secret(workspace, notta, "new\n")
    assert receiver.deliver(notta_body("b"), secret="new") == 204
    retire_secret(workspace, secrets_of(workspace, notta)[0])
    assert receiver.deliver(notta_body("c"), secret=SECRET, at=int(time.time()) + 1) == 401
