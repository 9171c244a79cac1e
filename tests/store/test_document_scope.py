"""The board's shortcuts, against the rule: a document matches if one of its deliveries does."""

import itertools
import random
from functools import partial

import pytest

from hookscope.store import deliveries, document_deliveries, document_scope, documents
from hookscope.text import rfc3339
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.timeline.board import documents_matching
from tests.support.batches import put_batch
from tests.support.documents import invoice, listed
from tests.support.logs import logged


@pytest.mark.parametrize("seed", range(4))
def test_any_filter_lists_the_documents_of_the_deliveries_that_it_matches(
    add_source, workspace, monkeypatch, seed
):
    monkeypatch.setattr(document_scope, "_FEW_MATCHES", 12)
    monkeypatch.setattr(documents, "_FEW_TO_SORT", seed)
    monkeypatch.setattr(document_deliveries, "MAX_DELIVERIES", 5)
    chance = random.Random(seed)
    add_source()
    for folio in range(12):
        events = "".join(chance.choices("eesscaxrEA", k=chance.randint(1, 7)))
        invoice(workspace, folio, events, age=chance.randint(60, 200))
    if seed % 2:
        add_source("gocardless")
        put_batch(workspace, "e1 paid PM1 1")
    listed(workspace)
    delete_deliveries(workspace, chance.sample(range(1, 20), 3))
    rows = logged(workspace)
    deliveries.annotate(workspace.log, [row.id for row in chance.sample(rows, 6)], starred=True)
    early, late = sorted(rfc3339(row.received_at) for row in chance.sample(rows, 2))
    terms = [
        *("type:dte.accepted", "type:*.emitted,*.paid", "verdict:verified", "status:204", "status:4xx"),
        *(
            "is:repeat",
            "is:out_of_order",
            "is:starred",
            "method:post",
            "event:*",
            "event:doc-1-e",
            "id:5..30",
        ),
        *(f"since:{early}", f"until:{late}", "aceptado", "body.data.folio:>3"),
        *("vendor:notta", "source:notta", "doc:*1", "doc:*"),
    ]
    everything = documents_matching(workspace).keys()
    for _filter in range(60):
        text = " ".join(
            chance.choice(["", "-"]) + term for term in chance.sample(terms, chance.randint(1, 3))
        )
        expected = {row.document_id for row in logged(workspace, text)}
        assert {each.id for each in listed(workspace, text)} == expected, text
        board, limit = documents_matching(workspace, text), chance.randint(1, 8)
        for down, failing in itertools.product((True, False), ((), everything[::3])):
            ordered = partial(board.keys, descending=down, failing=failing)
            assert ordered(limit=limit) == ordered()[:limit]
        assert board.totals() == board.among(board.keys()).totals()
        assert {kind.example for kind in board.kinds()} <= set(board.keys())
