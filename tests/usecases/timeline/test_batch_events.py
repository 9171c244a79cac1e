"""Each event of a batch has its own flags and document, whichever way it is looked for."""

import pytest

from hookscope.model.source import Source
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.query import matching_among
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.expectations.check import check_expectations, failures
from hookscope.usecases.expectations.definition import Expectation, StepTable
from hookscope.usecases.sources.manage import add_source as add_plain_source
from hookscope.usecases.sources.secrets import add_secret
from hookscope.usecases.timeline.naming import name_documents_by
from tests.support.batches import put_batch
from tests.support.documents import codes, listed, names
from tests.support.logs import flags, logged


@pytest.fixture
def source(add_source, workspace):
    source = add_source("gocardless")
    put_batch(workspace, "e1 created PM1 1 order=A", "e2 created PM2 2 order=B", "e3 paid PM2 9")
    put_batch(workspace, "e4 paid PM1 8", "e2 created PM2 2 order=B", "e5 sent PM2 5")
    put_batch(workspace, "e3 paid PM2 9", "e1 created PM1 1 order=A")
    put_batch(workspace, "e6 created PM3 1", "e7 failed PM1 20", secret="another")
    put_batch(workspace)
    return source


def steps(workspace):
    return {each.id: [kind.split(".")[1] for (kind,) in each.steps] for each in listed(workspace)}


def test_a_batch_is_a_repeat_only_if_all_its_events_are(workspace, source):
    assert flags(workspace) == ["", "out_of_order", "duplicate", "", ""]
    assert [(each.text, each.link) for each in remarks(inspect(workspace, 2))[1:4]] == [
        ("This delivery holds 3 events.", None),
        ("Received before: event 2.", 1),
        ("Came after a later event of the same document: event 3.", 1),
    ]
    empty = logged(workspace)[-1]
    assert (empty.verdict, empty.batch) == ("verified", None)


@pytest.mark.parametrize(
    ("text", "ids", "documents"),
    [
        ("event:e2", [1, 2], ["PM2"]),
        ("event:e5,e6", [2, 4], ["PM2", "PM3"]),
        ("event:*e7", [4], ["PM1"]),
        ("doc:PM2", [1, 2, 3], ["PM2"]),
        ("doc:*PM2", [1, 2, 3], ["PM2"]),
        ("type:payments.sent", [2], ["PM2"]),
        ("type:*.paid doc:PM1", [2], ["PM1"]),
        ("doc:PM2 -type:*.created,*.paid", [2], ["PM2"]),
        ("-doc:PM1", [1, 2, 3, 4, 5], ["PM2", "PM3"]),
        ("problem:out_of_order", [1, 2, 3], ["PM2"]),
        ("is:out_of_order", [2], ["PM2"]),
        ("id:4", [4], ["PM1", "PM3"]),
    ],
)
def test_filters_test_one_event_at_a_time(workspace, source, text, ids, documents):
    assert [each.id for each in logged(workspace, text)] == ids
    assert list(matching_among(workspace, text, range(1, 6))) == ids
    assert sorted(names(workspace, text)) == documents


def test_the_board_follows_new_verdicts_and_deletions(workspace, source):
    assert steps(workspace) == {"PM1": ["created", "paid"], "PM2": ["created", "sent", "paid"], "PM3": []}
    assert {each.id: codes(each) for each in listed(workspace)} == {
        "PM1": ["stray", "repeat"],
        "PM2": ["out_of_order", "repeat"],
        "PM3": ["unverified"],
    }
    add_secret(workspace, source, "another")
    assert names(workspace, "problem:stray,unverified") == []
    delete_deliveries(workspace, [1, 2])
    assert steps(workspace) == {"PM1": ["created", "failed"], "PM2": ["paid"], "PM3": ["created"]}
    assert names(workspace, "problem:repeat") == []
    delete_deliveries(workspace, [3, 4])
    assert names(workspace) == []
    assert b"payments." not in workspace.log.path.read_bytes()


def test_names_and_expectations_read_each_events_own_fields(workspace, source):
    name_documents_by(workspace, "gocardless", "metadata.order")
    assert sorted(names(workspace, "-state:unverified")) == ["A", "B"]
    first = StepTable("payments.created", {"metadata.order": "B"})
    rule = Expectation("x", "-state:unverified", (first, "payments.sent?", "payments.paid"))
    [result] = check_expectations(workspace, [rule])
    assert [each.document_id for each in failures(workspace, result)] == ["PM1"]


def test_long_batches_are_read_in_steps_and_say_what_was_not_read(add_source, workspace):
    add_source("gocardless")
    events = [f"e{number} created PM{number % 700} 1" for number in range(4001)]
    for _twice in range(2):
        put_batch(workspace, *events)
    assert flags(workspace) == ["", ""]
    assert len(inspect(workspace, 2).events) == 4000
    assert "Only the first 4,000 were read" in remarks(inspect(workspace, 2))[1].text
    assert names(workspace, "problem:repeat doc:PM699") == ["PM699"]


def test_the_log_lists_a_batchs_events(cli, source):
    first, second = cli.json("log", "id:1,2")
    assert (first["event_id"], first["document_id"], first["flags"]) == ("e1", "PM1", [])
    assert [(each["event_id"], each["flags"]) for each in second["events"]] == [
        ("e4", []),
        ("e2", ["duplicate"]),
        ("e5", ["out_of_order"]),
    ]
    row = " ".join(cli("log", "id:2").stdout.split())
    assert "3 events: payments.paid, … 2 documents" in row
    assert row.endswith("repeat:1,out_of_order:1")


def test_a_source_with_no_vendor_flags_a_bare_array_by_its_chosen_fields(workspace, receiver):
    add_plain_source(
        workspace, Source("shop", None, event_field="0.id", document_field="0.dte_id", order_field="0.n")
    )
    for body in (
        b'[{"id":1,"dte_id":"A","n":2},{"id":2,"dte_id":"B","n":1}]',
        b'[{"id":3,"dte_id":"A","n":1},null]',
        b'{"id":2,"dte_id":"B","n":1}',
    ):
        assert receiver.post("/shop", body) == 204
    assert flags(workspace) == ["", "out_of_order", "duplicate"]
    assert {each.id: codes(each) for each in listed(workspace)} == {"A": ["out_of_order"], "B": ["repeat"]}
