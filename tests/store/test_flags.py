"""The flags, against a model that reads the rules straight off and looks at every earlier row."""

import random

import pytest

from hookscope.model.delivery import Envelope, ReplyOutcome, Verification
from hookscope.model.request import Arrival, Request
from hookscope.model.response import Response
from hookscope.model.verdict import Verdict
from hookscope.store import counts as count_store
from hookscope.store import deletion, deliveries, flags
from tests.support.logs import logged, request_of

VERDICTS = [Verdict.VERIFIED] * 4 + [Verdict.UNVERIFIED] * 2 + [Verdict.BAD_SIGNATURE, Verdict.STALE]


def random_verification(chance):
    order = chance.choice([None, 1, 2, 3, 4, 5, 2.5])
    event, document = chance.choice([None, *"abcdefgh"]), chance.choice([None, "x", "x", "y"])
    envelope = Envelope(event, "type", document, str(order), order, test=chance.random() < 0.1)
    return Verification(
        chance.choice(["notta"] * 5 + ["cufy"]), chance.choice(VERDICTS), Response(204), envelope
    )


def naive(workspace, tests):
    rows = logged(workspace)
    bodies = {row.id: request_of(workspace, row.id).body for row in rows}
    for row in rows:
        counted = {"verified": ["verified"], "unverified": ["verified", "unverified"]}.get(row.verdict, [])
        earlier = [
            other
            for other in rows
            if other.id < row.id
            and (other.source, other.vendor) == (row.source, row.vendor)
            and other.verdict in counted
        ]
        same = [other for other in earlier if row.event_id and other.event_id == row.event_id]
        acknowledged = [other for other in same if other.answered]
        ahead = [
            other
            for other in earlier
            if row.document_id and other.document_id == row.document_id and other.answered
            if not (
                acknowledged
                or tests[row.id]
                or tests[other.id]
                or None in (row.order_value, other.order_value)
            )
            if other.order_value > row.order_value
        ]
        holds = {
            "duplicate": acknowledged,
            "retry": same and not acknowledged,
            "conflict": same and bodies[same[0].id] != bodies[row.id],
            "out_of_order": ahead,
            "test": counted and tests[row.id],
        }
        yield (
            [code for code, true in holds.items() if true],
            (acknowledged or same)[0].id if same else None,
            max(ahead, key=lambda other: other.order_value).id if ahead else None,
        )


@pytest.mark.parametrize("seed", range(25))
def test_flags_match_the_model_through_arrivals_deletions_and_new_verdicts(workspace, seed):
    chance, log, tests = random.Random(seed), workspace.log, {}
    for _round in range(3):
        with log.writing() as db:
            rows = []
            for _arrival in range(chance.choice([10, 25, 70])):
                verification, body = random_verification(chance), chance.choice([b"a", b"a", b"b"])
                answer = chance.choice([(204, True)] * 3 + [(503, False)])
                arrival = Arrival(Request("POST", b"/", (), body), 0)
                rows.append(deliveries.new_row(chance.choice("sssst"), arrival, verification, *answer, False))
                tests[len(tests) + 1] = verification.envelope.test
            deliveries.append_all(db.conn, rows)
        check(workspace, tests)
        told = [ReplyOutcome(row.id, 200, not row.answered) for row in chance.sample(logged(workspace), 3)]
        deliveries.record_outcomes(log, told)
        check(workspace, tests)
        deletion.delete_rows(log, [row.id for row in chance.sample(logged(workspace), 5)])
        check(workspace, tests)
        revised = {row.id: random_verification(chance) for row in chance.sample(logged(workspace), 5)}
        deliveries.update_verifications(log, "s", revised)
        tests |= {number: verification.envelope.test for number, verification in revised.items()}
        flags.settle(log)
        check(workspace, tests)


def test_the_id_of_a_deleted_delivery_is_not_given_out_again(workspace):
    arrival = Arrival(Request("POST", b"/", (), b""), 0)
    row = deliveries.new_row("s", arrival, random_verification(random.Random(0)), 204, True, False)
    with workspace.log.writing() as db:
        deliveries.append_all(db.conn, [row, row])
    deletion.delete_rows(workspace.log, [2])
    with workspace.log.writing() as db:
        deliveries.append_all(db.conn, [row])
    assert [each.id for each in logged(workspace)] == [1, 3]


def check(workspace, tests):
    rows = logged(workspace)
    assert [(row.flags.codes, row.repeat_of, row.late_after) for row in rows] == list(naive(workspace, tests))
    counted = [
        (each.source, each.verdict, each.flags)
        for each in count_store.all_counts(workspace.log)
        for _ in range(each.count)
    ]
    assert sorted(counted) == sorted((row.source, row.verdict, row.flags) for row in rows)
