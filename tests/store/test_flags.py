"""The flags, against a model that reads the rules straight off and looks at every earlier event."""

import json
import random
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from hookscope.model.delivery import BatchMember, Envelope, EventBatch, ReplyOutcome, Verification
from hookscope.model.request import Arrival, Request
from hookscope.model.response import Response
from hookscope.model.verdict import Verdict
from hookscope.store import counts as count_store
from hookscope.store import deletion, deliveries, delivery_rows, flags
from tests.support.logs import logged

VERDICTS = [Verdict.VERIFIED] * 4 + [Verdict.UNVERIFIED] * 2 + [Verdict.BAD_SIGNATURE, Verdict.STALE]
VENDORS = ["plain", "plain", None, "typed", "lenient", "batched", "batched", "batched and typed"]
BODIES = [{"total": 1, "try": 1}] * 3 + [{"total": 1, "try": 2}, {"total": "1", "try": 1}]


class Event(NamedTuple):
    row: object
    envelope: Envelope
    content: object


def random_envelope(chance, vendor):
    order = chance.choice([None, 1, 2, 3, 4, 5, 2.5])
    event, document = chance.choice([None, *"abcdefgh"]), chance.choice([None, "x", "x", "y"])
    kind, test = chance.choice(["made", "made", "paid", None]), chance.random() < 0.1
    rules = "typed" in (vendor or ""), "try" if vendor == "lenient" else ""
    return Envelope(event, kind, document, str(order), order, test, *rules)


def random_verification(chance, vendors=VENDORS):
    vendor = chance.choice(vendors)
    envelope = random_envelope(chance, vendor)
    if "batched" in (vendor or ""):
        envelopes = [envelope, *(random_envelope(chance, vendor) for _ in range(chance.choice([0, 1, 3])))]
        members = tuple(BatchMember(each, chance.choice([b"a", b"a", b"b"])) for each in envelopes)
        envelope = replace(
            envelope, batch=EventBatch("events", len(members) + (chance.random() < 0.1), members)
        )
    return Verification(vendor, chance.choice(VERDICTS), Response(204), envelope)


def all_events(rows, envelopes, bodies):
    for row in rows:
        envelope, body = envelopes[row.id], bodies[row.id]
        if envelope.batch:
            yield from (Event(row, each.envelope, each.digest) for each in envelope.batch.members)
        else:
            yield Event(row, envelope, body["total"] if row.vendor == "lenient" else body)


def naive_event(event, before):
    row, own = event.row, event.envelope
    counted = {"verified": ["verified"], "unverified": ["verified", "unverified"]}.get(row.verdict, [])
    earlier = [
        other
        for other in before
        if (other.row.source, other.row.vendor) == (row.source, row.vendor) and other.row.verdict in counted
    ]
    same = [
        other
        for other in earlier
        if own.event_id and other.envelope.event_id == own.event_id
        if "typed" not in (row.vendor or "") or other.envelope.event_type == own.event_type
    ]
    acknowledged = [other for other in same if other.row.answered]
    ahead = [
        other
        for other in earlier
        if own.document_id and other.envelope.document_id == own.document_id and other.row.answered
        if not (acknowledged or own.test or other.envelope.test)
        if None not in (own.order_value, other.envelope.order_value)
        if other.envelope.order_value > own.order_value
    ]
    holds = {
        "duplicate": acknowledged,
        "retry": same and not acknowledged,
        "conflict": same and same[0].content != event.content,
        "out_of_order": ahead,
        "test": counted and own.test,
    }
    return (
        [code for code, true in holds.items() if true],
        (acknowledged or same)[0].row.id if same else None,
        max(ahead, key=lambda other: other.envelope.order_value).row.id if ahead else None,
    )


def naive_batch(size, events):
    """The flags of a batch, and how many of its events are repeats and late."""
    codes = [own for own, _repeat_of, _late_after in events]
    repeats = sum("duplicate" in own or "retry" in own for own in codes)
    late = sum("out_of_order" in own for own in codes)
    holds = {
        "duplicate": repeats == size and all("duplicate" in own for own in codes),
        "retry": repeats == size and any("retry" in own for own in codes),
        "conflict": any("conflict" in own for own in codes),
        "out_of_order": late,
        "test": all("test" in own for own in codes),
    }
    return [code for code, true in holds.items() if true], repeats, late


def check(workspace, envelopes, bodies):
    rows = logged(workspace)
    events = list(all_events(rows, envelopes, bodies))
    expected = {row.id: [] for row in rows}
    for place, event in enumerate(events):
        expected[event.row.id].append(naive_event(event, events[:place]))
    for row in rows:
        batch = envelopes[row.id].batch
        stored = delivery_rows.events_in(workspace.log, row.id) or [row]
        assert [(each.flags.codes, each.repeat_of, each.late_after) for each in stored] == expected[row.id]
        assert bool(row.batch) == bool(batch)
        if batch:
            assert (row.flags.codes, row.batch.repeats, row.batch.late) == naive_batch(
                batch.size, expected[row.id]
            )
    counted = [
        (each.source, each.verdict, each.flags)
        for each in count_store.all_counts(workspace.log)
        for _ in range(each.count)
    ]
    assert sorted(counted) == sorted((row.source, row.verdict, row.flags) for row in rows)


@pytest.mark.parametrize("seed", range(25))
def test_flags_match_the_model_through_arrivals_deletions_and_new_verdicts(workspace, seed):
    chance, log, envelopes, bodies = random.Random(seed), workspace.log, {}, {}
    vendors = chance.sample(VENDORS, 3)
    for _round in range(3):
        with log.writing() as db:
            rows = []
            for _arrival in range(chance.choice([10, 25, 70])):
                verification, body = random_verification(chance, vendors), chance.choice(BODIES)
                answer = chance.choice([(204, True)] * 3 + [(503, False)])
                arrival = Arrival(Request("POST", b"/", (), json.dumps(body).encode()), 0)
                rows.append(deliveries.new_row(chance.choice("sssst"), arrival, verification, *answer, False))
                envelopes[len(bodies) + 1], bodies[len(bodies) + 1] = verification.envelope, body
            deliveries.append_all(db.conn, rows)
        check(workspace, envelopes, bodies)
        told = [ReplyOutcome(row.id, 200, not row.answered) for row in chance.sample(logged(workspace), 3)]
        deliveries.record_outcomes(log, told)
        check(workspace, envelopes, bodies)
        deletion.delete_rows(log, [row.id for row in chance.sample(logged(workspace), 5)])
        check(workspace, envelopes, bodies)
        revised = {
            row.id: random_verification(chance, vendors) for row in chance.sample(logged(workspace), 5)
        }
        deliveries.update_verifications(log, "s", revised)
        envelopes |= {number: verification.envelope for number, verification in revised.items()}
        flags.settle(log)
        check(workspace, envelopes, bodies)


def test_the_id_of_a_deleted_delivery_is_not_given_out_again(workspace):
    arrival = Arrival(Request("POST", b"/", (), b""), 0)
    row = deliveries.new_row("s", arrival, random_verification(random.Random(0)), 204, True, False)
    with workspace.log.writing() as db:
        deliveries.append_all(db.conn, [row, row])
    deletion.delete_rows(workspace.log, [2])
    with workspace.log.writing() as db:
        deliveries.append_all(db.conn, [row])
    assert [each.id for each in logged(workspace)] == [1, 3]
