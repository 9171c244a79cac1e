"""A log of any format that was ever released opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hookscope.store.database import Log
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


def test_it_ends_up_with_the_schema_of_a_new_log(workspace, tmp_path):
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert workspace.log.rows(schema) == Log(tmp_path / "new").rows(schema)
