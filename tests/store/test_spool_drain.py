"""Whoever next opens the log takes in what a crash left in the spool, once."""

import pytest

from hookscope.store import secret_spans
from tests.support.forwarding import add_destination, events, settle
from tests.support.logs import flags, logged, request_of
from tests.support.spool import leave_spool, parcel, spool_of
from tests.support.traffic import notta_body


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source()


def listed(cli):
    return [each["event_id"] for each in cli.json("log")]


def test_any_command_recovers_it_with_no_secret_at_hand(workspace, cli, keyring):
    leave_spool(workspace, parcel(7, "a", "b"), parcel(8, "a"))
    keyring.lock()

    rows = [(each["event_id"], each["verdict"], each["status"]) for each in cli.json("log")]

    assert rows == [(event, "verified", 204) for event in "aba"]
    assert not spool_of(workspace).exists()
    assert flags(workspace) == ["", "", "duplicate"]
    assert request_of(workspace, 2).body == notta_body("b")
    assert secret_spans.of_delivery(workspace.log, 1).searched_for == {1}


def test_a_parcel_that_the_log_holds_is_not_added_again(workspace, cli):
    leave_spool(workspace, parcel(1, "a"), parcel(2, "b"))
    assert listed(cli) == ["a", "b"]
    leave_spool(workspace, parcel(2, "b"), parcel(3, "c"))
    assert listed(cli) == ["a", "b", "c"]
    leave_spool(workspace, parcel(1, "d", spool="another"))
    assert listed(cli) == ["a", "b", "c", "d"]


def test_they_are_forwarded_before_any_that_come_later(workspace, handler, start_receiver):
    add_destination(workspace, handler.url, secret="the handler's own")
    leave_spool(workspace, parcel(1, "a"))
    start_receiver().deliver(notta_body("b"))
    settle(workspace, "accepted", "accepted")
    assert events(handler) == ["a", "b"]


def test_a_spool_that_was_only_begun_is_removed(workspace):
    spool_of(workspace).touch()
    assert (logged(workspace), spool_of(workspace).exists()) == ([], False)


@pytest.mark.parametrize("damage", ["file", "parcel"])
def test_a_damaged_spool_is_named_and_kept(workspace, cli, caplog, damage):
    if damage == "file":
        spool_of(workspace).write_bytes(b"not a database" * 100)
    else:
        leave_spool(workspace, parcel(1, "a") | {"deliveries": "?"})

    assert listed(cli) == []
    assert "spool.sqlite3 cannot be read" in caplog.text
    assert "move it and its -wal aside" in cli("listen", "--port", 0, status=1).stderr
    assert spool_of(workspace).exists()
