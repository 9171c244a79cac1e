"""A log of any format that was ever released opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hookscope.store.database import Log
from hookscope.usecases.forwarding.controls import send_again
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.forwarding.worker import run_forwarder
from tests.support.forwarding import settle, states
from tests.support.logs import flags, logged, request_of, verdicts
from tests.support.traffic import SECRET, notta_body


@pytest.fixture(autouse=True)
def version_4(workspace, monkeypatch):
    monkeypatch.setenv("NOTTA_SECRET", SECRET)
    workspace.folders.data.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(workspace.folders.data / "log.sqlite3")) as old:
        old.executescript(Path(__file__).with_name("version-4.sql").read_text("utf-8"))


def test_all_that_it_held_is_there(workspace, cli):
    assert verdicts(workspace) == [*["verified"] * 3, "bad_signature", "unverified", "bad_signature"]
    assert flags(workspace) == ["", "duplicate", "out_of_order", "", "", ""]
    stray = request_of(workspace, 5)
    assert (stray.method, stray.target, stray.body) == ("PUT", b"/stray?a=1&a=2", b"\0\xff\xfe\r\n\x80")
    assert stray.headers[1:3] == ((b"X-A", b"1"), (b"x-a", b"2"))
    for text, ids in {
        "Ñandú": [1],
        "is:starred": [3],
        "is:forwarded": [1, 3],
        "source:import/*": [6],
    }.items():
        assert [each.id for each in logged(workspace, text)] == ids
    assert "Forwarded  204" in cli("show", 1).stdout
    assert "Cause (reserialized)" in cli("show", 6).stdout


def test_new_deliveries_are_judged_and_flagged_by_it(workspace, cli, start_receiver):
    cli("source", "edit", "notta", "--forward", "")
    assert (
        start_receiver().deliver(notta_body("first", "dte.emitted", "doc-1", "2026-08-25T16:00:00Z")) == 204
    )
    assert (logged(workspace)[-1].id, flags(workspace)[-1]) == (7, "duplicate")


def test_its_forwarding_url_and_its_due_and_failed_forwards_carry_over(workspace, handler):
    with closing(sqlite3.connect(workspace.folders.data / "log.sqlite3")) as old, old:
        old.execute("UPDATE sources SET forward_url = ?", [handler.url])
        old.execute("UPDATE forwards SET state = 'due' WHERE id = 1")
        old.execute("DELETE FROM forwards WHERE id = 2")
        old.execute("UPDATE forwards SET state = 'failed' WHERE id = 3")
        old.execute("UPDATE forward_cursors SET after_id = 1")
    [destination] = all_destinations(workspace)
    assert (destination.title, destination.url) == ("notta/default", handler.url)
    assert states(workspace) == ["due", "due", "failed", None, None, None]
    with run_forwarder(workspace):
        settle(workspace, "accepted", "held_repeat", "failed", None, None, None)
        send_again(workspace, destination)
        settle(workspace, "accepted", "held_repeat", "accepted", None, None, None)
    assert [each.body for each in handler.received] == [request_of(workspace, each).body for each in (1, 3)]


def test_forwards_keep_their_history_if_the_url_had_been_cleared(workspace):
    with closing(sqlite3.connect(workspace.folders.data / "log.sqlite3")) as old, old:
        old.execute("UPDATE sources SET forward_url = NULL")
    assert all_destinations(workspace) == []
    assert states(workspace)[:3] == ["accepted", "held_repeat", "accepted"]


def test_it_ends_up_with_the_schema_of_a_new_log(workspace, tmp_path):
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert workspace.log.rows(schema) == Log(tmp_path / "new").rows(schema)
