"""A lone delivery is prepared while it is being committed, and leaves only once it is on disk."""

import select
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from hookscope.receiver.observer import Observer
from hookscope.usecases.forwarding.controls import pause
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.workspace import Workspace
from tests.support.forwarding import add_destination, events, settle
from tests.support.receiver import RunningReceiver
from tests.support.traffic import SECRET, eventually, notta_body

MOMENT = 0.25


class SlowDisk(Observer):
    """Holds the writer inside its transaction, and can make the commit fail."""

    def __init__(self, log):
        self.log, self.fails = log, False
        self.free, self.reached = threading.Event(), threading.Event()
        self.free.set()

    def committing(self, delivery_id, source, commit):
        self.reached.set()
        self.free.wait(20)
        if self.fails:  # A deferred constraint is checked by the commit itself.
            self.log.connection.execute("PRAGMA defer_foreign_keys = ON")
            self.log.connection.execute("INSERT INTO forwards VALUES (-1, -1, 'due', 0)")


@pytest.fixture
def disk(workspace, add_source):
    add_source()
    own = Workspace(workspace.folders)
    slow = SlowDisk(own.log)
    slow.receiver = RunningReceiver(own, [slow])
    yield slow
    slow.free.set()
    slow.receiver.stop()


@contextmanager
def being_committed(disk, send=None, status=204):
    """Holds a delivery in its commit, with a forwarder that had nothing to do when it came."""
    time.sleep(MOMENT)
    disk.free.clear()
    disk.reached.clear()
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send or (lambda: disk.receiver.deliver(notta_body("a"))))
        assert disk.reached.wait(20)
        try:
            yield
            time.sleep(MOMENT)
        finally:
            disk.free.set()
    assert sending.result() == status


def test_the_handler_is_connected_to_but_gets_nothing_before_the_commit(workspace, disk):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        add_destination(workspace, f"http://127.0.0.1:{server.getsockname()[1]}")
        with being_committed(disk):
            connection, _address = server.accept()
            assert not select.select([connection], [], [], MOMENT)[0]
        with connection:
            assert connection.recv(65536).endswith(notta_body("a"))
            connection.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
            settle(workspace, "accepted")


def test_the_wait_for_the_disk_is_not_the_handlers_time(workspace, disk, handler):
    add_destination(workspace, handler.url)
    with being_committed(disk):
        eventually(lambda: handler.connections)
        time.sleep(1)
    settle(workspace, "accepted")
    [reply] = send_history(workspace, 1).replies
    assert 0 < reply.response.seconds < 1


@pytest.mark.parametrize("target", ["/notta", "/notta/../never-sent"])
def test_a_failed_commit_sends_nothing_and_leaves_no_trace_on_the_next(workspace, disk, handler, target):
    add_destination(workspace, handler.url, keep_path=True)
    disk.fails = True
    with being_committed(disk, lambda: disk.receiver.deliver(notta_body("a"), target=target), 503):
        pass
    disk.fails = False
    assert disk.receiver.deliver(notta_body("b")) == 204
    settle(workspace, "accepted")
    assert (events(handler), len(send_history(workspace, 1).replies)) == (["b"], 1)
    assert [each.response.status for each in disk.receiver.forwards] == [204]


@pytest.mark.parametrize(
    ("settings", "state"),
    [
        ({"filter": "event:a"}, "accepted"),
        ({"filter": "event:b"}, "filtered"),
        ({"secret": "the-handlers-own"}, "accepted"),
        ({"stop_on_failure": True}, "accepted"),
        ({"proxy": True}, "accepted"),
    ],
    ids=str,
)
def test_a_destinations_settings_hold(workspace, disk, handler, settings, state):
    add_destination(workspace, handler.url, **settings)
    with being_committed(disk):
        pass
    settle(workspace, state)
    assert events(handler) == ["a"] * (state == "accepted")


def test_a_paused_destination_gets_nothing(workspace, disk, handler):
    pause(workspace, add_destination(workspace, handler.url))
    with being_committed(disk):
        pass
    time.sleep(MOMENT)
    assert events(handler) == []


def test_a_repeat_is_held(workspace, disk, handler):
    add_destination(workspace, handler.url)
    for _each in range(2):
        with being_committed(disk):
            pass
    settle(workspace, "accepted", "held_repeat")
    assert events(handler) == ["a"]


def test_it_does_not_overtake_one_that_waits_behind_a_failure(workspace, disk, handler):
    add_destination(workspace, handler.url, stop_on_failure=True)
    handler.answer = lambda request: 400
    disk.receiver.deliver(notta_body("first"))
    settle(workspace, "failed")
    with being_committed(disk):
        pass
    time.sleep(MOMENT)
    assert events(handler) == ["first"]


def test_a_token_is_restored_once_the_row_is_there(workspace, add_source, disk, handler):
    add_source("gitlab")
    add_destination(workspace, handler.url, source="gitlab")
    with being_committed(
        disk, lambda: disk.receiver.post("/gitlab", b"{}", [("X-Gitlab-Token", SECRET)]), 200
    ):
        pass
    settle(workspace, "accepted")
    assert [each.header("X-Gitlab-Token") for each in handler.received] == [SECRET]
