"""The queue is read a few deliveries at a time, and a change still reaches the very next one."""

import pytest

from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.forwarding.controls import skip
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
