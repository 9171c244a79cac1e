import random

import pytest

from hookscope.model.clock import now_ms
from hookscope.store import deletion
from hookscope.store.failure_streaks import across_blocks, read_block
from hookscope.text import local_time, rfc3339
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.sources.secrets import add_secret, remove_secret
from hookscope.usecases.traffic.chart import traffic_chart
from hookscope.usecases.traffic.incidents import find_incidents
from tests.support.outcomes import NEXT_SECRET, START, deliver
from tests.support.traffic import notta_body


def found(workspace, text=""):
    return [(each.streak.reason, each.streak.count, each.total) for each in find_incidents(workspace, text)][
        ::-1
    ]


def test_an_incident_stays_on_record_after_its_deliveries_verify(workspace, add_source, cli):
    source = add_source()
    deliver(workspace, "v" * 230 + "r" * 38, gap=250)
    start, end = local_time(START + 57_500, precision="seconds"), local_time(START + 66_750)[11:19]
    [before] = find_incidents(workspace)
    assert before.sentence() == f"Every Notta delivery was refused from {start} to {end} (38)."

    secret = add_secret(workspace, source, NEXT_SECRET)
    deliver(workspace, "vv", at=now_ms() + 1)
    remove_secret(workspace, secret)

    assert not find_deliveries(workspace, Query("is:refused"))
    assert traffic_chart(workspace).totals == {"refused": 38, "verified": 232}
    [after] = cli.json("incidents")
    assert after["message"] == (
        f"Every Notta delivery was refused from {start} to {end} (38), until a secret was added. "
        "Bad signature. All have verified since."
    )
    assert list(find_deliveries(workspace, Query(after["filter"]))) == list(range(231, 269))
    deletion.delete_rows(workspace.log, range(231, 269))
    assert cli.json("incidents") == []


def test_a_secret_that_came_after_the_recovery_is_not_said_to_have_ended_it(workspace, add_source):
    source = add_source()
    deliver(workspace, "rrfrv")
    add_secret(workspace, source, NEXT_SECRET)
    [incident] = find_incidents(workspace)
    assert incident.sentence().endswith("(4).")
    assert incident.detail == "Bad signature. 3 have verified since."


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("rrvvvvvrr", []),
        ("rrvvvvrr", [("bad_signature", 4, 8)]),
        ("rrrvvvvvrrr", [("bad_signature", 3, 3)] * 2),
        ("rrrsssxxx", [("bad_signature", 3, 3), ("stale", 3, 3), (500, 3, 3)]),
        ("v" * 252 + "rrvvvvrr" + "v" * 260, [("bad_signature", 4, 8)]),
        ("r" * 600, [("bad_signature", 600, 600)]),
    ],
    ids=range(6),
)
def test_like_failures_with_few_others_between_make_one_incident(workspace, add_source, letters, expected):
    add_source()
    deliver(workspace, letters)
    assert found(workspace) == expected


def test_incidents_do_not_depend_on_where_blocks_end(workspace, add_source):
    add_source()
    deliver(workspace, "".join(random.Random(1).choices("vx", [3, 1], k=300)))

    def streaks(size):
        blocks = (read_block(workspace.log, range(start, start + size)) for start in range(0, 301, size))
        return across_blocks(blocks)

    assert streaks(7) == streaks(13) == streaks(301) != []


def test_other_sources_do_not_break_an_incident_but_an_idle_hour_does(workspace, add_source):
    add_source(), add_source("notta", "other")
    deliver(workspace, "rr")
    deliver(workspace, "v" * 20, source="other")
    deliver(workspace, "rr", at=START + 30_000)
    deliver(workspace, "rrr", at=START + 7_200_000)
    assert found(workspace) == [("bad_signature", 4, 4), ("bad_signature", 3, 3)]
    assert found(workspace, "source:other") == []
    assert found(workspace, f"source:NOTTA since:{rfc3339(START + 60_000)}") == [("bad_signature", 3, 3)]


def test_an_import_is_not_said_to_have_been_refused(workspace):
    deliver(workspace, "fvff", source="import/friday")
    [incident] = find_incidents(workspace)
    assert incident.sentence().startswith("3 of 4 friday deliveries failed verification from")


def test_over_real_http_a_wrong_secret_becomes_an_incident_that_the_right_one_ends(
    workspace, add_source, receiver
):
    source = add_source()
    for number in range(4):
        assert receiver.deliver(notta_body(f"evt_{number}"), secret=NEXT_SECRET) == 401
    add_secret(workspace, source, NEXT_SECRET)
    [incident] = find_incidents(workspace)
    assert incident.sentence().endswith("(4), until a secret was added.")
