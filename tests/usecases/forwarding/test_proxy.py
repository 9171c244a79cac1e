import threading
from concurrent.futures import ThreadPoolExecutor

from hookscope.usecases.forwarding import controls
from tests.support.forwarding import add_destination, events, settle
from tests.support.handler import free_port
from tests.support.logs import flags, logged
from tests.support.traffic import eventually, notta_body, signature_headers, wire


def test_the_sender_gets_the_handlers_reply_and_flags_follow_it(workspace, add_source, receiver, handler):
    add_source()
    add_destination(workspace, handler.url, proxy=True, filter="-event:other")
    body, long = notta_body("a"), b"x" * (2 << 20)
    replies = iter([(503, b"later", {}), (200, long, {"X-Job": "7"}), (200, b"", {})])
    handler.answer = lambda request: next(replies)
    request = wire("/notta", body, signature_headers("notta", body))
    assert receiver.raw(request) == (503, b"later")
    settle(workspace, "failed")
    assert receiver.raw(request) == (200, long)
    assert receiver.raw(request).status == 200
    assert receiver.deliver(body, secret="forged") == 401
    assert receiver.deliver(notta_body("other")) == 204
    settle(workspace, "recovered", "accepted", "accepted", None, "filtered")
    eventually(lambda: flags(workspace)[:3] == ["", "retry", "duplicate"])
    assert [each.status for each in logged(workspace)] == [503, 200, 200, 401, 204]
    assert events(handler) == [*"aaa"]


def test_senders_do_not_wait_for_one_another(workspace, add_source, receiver, handler):
    add_source()
    add_destination(workspace, handler.url, proxy=True)
    together = threading.Barrier(8, timeout=10)
    handler.answer = lambda request: (200, b"%d" % together.wait(), {})
    with ThreadPoolExecutor(8) as senders:
        assert set(senders.map(receiver.deliver, [notta_body(f"e{n}") for n in range(40)])) == {200}
    settle(workspace, *["accepted"] * 40)
    assert len(handler.received) == 40


def test_no_handler_is_502_a_loop_ends_and_a_paused_one_queues(workspace, add_source, receiver, handler):
    for name, url in (
        ("away", f"127.0.0.1:{free_port()}"),
        ("loop", f"{receiver.url}/loop"),
        ("paused", handler.url),
    ):
        add_source(name=name)
        destination = add_destination(workspace, url, source=name, proxy=True)
    controls.pause(workspace, destination)
    assert [receiver.deliver(notta_body(), target=f"/{name}") for name in ("away", "loop", "paused")] == [
        502,
        502,
        204,
    ]
    settle(workspace, "failed", "failed", "held_loop", "due")
    controls.resume(workspace, destination)
    settle(workspace, "failed", "failed", "held_loop", "accepted")
