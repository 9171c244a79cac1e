"""The queue is read a few deliveries at a time, and a change still reaches the very next one."""

import pytest

from hookscope.model.send_attempt import ForwardState
from hookscope.store import forwards
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.forwarding.controls import resume, skip
from hookscope.usecases.forwarding.worker import run_forwarder
from tests.support.forwarding import add_destination, events
from tests.support.traffic import eventually


@pytest.mark.parametrize("remove", ["skip", "delete"])
def test_what_is_taken_out_while_the_last_is_handled_does_not_leave(
    workspace, add_source, handler, arrive, remove
):
    add_source()
    destination = add_destination(workspace, handler.url)
    arrive("a", "b", "c")

    def answer(request):
        if b'"a"' in request.body:
            skip(workspace, destination, [2]) if remove == "skip" else delete_deliveries(workspace, [2])
        return 204

    handler.answer = answer
    with run_forwarder(workspace):
        eventually(lambda: "c" in events(handler))
    assert events(handler) == ["a", "c"]


def test_a_failure_that_is_resumed_while_the_queue_is_read_is_not_overtaken(
    workspace, add_source, handler, arrive, monkeypatch
):
    add_source()
    destination = add_destination(workspace, handler.url, stop_on_failure=True)
    arrive("a", "b")
    handler.answer = lambda request: 500 if len(handler.received) == 1 else 204
    read = forwards.next_due

    def read_and_resume(*arguments):
        due = read(*arguments)
        if forwards.in_state(workspace.log, destination.id, ForwardState.FAILED):
            resume(workspace, destination)
        return due

    monkeypatch.setattr(forwards, "next_due", read_and_resume)
    with run_forwarder(workspace):
        eventually(lambda: len(handler.received) == 3)
    assert events(handler) == ["a", "a", "b"]
