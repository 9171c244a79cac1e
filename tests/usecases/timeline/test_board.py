import csv
import io
from collections import Counter

import pytest

from hookscope.model.clock import now_ms
from hookscope.model.document import DocumentSort
from hookscope.model.filter_text import FilterError
from hookscope.store import document_scope
from hookscope.text import local_time, rfc3339
from hookscope.usecases.demo_run import add_sample_run
from hookscope.usecases.timeline.board import documents_matching
from hookscope.usecases.timeline.cards import happened
from hookscope.usecases.timeline.export import documents_csv
from hookscope.usecases.timeline.layout import TimelineLayout
from hookscope.usecases.timeline.live_board import BoardQuery, BoardReader
from hookscope.usecases.timeline.miniature import miniature
from hookscope.usecases.timeline.naming import name_choices, name_documents_by
from tests.support.documents import codes, invoice, listed, names, subscribe
from tests.support.logs import logged

EVERY_EVENT = ("dte.emitted", "dte.status_changed", "dte.accepted", "dte.rejected")


@pytest.fixture
def run(workspace, add_source):
    add_source()
    subscribe(workspace, *EVERY_EVENT)
    for folio, events in {
        1: "esca",
        2: "esac",
        3: "eesca",
        4: "esxr",
        5: "escaxr",
        6: "es",
        9: "ESCA",
        10: "escA",
    }.items():
        invoice(workspace, folio, events, age=600 - folio)
    invoice(workspace, 7, "es", age=3 * 86400)
    invoice(workspace, 8, "esca", age=7200, pace=100)


def test_the_worst_come_first_and_what_a_handler_absorbs_last(workspace, run):
    assert names(workspace) == ["5", "10", "7", "9", "4", "6", "3", "8", "2", "1"]


def test_every_column_sorts_and_names_sort_as_numbers(workspace, run):
    assert names(workspace, sort=DocumentSort.NAME, descending=False) == [str(each) for each in range(1, 11)]
    firsts = {sort.value: names(workspace, sort=sort, limit=1)[0] for sort in DocumentSort}
    assert firsts == {
        "worst": "5",
        "newest": "8",
        "name": "10",
        "source": "8",
        "state": "5",
        "events": "5",
        "took": "7",
        "last_arrival": "5",
    }


def test_each_total_is_a_filter_of_documents_and_of_deliveries(workspace, run):
    totals = documents_matching(workspace).totals()
    assert totals.states == {
        "accepted": 5,
        "open": 1,
        "rejected": 1,
        "unverified": 1,
        "unfinished": 1,
        "in_doubt": 1,
    }
    for key, counts in (("state", totals.states), ("problem", totals.problems)):
        for code, count in counts.items():
            found = {each.id for each in listed(workspace, f"{key}:{code}")}
            assert len(found) == count
            assert {each.document_id for each in logged(workspace, f"{key}:{code}")} == found
    with pytest.raises(FilterError, match="unfinished"):
        documents_matching(workspace, "state:unfinshed")


@pytest.mark.parametrize("few", [1, 2000])
def test_a_document_is_listed_if_any_delivery_matches(workspace, run, monkeypatch, few):
    monkeypatch.setattr(document_scope, "_FEW_MATCHES", few)
    middle = f"since:{rfc3339(now_ms() - 6700_000)} until:{rfc3339(now_ms() - 6500_000)}"
    gap = f"since:{rfc3339(now_ms() - 6000_000)} until:{rfc3339(now_ms() - 5000_000)}"
    assert (names(workspace, middle), names(workspace, gap)) == (["8"], [])
    for text in (
        *("type:dte.accepted", "-type:dte.emitted type:*ed", "since:1h", "until:1d", "-since:1h", "RCH"),
        *(
            "source:NOTTA is:repeat",
            "doc:*-1",
            "vendor:cufy",
            "name:1*",
            "-name:1 problem:none",
            "is:refused",
            "verdict:verified type:dte.accepted",
            "-verdict:verified",
        ),
    ):
        wanted = {each.document_id for each in logged(workspace, text)}
        assert {each.id for each in listed(workspace, text)} == wanted, text


def test_sequences_ignore_repeats_and_the_order_within_an_instant(workspace, run):
    matching = documents_matching(workspace)
    commonest, *others = matching.sequences()
    assert sorted(names(workspace, f"sequence:{commonest.code}")) == ["1", "2", "3", "8"]
    assert [each.count for each in others] == [2, 1, 1, 1, 1]
    timings = matching.timings()
    assert (timings.count, timings.median, timings.slowest) == (6, 40_000, 4000_000)


def test_a_folio_is_reused_only_by_a_verified_document_of_one_type_and_environment(workspace, add_source):
    add_source()
    invoice(workspace, 1)
    invoice(workspace, 1, document="note", tipo_dte=61)
    invoice(workspace, 1, document="real", sii_env="prod")
    invoice(workspace, 1, "ESCA", document="forged")
    assert listed(workspace, "problem:name_reused") == []
    invoice(workspace, 1, document="twin")
    found = listed(workspace, "problem:name_reused")
    assert {each.id: codes(each) for each in found} == {"doc-1": ["name_reused"], "twin": ["name_reused"]}


def test_no_number_of_forgeries_hides_a_verified_event(workspace, add_source):
    add_source()
    with workspace.log.writing():
        invoice(workspace, 1, "esca" + "R" * 310)
    [document] = listed(workspace)
    assert (document.state, codes(document), document.total) == ("accepted", ["stray"], 314)


def test_no_outcome_is_awaited_that_the_subscription_cannot_bring(workspace, add_source):
    add_source()
    invoice(workspace, 1, "e", age=86400)
    assert names(workspace, "state:unfinished") == ["1"]
    subscribe(workspace, "dte.emitted")
    assert names(workspace, "state:open") == ["1"]


def test_the_user_picks_the_name(workspace, add_source):
    add_source()
    invoice(workspace, 1, order="PO-7")
    assert name_choices(workspace, listed(workspace)[0])["data.order"] == "PO-7"
    name_documents_by(workspace, "notta", "data.order")
    assert names(workspace, "name:po-*") == ["PO-7"]
    name_documents_by(workspace, "notta", None)
    assert names(workspace, "name:1") == ["1"]


def test_a_card_is_dated_and_owns_up_to_an_event_that_did_not_verify(workspace, add_source):
    add_source()
    invoice(workspace, 1, "escA")
    [document] = listed(workspace)
    first, *_between, last = (
        " ".join(span.text for line in card.lines for span in line.spans) for card in happened(document)
    )
    assert first == f"dte.emitted sending {local_time(document.first_at, dated=True)}"
    assert last == "dte.accepted Bad signature It came as #4, which did not verify."


def test_the_odd_one_looks_different_without_colour(workspace, run):
    shapes = {each.name: " ".join(mark.shape for mark in miniature(each)) for each in listed(workspace)}
    assert shapes["1"] == shapes["2"] == "dot dot tick tick"
    assert (shapes["5"], shapes["7"], shapes["10"]) == (
        "dot dot tick tick cross cross",
        "dot dot hollow",
        "dot dot tick struck",
    )
    [quick], [slow] = listed(workspace, "name:1"), listed(workspace, "name:8")
    assert miniature(slow)[-1].x > miniature(quick)[-1].x * 1.4


def test_every_drawing_lays_out_without_a_toolkit(workspace, run):
    for document in listed(workspace):
        layout = TimelineLayout(document, lambda spans: sum(7 * len(each.text) for each in spans), 20)
        assert len(layout.joins) == len(document.timeline.events)
        assert all(
            box.left + box.width < layout.width and box.top + box.height < layout.height
            for _card, box, *_rest in layout.cards
        )


def test_csv_has_a_row_for_each_document_and_no_formula(workspace, add_source):
    add_source()
    invoice(workspace, "=1+1", "escaxr")
    [record] = csv.DictReader(io.StringIO(b"".join(documents_csv(listed(workspace))).decode()))
    wanted = {"name": "'=1+1", "state": "in_doubt", "problems": "contradictory", "took_seconds": "50.0"}
    assert wanted.items() <= record.items()


def test_the_demos_six_faults_are_the_first_rows(workspace, add_source):
    source = add_source()
    subscribe(workspace, *EVERY_EVENT)
    add_sample_run(workspace, source)
    board = BoardReader(workspace).read(BoardQuery(), lambda *_counts: None)
    by_key = {each.key: each for each in listed(workspace)}
    assert [(by_key[key].name, codes(by_key[key])) for key in board.keys[:7]] == [
        ("1161", ["contradictory"]),
        *[("1088", ["name_reused"])] * 2,
        ("1042", ["missing"]),
        ("1155", ["unfinished"]),
        ("1107", ["unverified"]),
        ("1023", []),
    ]
    assert Counter(each.check for each in board.results[0].failed.values()) == {"sequence": 4, "within": 1}
    assert board.totals.documents == 200
