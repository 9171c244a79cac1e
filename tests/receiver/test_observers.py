"""Work beside the writer hears of each commit, and may answer in the receiver's place."""

import http.client

import pytest

from hookscope.model.response import Response
from hookscope.receiver.observer import Observer
from tests.support.logs import flags, logged
from tests.support.traffic import eventually, notta_body, read_reply, signature_headers, wire


class Proxy(Observer):
    def __init__(self):
        self.seen = []

    def will_proxy(self, source, arrival, verification):
        return arrival.request.target.endswith(b"/proxied")

    def committed(self, deliveries):
        self.seen += deliveries

    def delivery(self, number):
        return eventually(lambda: self.seen[number - 1 :])[0]


@pytest.fixture
def proxy():
    return Proxy()


@pytest.fixture
def receiver(add_source, start_receiver, proxy):
    add_source()
    return start_receiver(observers=[proxy])


def send_proxied(receiver, event="evt_1"):
    connection, body = receiver.connect(), notta_body(event)
    connection.sendall(wire("/notta/proxied", body, signature_headers("notta", body)))
    return connection


def test_the_sender_gets_the_handlers_response_and_holds_nobody_up(workspace, receiver, proxy):
    with send_proxied(receiver) as connection:
        waiting = proxy.delivery(1)
        assert [(row.status, row.answered) for row in logged(workspace)] == [(None, False)]
        assert receiver.deliver(notta_body()) == 204
        repeat = proxy.delivery(2)
        assert (repeat.id, repeat.flags.codes, repeat.first_id, repeat.respond) == (2, ["retry"], 1, None)
        headers = ((b"Set-Cookie", b"a"), (b"Set-Cookie", b"b"), (b"Transfer-Encoding", b"chunked"))
        waiting.respond(Response(201, headers, b"made", seconds=30))
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            assert (response.status, response.read()) == (201, b"made")
            assert response.headers.get_all("Set-Cookie") == ["a", "b"]
    eventually(lambda: flags(workspace) == ["", "duplicate"])
    assert (logged(workspace)[0].status, logged(workspace)[0].answered) == (201, True)


@pytest.mark.parametrize(("given", "told"), [(500, 500), (None, 502)])
def test_a_resend_after_the_handlers_refusal_is_a_retry(workspace, receiver, proxy, given, told):
    with send_proxied(receiver) as connection:
        proxy.delivery(1).respond(Response(given))
        assert read_reply(connection).status == told
    assert receiver.deliver(notta_body()) == 204
    assert ([row.status for row in logged(workspace)], flags(workspace)) == ([told, 204], ["", "retry"])


def test_an_observer_that_fails_leaves_no_sender_waiting(receiver, proxy):
    proxy.seen = None
    with send_proxied(receiver) as connection:
        assert read_reply(connection).status == 502
    assert receiver.deliver(notta_body()) == 204
