"""The table of documents must say what deriving each document afresh says, whatever happened before."""

import random

import pytest

from hookscope.model.clock import now_ms
from hookscope.model.document import STATE_NUMBERS, problem_bits
from hookscope.store import document_index
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.reverify import reverify_all
from hookscope.usecases.indexing import run_indexer
from hookscope.usecases.sources.secrets import add_secret
from hookscope.usecases.timeline import documents, index
from hookscope.usecases.timeline.index import advance_documents, update_documents
from tests.support.documents import codes, invoice, listed, names, subscribe
from tests.support.logs import logged
from tests.support.traffic import eventually


def stored(workspace):
    sql = "SELECT document_id, id, state, problems, sequence, took FROM documents"
    return {row[0]: row[1:] for row in workspace.log.rows(sql)}


@pytest.mark.parametrize("seed", range(2))
def test_it_stays_right_through_arrivals_deletions_and_new_secrets(workspace, add_source, monkeypatch, seed):
    source, chance = add_source(), random.Random(seed)
    monkeypatch.setattr(index, "_BATCH", 4)
    for turn in range(40):
        luck, present = chance.random(), [each.id for each in logged(workspace)]
        if turn == 30:
            add_secret(workspace, source, "guess")
            reverify_all(workspace, source)
        elif luck < 0.25 and present:
            delete_deliveries(workspace, chance.sample(present, min(3, len(present))))
        else:
            events = "".join(chance.choices("escaxrEA", k=2))
            invoice(workspace, chance.randint(1, 3), events, document=f"d{chance.randint(1, 6)}")
        if chance.random() < 0.5:
            advance_documents(workspace)
        if turn % 4 == 3:
            fresh = listed(workspace)
            assert {each.id for each in fresh} == {each.document_id for each in logged(workspace)}
            assert stored(workspace) == {
                each.id: (
                    each.key,
                    STATE_NUMBERS[each.state],
                    problem_bits(each.problems),
                    each.sequence,
                    each.took,
                )
                for each in fresh
            }
            assert not advance_documents(workspace)
            kind = "problems, state, sequence, traits, source, vendor"
            counted = workspace.log.rows(f"SELECT {kind}, count(*) FROM documents GROUP BY {kind}")
            assert sorted(workspace.log.rows("SELECT * FROM document_kinds")) == sorted(counted)


def test_time_alone_makes_an_event_missing_and_a_document_unfinished(workspace, add_source, monkeypatch):
    add_source()
    subscribe(workspace, "dte.emitted", "dte.status_changed")
    invoice(workspace, 1, "s")
    start = now_ms()
    for minutes, problems in ((0, ["awaited"]), (5, ["missing"]), (61, ["missing", "unfinished"])):
        for module in (index, documents):
            monkeypatch.setattr(module, "now_ms", lambda minutes=minutes: start + minutes * 60_000)
        assert [codes(each) for each in listed(workspace, f"problem:{problems[-1]}")] == [problems]


def test_a_changed_profile_reaches_old_documents(workspace, add_source):
    add_source()
    invoice(workspace, 1, "es")
    assert names(workspace, "state:unfinished") == []
    workspace.folders.vendors.mkdir(parents=True)
    (workspace.folders.vendors / "notta.toml").write_text("[promises]\nunfinished_after = 10")
    workspace.vendors.refresh()
    assert names(workspace, "state:unfinished") == ["1"]


def test_what_was_derived_before_a_deletion_is_never_stored(workspace, add_source, monkeypatch):
    add_source()
    invoice(workspace, 1)
    save = document_index.save

    def delete_first(*arguments):
        delete_deliveries(workspace, [1, 2, 3, 4])
        return save(*arguments)

    monkeypatch.setattr(document_index, "save", delete_first)
    assert (update_documents(workspace), stored(workspace)) == (0, {})


def test_a_reader_with_no_time_says_how_far_behind_it_is(workspace, add_source):
    add_source()
    invoice(workspace, 1)
    assert (update_documents(workspace, seconds=0), update_documents(workspace)) == (4, 0)


def test_the_indexer_keeps_it_current_with_no_reader(workspace, add_source):
    add_source()
    with run_indexer(workspace):
        invoice(workspace, 1)
        assert list(eventually(lambda: stored(workspace))) == ["doc-1"]
