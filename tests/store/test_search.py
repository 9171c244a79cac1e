"""A search takes one of several routes, and the index may be absent or behind. All must agree."""

import itertools
import random

import pytest
from msgspec.structs import replace

from hookscope.errors import Cancelled
from hookscope.model.ordering import Sort
from hookscope.store import search, search_index, search_scan
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.query import Query, find_deliveries, set_note
from tests.support.logs import logged
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import notta_body

EXPECTED = {
    "type:*rejected": lambda row: row.event_type == "dte.rejected",
    "-type:dte.*": lambda row: row.event_type is None,
    "-type:*rejected,dte.emitted": lambda row: row.event_type in (None, "dte.accepted"),
    "doc:*7": lambda row: (row.document_id or "").endswith("7"),
    "doc:doc-1,*2*": lambda row: row.document_id == "doc-1" or "2" in (row.document_id or ""),
    "-event:e*": lambda row: row.event_id is None,
    "-source:notta": lambda row: row.source == "inbox",
    "-status:2xx": lambda row: row.status == 401,
    "-status:401": lambda row: row.status == 204,
    "-verdict:verified -method:post": lambda row: row.method == "PUT",
    "id:20..90": lambda row: 20 <= row.id <= 90,
    "DTE.ACCEPTED": lambda row: row.event_type == "dte.accepted",
    "-dte.accepted source:notta": lambda row: row.event_type in ("dte.emitted", "dte.rejected"),
    "after-a-nul": lambda row: row.source == "inbox",
    "ticket": lambda row: row.note != "",
    "source:NOTTA -is:rejected": lambda row: row.verdict == "verified",
    "doc:*c-17": lambda row: row.document_id == "doc-17",
    "event:*e11,*e70": lambda row: row.event_id in ("e11", "e70"),
    "body.data.dte_id:DOC-1,doc-2": lambda row: row.document_id in ("doc-1", "doc-2"),
    "body.type:*jected body.id:e1*": lambda row: row.event_type == "dte.rejected" and row.event_id[1] == "1",
    "-header.content-type:*": lambda row: row.source == "inbox",
    "-doc:*,doc-1": lambda row: row.document_id is None,
    "doc:*": lambda row: row.document_id is not None,
    "-method:post,get": lambda row: row.method == "PUT",
    "-doc:doc-2*": lambda row: not (row.document_id or "").startswith("doc-2"),
    "nowhere": lambda row: False,
}


@pytest.fixture
def rows(workspace, add_source):
    add_source()
    chance = random.Random(1)
    with workspace.log.writing():
        for number in range(120):
            if chance.random() < 0.1:
                stray = replace(request_with(b"\0After-a-NUL"), method=chance.choice(["POST", "PUT"]))
                put(workspace, stray, "inbox")
            else:
                kind = chance.choice(["dte.emitted", "dte.accepted", "dte.rejected"])
                body = notta_body(f"e{number}", kind, f"doc-{chance.randrange(30)}")
                put(workspace, signed_request(body, **chance.choice([{}, {}, {"secret": "guess"}])))
    delete_deliveries(workspace, [1, 2, *range(40, 60)])
    set_note(workspace, 77, "Ticket 5")
    return logged(workspace)


@pytest.mark.parametrize(("few", "steps", "read"), [(1000, 0, 40), (8, 3, 20), (8, 100, 7), (1000, 100, 7)])
def test_every_route_finds_the_same(workspace, rows, monkeypatch, few, steps, read):
    monkeypatch.setattr(search, "FEW", few)
    monkeypatch.setattr(search_scan, "_IDS_A_READ", read)
    monkeypatch.setattr(search_index, "_BYTES_A_STEP", 4000)
    for _step in range(steps):
        search_index.advance(workspace.log)
    for text, sort, descending in itertools.product(EXPECTED, (Sort.ID, Sort.DOCUMENT), (False, True)):
        matches = sorted(filter(EXPECTED[text], rows), key=lambda row: getattr(row, sort) or "")
        ids, query = [row.id for row in matches[:: -1 if descending else 1]], Query(text, sort, descending)
        assert ids or text == "nowhere"
        for bounds, expected in [
            ({}, ids),
            ({"first": 5}, ids[:5]),
            ({"last": 5}, ids[-5:]),
            ({"after": 30, "up_to": 100}, [each for each in ids if 30 < each <= 100]),
        ]:
            assert list(find_deliveries(workspace, query, **bounds)) == expected, (query, bounds)


def test_a_scan_can_be_cancelled(workspace, rows):
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        find_deliveries(workspace, Query("nowhere"), cancel)


def test_only_values_count_towards_a_filters_limit(workspace, rows):
    hundred = "id:" + ",".join(map(str, range(100)))
    assert find_deliveries(workspace, Query(hundred, folded=True))
    assert not find_deliveries(workspace, Query('"' + "word, " * 200 + '"'))


@pytest.mark.parametrize("deleted", [[], [1, 2], [9, 10], [5], range(1, 11)])
def test_no_filter_gives_exactly_the_ids_that_exist(workspace, deleted):
    ids = [put(workspace, request_with(b""), "inbox") for _each in range(10)]
    delete_deliveries(workspace, deleted)
    ids = [each for each in ids if each not in deleted]
    assert (
        list(find_deliveries(workspace, Query()))
        == list(find_deliveries(workspace, Query(), up_to=10))
        == ids
    )
    assert list(find_deliveries(workspace, Query(descending=True), first=3)) == ids[::-1][:3]
    assert list(find_deliveries(workspace, Query(), after=3, up_to=6)) == [
        each for each in ids if 3 < each <= 6
    ]
