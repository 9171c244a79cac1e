"""An import proves an absence only as far as it reaches."""

import pytest

from hookscope.model.clock import now_ms
from hookscope.text import rfc3339
from hookscope.usecases.timeline.board import documents_matching
from hookscope.usecases.timeline.cards import heading
from tests.support.documents import codes, listed
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body

HOUR = 3_600_000
START = now_ms() - 72 * HOUR


@pytest.fixture
def imported(add_source, workspace):
    add_source()

    def add(kind, document, hours, **known):
        at = START + hours * HOUR
        request = signed_request(notta_body(kind + document, kind, document, rfc3339(at)), at=at // 1000)
        put(workspace, request, into="import/ticket", at=at, **known)

    return add


@pytest.mark.parametrize(("documents", "timed"), [("a", True), ("a", False), ("aa", True), ("ab", False)])
def test_a_fragment_raises_no_problem(workspace, imported, documents, timed):
    for hours, (kind, document) in enumerate(
        zip(("dte.accepted", "dte.status_changed"), documents, strict=False)
    ):
        imported(kind, document, 5 * hours, timed=timed)
    assert documents_matching(workspace).totals().problems == {}
    assert "may hold only some" in heading(listed(workspace)[0])[-1][0].text


def test_a_longer_capture_is_judged_as_of_its_end(workspace, imported):
    imported("dte.emitted", "early", 0)
    imported("dte.emitted", "last", 0)
    assert listed(workspace, "problem:any") == []
    imported("dte.status_changed", "last", 2)
    assert [(each.id, codes(each)) for each in listed(workspace, "problem:any")] == [
        ("early", ["unfinished"])
    ]
