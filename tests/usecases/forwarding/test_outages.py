import socket
import threading
from contextlib import suppress

import pytest

from hookscope.errors import HookscopeError
from hookscope.usecases.forwarding import controls
from hookscope.usecases.forwarding.destinations import remove_destination, set_forward_url
from hookscope.usecases.forwarding.status import status_of
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.sources.secrets import add_secret
from tests.support.forwarding import add_destination, events, settle
from tests.support.handler import free_port, serving_handler
from tests.support.logs import logged
from tests.support.traffic import SECRET, eventually

pytestmark = pytest.mark.usefixtures("forwarder")


def refusing(*refused):
    return lambda request: 500 if any(f'"{each}"'.encode() in request.body for each in refused) else 204


def answers(workspace, delivery_id):
    return [each.response.status for each in send_history(workspace, delivery_id).replies]


def test_deliveries_wait_in_order_while_the_handler_restarts(workspace, add_source, arrive, forwarder):
    add_source()
    destination = add_destination(workspace, f"127.0.0.1:{(port := free_port())}/hooks")
    arrive("a", "b", "a", "c")
    assert "nothing is listening" in eventually(lambda: status_of(workspace, destination).reason)
    settle(workspace, *["due"] * 4)
    with serving_handler(port) as handler:
        settle(workspace, "accepted", "accepted", "held_repeat", "accepted")
    assert events(handler) == ["a", "b", "c"]
    assert answers(workspace, 1) == [None, 204]
    assert [(each.delivery_id, each.waiting) for each in forwarder] == [
        (1, True),
        (1, False),
        (2, False),
        (4, False),
    ]
    assert status_of(workspace, destination).state == "idle"


def test_a_busy_handler_is_waited_for_and_each_way_is_recorded_once(workspace, add_source, arrive, handler):
    add_source(forward_url=handler.url)
    statuses = iter([502, 503, 503, 504, 429, 429, 204, 404, 204])
    handler.answer = lambda request: next(statuses)
    arrive("a", "b", "c")
    settle(workspace, "accepted", "failed", "accepted")
    assert events(handler) == [*"aaaaaaa", "b", "c"]
    assert answers(workspace, 1) == [502, 503, 504, 429, 204]


def test_a_port_that_drops_every_connection_is_waited_for(workspace, add_source, arrive):
    dropped = []

    def drop():
        with suppress(OSError):
            while len(dropped) < 8:
                dropped.append(server.accept()[0].close())

    with socket.create_server(("127.0.0.1", 0)) as server:
        add_source(forward_url=f"http://127.0.0.1:{(port := server.getsockname()[1])}")
        arrive("a")
        drop()
    with serving_handler(port):
        settle(workspace, "accepted")


def test_an_event_that_keeps_crashing_the_handler_fails_and_the_rest_go(
    workspace, add_source, arrive, handler
):
    def crash_on_a(request):
        if b'"a"' in request.body:
            raise ConnectionAbortedError
        return 204

    handler.answer = crash_on_a
    add_source(forward_url=handler.url)
    arrive("a", "b")
    settle(workspace, "failed", "accepted")
    assert events(handler) == [*"aaa", "b"]


def test_a_delivery_that_verifies_late_goes_once(workspace, add_source, arrive, handler):
    source = add_source(secret="the wrong one")
    arrive("before")
    add_destination(workspace, handler.url)
    arrive("a", "b", "a")
    arrive("forged", secret="another")
    add_secret(workspace, source, SECRET)
    settle(workspace, None, "accepted", "accepted", "held_repeat", None)
    assert events(handler) == ["a", "b"]


def test_failed_clears_by_the_vendors_resend_or_a_replay_there(workspace, add_source, arrive, handler):
    add_source(forward_url=f"{handler.url}/hooks")
    handler.answer = refusing("a", "b")
    arrive("a", "b")
    settle(workspace, "failed", "failed")
    handler.answer = refusing()
    arrive("a", secret="forged")
    list(replay(workspace, ReplayPlan([3], f"{handler.url}/hooks")))
    list(replay(workspace, ReplayPlan([2], f"{handler.url}/elsewhere")))
    settle(workspace, "failed", "failed", None)
    arrive("a")
    list(replay(workspace, ReplayPlan([2], f"localhost:{handler.server_port}/hooks")))
    settle(workspace, "recovered", "accepted", None, "accepted")
    assert logged(workspace, "is:forward_failed") == []


def test_pause_step_skip_and_resume(workspace, add_source, arrive, handler):
    add_source()
    controls.pause(workspace, destination := add_destination(workspace, handler.url))
    with pytest.raises(HookscopeError, match="Nothing is waiting"):
        controls.step(workspace, destination)
    arrive("a", "b", "c", "d")
    controls.step(workspace, destination)
    settle(workspace, "accepted", "due", "due", "due")
    assert list(controls.skip(workspace, destination)) == [2]
    settle(workspace, "accepted", "skipped", "due", "due")
    controls.resume(workspace, destination)
    settle(workspace, "accepted", "skipped", "accepted", "accepted")
    controls.send_again(workspace, destination, [2, 1])
    eventually(lambda: events(handler) == [*"acdab"])


def test_it_can_stop_at_the_first_failure(workspace, add_source, arrive, handler):
    add_source()
    destination = add_destination(workspace, handler.url, stop_on_failure=True)
    handler.answer = refusing("a", "c")
    arrive("a", "b", "c", "d")
    settle(workspace, "failed", "due", "due", "due")
    assert status_of(workspace, destination).state == "stopped"
    handler.answer = refusing("c")
    controls.resume(workspace, destination)
    settle(workspace, "accepted", "accepted", "failed", "due")
    controls.skip(workspace, destination)
    settle(workspace, "accepted", "accepted", "skipped", "accepted")
    assert events(handler) == [*"aabcd"]


def test_a_breakpoint_shows_and_can_be_skipped(workspace, add_source, arrive, handler):
    add_source()
    destination, released = add_destination(workspace, handler.url), threading.Event()
    handler.answer = lambda request: 204 if b'"b"' in request.body or released.wait(20) else 500
    arrive("a", "b")
    eventually(lambda: status_of(workspace, destination).state == "slow")
    assert events(handler) == ["a"]
    controls.skip(workspace, destination)
    settle(workspace, "skipped", "accepted")
    released.set()


def test_a_timeout_is_a_failure_and_is_not_sent_again(workspace, add_source, arrive, handler):
    add_source()
    add_destination(workspace, handler.url, timeout=0.3)
    released = threading.Event()
    handler.answer = lambda request: 204 if b'"b"' in request.body or released.wait(20) else 500
    arrive("a", "b")
    settle(workspace, "failed", "accepted")
    released.set()


def test_clearing_the_url_keeps_the_queue(workspace, add_source, arrive, handler):
    add_source(forward_url=f"http://127.0.0.1:{free_port()}")
    arrive("a")
    set_forward_url(workspace, "notta", None)
    arrive("meanwhile")
    settle(workspace, "held_removed", None)
    set_forward_url(workspace, "notta", handler.url)
    settle(workspace, "accepted", None)


def test_what_waited_for_a_removed_destination_is_held_and_not_inherited(
    workspace, add_source, arrive, handler
):
    add_source()
    destination = add_destination(workspace, f"http://127.0.0.1:{free_port()}")
    arrive("a")
    remove_destination(workspace, destination)
    add_destination(workspace, handler.url)
    arrive("b")
    settle(workspace, "held_removed", "accepted")
    assert [each.id for each in logged(workspace, "is:forward_held")] == [1]
