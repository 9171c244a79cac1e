import threading

import pytest
from msgspec.structs import replace

from hookscope.model.send_attempt import ForwardState
from hookscope.store import counts as count_store
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.forwarding.destinations import set_forward_url
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.sources.manage import change_source
from tests.support.forwarding import settle, states
from tests.support.logs import logged
from tests.support.seeding import put, signed_request
from tests.support.traffic import Client, eventually, notta_body, signature_headers

ODD_JSON = b'{ "b":1.0,  "a":"\\u00f1\\/", "id":"e1" }'


@pytest.fixture
def forwarding(add_source, handler):
    return lambda **settings: add_source(forward_url=f"{handler.url}/hooks", **settings)


def bodies(handler):
    return [each.body for each in handler.received]


def test_a_forward_is_untouched_and_its_reply_is_kept(workspace, forwarding, receiver, handler):
    forwarding()
    handler.answer = lambda request: (202, b"queued", {"X-Job": "7"})
    headers = [*signature_headers("notta", ODD_JSON), ("X-A", "1"), ("x-a", "2"), ("X_Ruc", "1")]
    assert receiver.post("/notta?a=1&a=2&b=%2F+x&c", ODD_JSON, headers) == 204
    settle(workspace, ForwardState.ACCEPTED)
    [got] = handler.received
    assert (got.body, got.target) == (ODD_JSON, "/hooks?a=1&a=2&b=%2F+x&c")
    assert [pair for pair in got.headers if pair[0] not in ("Host", "Content-Length")][:-1] == headers
    [reply] = send_history(workspace, 1).replies
    assert (reply.response.status, reply.response.body) == (202, b"queued")
    assert (b"X-Job", b"7") in reply.response.headers
    assert count_store.change_counters(workspace.log).edits == 0, (
        "A reply must not make every view search again."
    )


def test_a_slow_handler_gets_them_in_order_and_holds_up_nobody(
    workspace, forwarding, add_source, receiver, handler
):
    forwarding()
    add_source(name="other", forward_url=f"{handler.url}/other")
    released = threading.Event()
    handler.answer = lambda request: 204 if request.target == "/other" or released.wait(20) else 500
    sent = [notta_body(f"e{number}") for number in range(3)]
    assert [receiver.deliver(body) for body in sent] == [204] * 3
    receiver.deliver(notta_body("elsewhere"), target="/other")
    settle(workspace, ForwardState.DUE, ForwardState.DUE, ForwardState.DUE, ForwardState.ACCEPTED)
    released.set()
    settle(workspace, *[ForwardState.ACCEPTED] * 4)
    assert [each.body for each in handler.received if each.target == "/hooks"] == sent


def test_forgeries_repeats_and_imports_stay_behind(workspace, forwarding, receiver, handler):
    forwarding()
    receiver.deliver(notta_body(), secret="forged")
    receiver.deliver(notta_body())
    receiver.deliver(notta_body())
    put(workspace, signed_request(notta_body("imported")), into="import/case")
    receiver.deliver(notta_body("last"))
    settle(workspace, None, ForwardState.ACCEPTED, ForwardState.HELD_REPEAT, None, ForwardState.ACCEPTED)
    assert bodies(handler) == [notta_body(), notta_body("last")]


def test_repeats_and_unverified_deliveries_go_on_request(workspace, forwarding, receiver, handler):
    source = forwarding(secret=None, forward_repeats=True)
    receiver.deliver(notta_body("unasked"))
    change_source(workspace, replace(source, forward_unverified=True))
    receiver.deliver(notta_body())
    receiver.deliver(notta_body())
    settle(workspace, None, ForwardState.ACCEPTED, ForwardState.ACCEPTED)
    assert bodies(handler) == [notta_body()] * 2


def test_a_retry_of_an_event_that_was_forwarded_is_held(workspace, forwarding, start_receiver, handler):
    forwarding()
    put(workspace, signed_request(notta_body()))
    with workspace.log.writing() as db:
        db.execute("UPDATE deliveries SET answered = 0")
    start_receiver().deliver(notta_body())
    settle(workspace, ForwardState.ACCEPTED, ForwardState.HELD_REPEAT)
    assert logged(workspace)[1].flags.codes == ["retry"]


def test_history_is_not_sent_when_forwarding_is_switched_on(workspace, add_source, receiver, handler):
    add_source()
    for turn in ("first", "second"):
        receiver.deliver(notta_body(f"before the {turn}"))
        set_forward_url(workspace, "notta", handler.url)
        receiver.deliver(notta_body(turn))
        eventually(lambda: states(workspace)[-1] is ForwardState.ACCEPTED)
        set_forward_url(workspace, "notta", None)
    assert bodies(handler) == [notta_body("first"), notta_body("second")]


def test_after_a_crash_only_the_unanswered_forward_is_sent_again(workspace, forwarding, cli, handler):
    forwarding()
    released = threading.Event()
    handler.answer = lambda request: 204 if len(handler.received) <= 20 or released.wait(20) else 500
    sent = [notta_body(f"e{number}") for number in range(23)]
    for body in sent:
        put(workspace, signed_request(body))
    process, _client = cli.listen()
    eventually(lambda: len(handler.received) == 21)
    process.kill()
    process.wait()
    released.set()
    cli.listen()
    settle(workspace, *[ForwardState.ACCEPTED] * 23)
    assert bodies(handler) == [*sent[:21], *sent[20:]]


def test_a_reply_is_recorded_while_the_next_forward_hangs(workspace, forwarding, start_receiver, handler):
    forwarding()
    released = threading.Event()
    handler.answer = lambda request: 204 if b"quick" in request.body or released.wait(20) else 500
    for event in ("quick", "slow"):
        put(workspace, signed_request(notta_body(event)))
    start_receiver()
    settle(workspace, ForwardState.ACCEPTED, ForwardState.DUE)
    released.set()


def test_a_clean_restart_sends_nothing_twice(workspace, forwarding, start_receiver, handler):
    forwarding()
    for number in range(2):
        receiver = start_receiver()
        receiver.deliver(notta_body(f"e{number}"))
        eventually(lambda number=number: len(handler.received) > number)
        receiver.stop()
    assert bodies(handler) == [notta_body("e0"), notta_body("e1")]


@pytest.mark.parametrize("route", ["directly", "by name", "by a tunnel"])
def test_it_does_not_loop(workspace, add_source, receiver, handler, route):
    def relay(request):
        headers = [pair for pair in request.headers if pair[0] not in ("Host", "Content-Length")]
        return Client(receiver.port).post(request.target, request.body, headers)

    handler.answer = relay
    origin = {"directly": receiver.url, "by name": f"http://localhost:{receiver.port}"}.get(
        route, handler.url
    )
    add_source(forward_url=f"{origin}/notta", forward_repeats=True)
    receiver.deliver(notta_body())
    settle(workspace, ForwardState.FAILED, ForwardState.HELD_LOOP)
    assert "came back as #2" in send_history(workspace, 1).replies[0].response.error


def test_failed_forwards_are_found_and_sent_again(workspace, add_source, receiver, handler, cli):
    add_source(forward_url=handler.url)
    handler.answer = lambda request: 200 if b"e3" in request.body else 500
    receiver.deliver(notta_body("e1"))
    receiver.deliver(notta_body("e2"))
    receiver.deliver(notta_body("e3"))
    settle(workspace, ForwardState.FAILED, ForwardState.FAILED, ForwardState.ACCEPTED)
    assert [each.id for each in logged(workspace, "is:forward_failed")] == [1, 2]
    handler.answer = lambda request: 200
    cli("replay", "--filter", "is:forward_failed", "--forward")
    assert bodies(handler)[3:] == [notta_body("e1"), notta_body("e2")]
    assert [each.id for each in logged(workspace, "is:forwarded -is:replayed")] == [1, 2, 3]
    assert [reply["status"] for reply in cli.json("show", 2)[0]["replies"]] == [500, 200]


def test_deleting_a_delivery_in_flight_stops_nothing(workspace, forwarding, receiver, handler):
    forwarding()
    handler.answer = lambda request: delete_deliveries(workspace, [1]) or 204
    receiver.deliver(notta_body("e1"))
    receiver.deliver(notta_body("e2"))
    settle(workspace, ForwardState.ACCEPTED)
    delete_deliveries(workspace, [2])
    assert workspace.log.value("SELECT (SELECT count(*) FROM replies) + (SELECT count(*) FROM forwards)") == 0


def test_an_import_cannot_be_forwarded_on_request(workspace, forwarding, handler, cli):
    forwarding()
    put(workspace, signed_request(notta_body()), into="import/case")
    assert "no forwarding URL" in cli("replay", 1, "--forward", status=1).stderr
    assert handler.received == []
