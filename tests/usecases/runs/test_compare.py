import json
import time

import pytest

from hookscope.usecases.runs.compare import compare_runs
from hookscope.usecases.runs.manage import add_run
from hookscope.usecases.runs.shapes import MAX_FIELDS, BodyShape, shape_changes
from hookscope.vendors.request_fields import parse_content
from tests.support.batches import put_batch
from tests.support.documents import invoice


def shape(bodies):
    gathered = BodyShape()
    for body in bodies:
        gathered.add(parse_content(b"", json.dumps(body).encode()))
    return gathered


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([{"a": 1, "b": "x"}], [{"b": "y", "a": 2.5}], []),
        ([{"a": 1}], [{"a": "1"}], [("a", "type")]),
        ([{"a": 1}], [{"a": 1}, {"a": None}], [("a", "type")]),
        ([{"a": 1}], [{"a": 1}, {}], [("a", "presence")]),
        ([{"a": {"b": 1}}], [{"c": {"d": True}}], [("a", "dropped"), ("c", "added")]),
        ([{"a": {"b": 1}}], [{"a": [1]}], [("a", "type")]),
        ([{"a": []}], [{"a": [{"b": 1}]}], []),
        ([{"a": [{"b": 1}, {"b": 2}]}], [{"a": [{"c": 1}]}], [("a.*.b", "dropped"), ("a.*.c", "added")]),
        ([{"a": 1}], [{**{str(key): 1 for key in range(MAX_FIELDS)}, "a": 1}], None),
    ],
)
def test_fields_that_were_added_dropped_or_changed(before, after, expected):
    changes = [(each.field, each.change) for each in shape_changes("t", shape(before), shape(after))]
    if expected is None:  # A field past the limit was not seen, which does not make it dropped.
        assert ("a", "dropped") not in changes
    else:
        assert changes == expected


def test_two_runs_side_by_side(workspace, add_source, cli):
    add_source()
    for folio in (1, 2):
        invoice(workspace, folio, age=7200, total=100, old=True)
    invoice(workspace, 3, age=600, pace=2, total="100", new=None)
    invoice(workspace, 4, "esxr", age=600, pace=2, total="100", new=None)
    invoice(workspace, 5, "E", age=600, forged=1)
    add_run(workspace, "a", "since:3h until:1h")
    add_run(workspace, "b", "since:1h")

    records = cli.json("runs", "compare", "a", "b")

    figures = {
        (each["section"], each["key"]): (each["before"], each["after"]) for each in records if "key" in each
    }
    assert figures["deliveries", "total"] == (8, 9)
    assert figures["deliveries", "refused"] == (0, 1)
    assert figures["events", "dte.emitted"] == (2, 2)
    assert figures["documents", "state:rejected"] == (0, 1)
    assert figures["timings", "median"] == (40_000, 80_000)
    assert sorted(pair for key, pair in figures.items() if key[0] == "sequences") == [(0, 1), (0, 1), (2, 1)]
    emitted = [each for each in records if each.get("event_type") == "dte.emitted"]
    assert [(each["field"], each["change"]) for each in emitted] == [
        ("data.new", "added"),
        ("data.old", "dropped"),
        ("data.total", "type"),
    ]
    assert emitted[2]["after"] == {"types": ["string"], "present": 2, "possible": 2}
    assert "Changed type" in cli("runs", "compare", "a", "b").stdout
    assert "No field has changed" in cli("runs", "compare", "a", "a").stdout


def test_each_event_of_a_batch_counts_under_its_own_type(workspace, add_source):
    add_source("gocardless")
    now = int(time.time() * 1000)
    put_batch(workspace, "e1 created PM1 1", "e2 paid PM1 2 fee=1", at=now - 7_200_000)
    later = "e3 created PM2 3", "e4 paid PM2 4", "e5 paid PM3 5", "e1 created PM1 1"
    put_batch(workspace, *later, at=now - 60_000)
    add_run(workspace, "a", "since:3h until:1h")
    add_run(workspace, "b", "since:1h")

    found = compare_runs(workspace, "a", "b")

    events = {each.key: (each.before, each.after) for each in found.figures if each.section == "events"}
    assert events == {"payments.created": (1, 1), "payments.paid": (1, 2)}
    assert [each[:3] for each in found.changes] == [("payments.paid", "metadata.fee", "dropped")]
