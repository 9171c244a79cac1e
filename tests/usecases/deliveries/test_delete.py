"""Deleting works in short steps, leaves no copy in the data folder, and gives the room back."""

import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hookscope.errors import Cancelled, HookscopeError
from hookscope.store import closing as log_closing
from hookscope.store import deletion
from hookscope.usecases.deliveries.delete import delete_deliveries, erasing_is_due, finish_erasing
from hookscope.usecases.indexing import update_derived_tables
from tests.support.logs import logged
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import notta_body


def on_disk(workspace):
    return b"".join(path.read_bytes() for path in workspace.folders.data.iterdir() if path.is_file())


@pytest.fixture(params=["short", "long"])
def length(request, monkeypatch):
    """A short log is rewritten at once. A long one is cut in steps, and rewritten as it is closed."""
    if request.param == "long":
        monkeypatch.setattr(deletion, "SHORT_LOG_BYTES", 0)
    return request.param


@pytest.fixture
def released_log(workspace):
    workspace.folders.data.mkdir()
    with closing(sqlite3.connect(workspace.folders.data / "log.sqlite3")) as old:
        old.executescript((Path(__file__).parents[2] / "store/version-4.sql").read_text("utf-8"))


def test_no_copy_is_left(workspace, add_source, length):
    add_source()
    chance, left = random.Random(1), set(range(1, 401))
    with workspace.log.writing():
        for number in sorted(left):
            mark = f"{chance.getrandbits(32):x}mark{number}z"
            body = notta_body(mark, document=mark, folio=mark, pad=mark * chance.choice([1, 9, 500]))
            put(workspace, signed_request(body))
    for _ in range(4):
        update_derived_tables(workspace)
        chosen = chance.sample(sorted(left), 80)
        delete_deliveries(workspace, chosen)
        left -= set(chosen)
        if length == "long":
            workspace.log.disconnect()
            log_closing.leave(workspace.log.path, flush=False)
        assert {int(each) for each in re.findall(rb"mark(\d+)z", on_disk(workspace))} == left


def test_large_rows_go_a_few_at_a_time_and_give_their_room_back(workspace, length):
    ids = [put(workspace, request_with(b"x" * (3 << 20))) for _ in range(4)]
    kept, left = put(workspace, request_with(b"kept")), []
    delete_deliveries(workspace, ids, lambda *_: left.append(len(logged(workspace))))
    assert left == [5, 4, 3, 2]
    assert [each.id for each in logged(workspace)] == [kept]
    assert len(on_disk(workspace)) < 1 << 20


def test_a_released_log_gives_room_back_too(workspace, released_log, length):
    delete_deliveries(workspace, [put(workspace, request_with(b"x" * (3 << 20)))])
    workspace.log.disconnect()
    log_closing.leave(workspace.log.path, flush=False)
    assert workspace.log.path.stat().st_size < 1 << 20
    assert log_closing.shrinks_in_steps(workspace.log.connection)


def test_the_upgrades_backup_goes_with_the_first_delivery_that_it_holds(workspace, released_log, cli):
    backup = workspace.folders.data / "log.v4.backup.sqlite3"
    delete_deliveries(workspace, [put(workspace, request_with(b"newer"))])
    assert backup.exists()
    assert backup.name in cli("delete", "source:inbox", status=1).stderr
    assert b"/stray?a=1" in on_disk(workspace)
    assert cli("delete", "source:inbox", "--yes").stdout == "Deleted 1 delivery.\n"
    assert b"/stray?a=1" not in on_disk(workspace)


def test_what_was_deleted_before_a_cancel_leaves_no_copy(workspace):
    def cancel_at_the_second(done, _total):
        if done:
            raise Cancelled

    ids = [put(workspace, request_with(text * (1 << 20))) for text in (b"one", b"two")]
    with pytest.raises(Cancelled):
        delete_deliveries(workspace, ids, cancel_at_the_second)
    assert (b"oneone" in on_disk(workspace), len(logged(workspace))) == (False, 1)


def test_a_copy_that_a_reader_keeps_alive_is_reported(workspace, monkeypatch):
    monkeypatch.setattr(deletion, "_READER_TIMEOUT", 0)
    put(workspace, request_with(b"private"))
    with closing(sqlite3.connect(workspace.log.path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM requests")
        with pytest.raises(HookscopeError, match="still hold copies"):
            delete_deliveries(workspace, [1])


def test_the_command_deletes_only_what_was_asked_and_agreed(workspace, cli):
    for source in ("notta", "cufy", "import/a"):
        put(workspace, request_with(b"x"), into=source)
    for unclear in ([], [""], ["source:cufy", " "]):
        cli("delete", *unclear, "--yes", status=2)
    assert "Add --yes" in cli("delete", "source:cufy", status=1).stderr
    assert "No deliveries match" in cli("delete", "absent", "--yes").stderr
    cli("delete", "-source:notta", "-source:import/a", "--yes")
    assert [each.source for each in logged(workspace)] == ["notta", "import/a"]
    cli("delete", "source:*", "--yes")
    assert logged(workspace) == []


def test_a_rewrite_that_is_put_off_loses_nothing_and_holds_up_no_other_command(workspace, monkeypatch):
    def cancel(_done, _total):
        raise Cancelled

    monkeypatch.setattr(deletion, "SHORT_LOG_BYTES", 0)
    gone, kept = (put(workspace, request_with(body)) for body in (b"gone", b"kept"))
    numbers = "WITH n(x) AS (SELECT 1 UNION SELECT x + 1 FROM n LIMIT 20000) SELECT x FROM n"
    workspace.log.connection.executescript(f"CREATE TABLE t AS {numbers}; CREATE INDEX i ON t (x)")
    delete_deliveries(workspace, [gone])
    workspace.log.disconnect()
    finish_erasing(workspace, cancel)
    log_closing.leave(workspace.log.path, flush=True)
    assert erasing_is_due(workspace)
    finish_erasing(workspace)
    assert not erasing_is_due(workspace)
    assert [each.id for each in logged(workspace)] == [kept]
