"""A delivery is withheld only if the handler has accepted every event in it."""

import base64
import hmac

import pytest

from hookscope.usecases.sources.manage import reverify_source
from tests.support.batches import put_batch
from tests.support.documents import listed
from tests.support.forwarding import add_destination, settle
from tests.support.handler import serving_handler
from tests.support.logs import flags
from tests.support.seeding import put, request_with
from tests.support.traffic import SECRET

A, B, C = (f"{event} created PM{event} 1" for event in "abc")


def put_topic(workspace, topic):
    signature = base64.b64encode(hmac.digest(SECRET.encode(), b'{"id":7}', "sha256")).decode()
    headers = {"X-Shopify-Hmac-Sha256": signature, "X-Shopify-Event-Id": "one", "X-Shopify-Topic": topic}
    put(workspace, request_with(b'{"id":7}', headers.items()), "shopify")


@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_batch_with_any_new_event_is_forwarded(add_source, workspace, handler, request, one_by_one):
    add_source("gocardless")
    add_destination(workspace, handler.url, source="gocardless")
    sent, held = "accepted", "held_repeat"
    plan = [((A,), sent), ((A, B), sent), ((B, A), held), ((B, C, A), sent), ((C,), held), ((), sent)]
    plan.append(((A, f"{C} note=added"), sent))
    for count, (events, _state) in enumerate(plan, 1):
        put_batch(workspace, *events)
        if one_by_one or count == len(plan):
            request.getfixturevalue("forwarder")
            settle(workspace, *(state for _events, state in plan[:count]))
    assert len(handler.received) == 5


def test_a_failed_batch_is_recovered_once_all_its_events_are_accepted(add_source, workspace, forwarder):
    add_source("gocardless")
    statuses = iter([400, 204, 204])
    with serving_handler(answer=lambda _request: next(statuses)) as handler:
        add_destination(workspace, handler.url, source="gocardless")
        put_batch(workspace, A, B)
        put_batch(workspace, A)
        settle(workspace, "failed", "accepted")
        put_batch(workspace, C, B)
        settle(workspace, "recovered", "accepted", "accepted")


def test_shopifys_topics_are_different_events_under_one_id(add_source, workspace, handler, forwarder):
    add_source("shopify")
    add_destination(workspace, handler.url, source="shopify")
    for topic in ("orders/create", "orders/paid", "orders/updated", "orders/paid"):
        put_topic(workspace, topic)
    settle(workspace, "accepted", "accepted", "accepted", "held_repeat")
    assert flags(workspace) == ["", "", "", "duplicate"]
    assert len(listed(workspace)[0].timeline.events) == 3


def test_rows_that_were_flagged_by_the_id_alone_are_right_once_judged_again(add_source, workspace):
    add_source("shopify")
    for topic in ("orders/create", "orders/paid", "orders/paid"):
        put_topic(workspace, topic)
    with workspace.log.writing() as db:
        db.execute("UPDATE deliveries SET id_per_type = 0, flags = id > 1, repeat_of = nullif(id > 1, 0)")
    reverify_source(workspace, "shopify")
    assert flags(workspace) == ["", "", "duplicate"]
