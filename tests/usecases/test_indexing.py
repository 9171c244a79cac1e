import itertools

from hookscope.usecases import indexing
from tests.support.seeding import put, request_with
from tests.support.traffic import eventually


def reached(workspace):
    return workspace.log.value("SELECT next_id FROM search_parts")


def test_a_receiver_indexes_what_arrives(workspace, receiver):
    for _each in range(16):
        receiver.post("/x")
    assert eventually(lambda: reached(workspace)) == 16


def test_an_import_is_indexed_with_no_receiver(workspace):
    with workspace.log.writing():
        for _each in range(40):
            put(workspace, request_with(b""), "inbox")
    indexing.index_imported(workspace, 40)
    assert reached(workspace) == 32


def test_the_indexer_takes_no_step_during_a_flood_and_goes_on_after_a_fault(workspace, monkeypatch, caplog):
    newest, looks, steps = itertools.chain(range(0, 10**7, 10**6), itertools.repeat(9 * 10**6)), [], []

    def step(_workspace):
        steps.append(len(looks))
        assert len(steps) > 1, "The first step fails."
        return False

    monkeypatch.setattr(indexing.search, "newest_id", lambda _log: looks.append(1) or next(newest))
    monkeypatch.setattr(indexing, "DERIVED_TABLES", (step,))
    for pause in ("_IDLE_SECONDS", "_SECONDS_AFTER_FLOOD", "_SECONDS_AFTER_FAILURE"):
        monkeypatch.setattr(indexing, pause, 0.001)
    with indexing.run_indexer(workspace):
        eventually(lambda: len(steps) > 1)
    assert steps[:2] == [11, 12]
    assert "could not be indexed" in caplog.text
