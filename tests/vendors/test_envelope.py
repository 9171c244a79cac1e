import json

import pytest

from hookscope.model.source import Source
from hookscope.vendors.envelope import MAX_EVENTS, read_envelope, read_envelopes
from hookscope.vendors.event_content import same_content
from hookscope.vendors.payload import Payload
from tests.support.seeding import request_with

EVENTS = [{"id": "a", "dte_id": "d1", "n": 1}, {"id": "b", "dte_id": "d2", "n": 2}]


def request_of(body, *headers):
    return request_with(json.dumps(body).encode(), headers)


def read(profile, body, *headers, **fields):
    found = read_envelopes(profile, Source("s", None, **fields), Payload(request_of(body, *headers)))
    return [(each.event_id, each.document_id) for each in found]


@pytest.mark.parametrize(
    ("vendor", "body", "fields"),
    [
        (None, EVENTS, {"event_field": "0.id", "document_field": "0.dte_id"}),
        (None, EVENTS, {"event_field": "*.id", "document_field": "dte_id"}),
        (None, {"list": EVENTS}, {"event_field": "list.1.id", "document_field": "list.0.dte_id"}),
        (
            None,
            {"a": [{"b": EVENTS[:1]}, {"b": EVENTS[1:]}]},
            {"event_field": "a.0.b.0.id", "document_field": "a.*.b.*.dte_id"},
        ),
        ("notta", EVENTS, {"document_field": "0.dte_id"}),
        ("quickbooks", EVENTS, {"document_field": "0.dte_id"}),
        ("gocardless", {"events": EVENTS}, {"document_field": "events.1.dte_id"}),
        ("gocardless", {"events": EVENTS}, {"document_field": "dte_id"}),
    ],
)
def test_a_field_that_names_one_member_is_read_from_each(workspace, vendor, body, fields):
    assert read(workspace.vendors.get(vendor), body, **fields) == [("a", "d1"), ("b", "d2")]


def test_a_list_inside_one_event_is_no_batch():
    body = {"id": "e", "lines": EVENTS}
    assert read(None, body, event_field="id", document_field="lines.1.dte_id") == [("e", "d2")]


def test_events_that_share_their_deliverys_id_are_still_different_events():
    found = read(None, EVENTS, ("X-Id", "m"), event_field="header:X-Id", document_field="0.dte_id")
    assert found == [("m", "d1"), ("m/2", "d2")]


@pytest.mark.parametrize(
    ("body", "events"),
    [
        ({"events": []}, []),
        ({"events": [None, 3, "x", []]}, [(None, None)] * 4),
        ({"id": "alone", "events": "no list"}, [("alone", None)]),
    ],
)
def test_odd_batches(workspace, body, events):
    assert read(workspace.vendors.get("gocardless"), body) == events


@pytest.mark.parametrize(
    ("count", "padding", "signed", "limit"),
    [(5000, 0, True, MAX_EVENTS), (100, 0, False, 20), (100, 64, False, 100), (1000, 64, False, 500)],
)
def test_the_events_of_one_delivery_are_bounded(workspace, count, padding, signed, limit):
    payload = Payload(request_of({"events": ["x" * padding] * count}))
    batch = read_envelope(
        workspace.vendors.get("gocardless"), Source("s", None), payload, signed=signed
    ).batch
    assert (batch.size, len(batch.members)) == (count, limit)


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ({"a": {"try": 2, "b": 1}, "list": [{"at": 9, "c": 1}]}, True),
        ({"a": {"b": 1}, "list": [{"c": 1}]}, True),
        ({"a": {"try": 1, "b": "1"}, "list": [{"at": 1, "c": 1}]}, False),
        ({"a": {"try": 1, "b": 1}, "list": [{"at": 1, "c": 2}]}, False),
        (None, False),
    ],
)
def test_only_the_named_fields_may_differ(other, same):
    first = request_of({"a": {"try": 1, "b": 1}, "list": [{"at": 1, "c": 1}]})
    assert same_content(first, request_of(other), ["a.try", "list.*.at"], 1000) is same
