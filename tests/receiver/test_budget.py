"""No stranger can use up the room that a real delivery needs, or fill the disk."""

import json
import time

import pytest

from hookscope.model.request import Request
from hookscope.receiver.probe import expecting_probe
from hookscope.usecases.deliveries.overview import overview
from hookscope.vendors.signing.signature import sign
from hookscope.vendors.signing.signed_bytes import SigningContext
from tests.support.logs import logged
from tests.support.traffic import SECRET, notta_body, signature_headers


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source()


def fill(send):
    assert any(send(size) == 429 for size in [9000] * 10)
    assert any(send(size) == 429 for size in [0] * 20)


def test_each_source_has_its_own_room_and_a_reserve(workspace, add_source, start_receiver):
    add_source(name="other")
    receiver = start_receiver(unsigned_bytes=30_000, reserved_bytes=100_000)
    fill(lambda size: receiver.post("/x", b"a" * size))
    assert receiver.raw(b"\x16\x03junk").status == 429
    assert receiver.post("/notta", b"unsigned") == 401
    fill(lambda size: receiver.post("/notta", b"a" * size))
    assert receiver.post("/other", b"unsigned") == 401
    assert receiver.deliver(notta_body().ljust(70_000), secret="rotated") == 429
    assert receiver.deliver(notta_body(), secret="rotated") == 401
    assert logged(workspace)[-1].verdict == "bad_signature"
    fill(lambda size: receiver.deliver(notta_body().ljust(size * 3), secret="guess"))
    assert receiver.deliver(notta_body()) == 204


def test_only_an_expected_probe_gets_into_a_full_inbox(workspace, start_receiver):
    receiver = start_receiver(unsigned_bytes=0)
    with expecting_probe(workspace.folders.data) as name:
        assert receiver.post(f"/{name}", method="GET") == 204
        assert receiver.post(f"/hookscope-probe-{'0' * 24}", method="GET") == 429
    assert receiver.post(f"/{name}", method="GET") == 429


def test_copies_of_a_signed_delivery_are_bounded_and_nothing_new_is_refused(workspace, start_receiver):
    receiver, body, at = start_receiver(copy_bytes=25_000), notta_body().ljust(10_000), int(time.time())
    [(name, signature)] = signature_headers("notta", body, at=at)

    def replay(number):  # What is not signed is the sender's to vary.
        return receiver.post(f"/notta?{number}", body, [(name, f"{signature},x={number}")])

    assert [replay(number) for number in range(6)] == [204] * 4 + [429] * 2
    assert overview(workspace).counters.refused == 2
    assert receiver.deliver(body, at=at + 1) == 204  # The vendor's own retry.
    assert receiver.deliver(notta_body("new").ljust(50_000)) == 204
    with workspace.log.writing() as db:
        db.execute("DELETE FROM deliveries WHERE id = 4")
    assert [replay(6), replay(7)] == [204, 429]


def signed_get(workspace, vendor, target):
    context = SigningContext(f"https://hooks.example.com{target}")
    request = Request("GET", target.encode(), (), b"")
    return sign(workspace.vendors.get(vendor).signature, request, SECRET, 1, context=context)


def test_events_that_differ_only_in_a_signed_query_are_not_copies(workspace, add_source, start_receiver):
    add_source("twilio", signed_url="https://hooks.example.com/twilio")
    receiver = start_receiver(copy_bytes=0)

    def send(number):
        request = signed_get(workspace, "twilio", f"/twilio?MessageSid=SM{number}&MessageStatus=sent")
        headers = [(name.decode(), value.decode()) for name, value in request.headers]
        return receiver.post(request.target.decode(), b"", headers, "GET")

    assert 429 not in [send(number) for number in range(6)]
    assert [each.verdict for each in logged(workspace)] == ["verified"] * 6
    assert send(5) == 429


def adyen_item(number):
    return {"NotificationRequestItem": {"pspReference": f"p{number}", "eventCode": "AUTHORISATION"}}


PARTLY_SIGNED = {
    "adyen": lambda number: {"notificationItems": [adyen_item(number)]},
    "mailgun": lambda number: {"signature": {"token": f"t{number}"}, "event-data": {"event": "opened"}},
    "mercadopago": lambda number: {"id": number, "action": "payment.updated"},
    "rfc9421-hmac": lambda number: {"id": number},
    "wompi": lambda number: {"data": {"id": number}, "signature": {"properties": ["id"]}},
}
HEX_SECRET = "ab" * 32


@pytest.fixture
def sender_for(workspace, add_source, start_receiver):
    """Returns functions that sign a document as a vendor, and post it to a log with no room for copies."""

    def start(vendor):
        url = f"https://hooks.example.com/{vendor}"
        add_source(vendor, secret=HEX_SECRET, signed_url=url)
        receiver, scheme = start_receiver(copy_bytes=0), workspace.vendors.get(vendor).signature

        def signed(document, number=0):
            headers = (b"Content-Type", b"application/json"), (b"x-request-id", b"r%d" % number)
            request = Request("POST", f"/{vendor}".encode(), headers, json.dumps(document).encode())
            return sign(scheme, request, HEX_SECRET, int(time.time()), context=SigningContext(url))

        def post(request, body=None):
            headers = [(name.decode(), value.decode()) for name, value in request.headers]
            return receiver.post(request.target.decode(), body or request.body, headers)

        return signed, post

    return start


@pytest.mark.parametrize("vendor", PARTLY_SIGNED)
def test_a_replay_is_a_copy_whatever_it_adds_to_a_body_that_is_not_signed_whole(
    workspace, sender_for, vendor
):
    signed, post = sender_for(vendor)
    captured = signed(PARTLY_SIGNED[vendor](0))
    padded = [b'%s, "padding": %d}' % (captured.body[:-1], number) for number in range(4)]
    statuses = [post(captured), *(post(captured, body) for body in padded)]
    assert statuses[2:] == [401 if vendor == "rfc9421-hmac" else 429] * 3
    assert all(post(signed(PARTLY_SIGNED[vendor](number), number)) < 300 for number in range(1, 5))
    assert [each.verdict for each in logged(workspace)[-4:]] == ["verified"] * 4


def test_a_batch_is_a_copy_only_if_each_of_its_signed_members_came_before(sender_for):
    signed, post = sender_for("adyen")

    def send(*numbers):
        return post(signed({"notificationItems": [adyen_item(number) for number in numbers]}))

    assert [send(0), send(1, 2), send(2, 1), send(1, 1, 1), send(1, 3)] == [200, 200, 429, 429, 200]
