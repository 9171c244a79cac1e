"""In a stream the listener answers from the spool, and every promise holds as it does for a lone delivery.

A test that holds the log's lock shows that a response came from the spool: the writer could give none.
"""

import base64
import select
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
from msgspec.structs import replace

from hookscope.model.delivery import ReplyOutcome
from hookscope.model.reply_rule import ReplyRule
from hookscope.model.response import Response
from hookscope.receiver.listener.spooler import Receipt
from hookscope.receiver.messages import RuntimeConfig, StorageStatus
from hookscope.store import secret_spans
from hookscope.store.errors import damage_mark
from hookscope.store.locks import file_lock
from hookscope.usecases.backup import back_up
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.sources.manage import change_source, remove_source
from hookscope.usecases.sources.secrets import add_secret, remove_secret, secrets_of
from hookscope.usecases.subscriptions.send_test import send_local_test
from tests.support.forwarding import add_destination, events, states
from tests.support.logs import flags, locked, logged, verdicts
from tests.support.spool import spool_of
from tests.support.traffic import SECRET, eventually, notta_body, read_reply, signature_headers, wire

LEAD = 20
"""Deliveries that make a stream."""


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source()


@pytest.fixture
def start_stream(workspace, start_receiver):
    """Starts a receiver to which no pause is long, and sends the deliveries that begin a stream."""

    def start(**limits):
        receiver = start_receiver(stream_gap=600, **limits)
        assert {receiver.deliver(notta_body(f"lead{number}")) for number in range(LEAD)} == {204}
        eventually(lambda: row_count(workspace) == LEAD)
        return receiver

    return start


def signed(event):
    return wire("/notta", notta_body(event), signature_headers("notta", notta_body(event)))


def after_lead(workspace):
    return [each.event_id for each in logged(workspace)[LEAD:]]


def row_count(workspace):
    """What the log itself holds, with no wait for the spool and no recovery."""
    return workspace.log.value("SELECT count(*) FROM deliveries")


def send_ahead(connection, sent):
    """Sends events without waiting for replies, so that the listener sees no pause on a busy machine."""
    connection.sendall(b"".join(map(signed, sent)))
    replies = b""
    while replies.count(b"\r\n\r\n") < len(sent):
        replies += connection.recv(65536)
    assert replies.count(b"HTTP/1.1 204") == len(sent)
    return sent


@contextmanager
def streaming(receiver):
    """Keeps a stream going, and yields the events that have been answered."""
    answered, ended = [], threading.Event()

    def send():
        while not ended.is_set():
            event = f"e{len(answered)}"
            assert receiver.deliver(notta_body(event)) == 204
            answered.append(event)

    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send)
        try:
            yield answered
        finally:
            ended.set()
    sending.result()


def is_answered(connection):
    return bool(select.select([connection], [], [], 0.3)[0])


def test_a_stream_is_answered_ahead_of_the_log_and_then_flagged_and_forwarded(
    workspace, start_stream, handler
):
    receiver = start_stream()
    add_destination(workspace, handler.url)
    with locked(workspace):
        assert [receiver.deliver(notta_body(event)) for event in "aba"] == [204] * 3
        assert (row_count(workspace), spool_of(workspace).exists()) == (LEAD, True)

    eventually(lambda: row_count(workspace) == LEAD + 3 and not spool_of(workspace).exists())
    assert (after_lead(workspace), flags(workspace)[LEAD:]) == (["a", "b", "a"], ["", "", "duplicate"])
    eventually(lambda: states(workspace)[LEAD:] == ["accepted", "accepted", "held_repeat"])
    assert events(handler) == ["a", "b"]


def test_deliveries_that_come_one_by_one_wait_for_the_log(workspace, start_receiver):
    receiver = start_receiver(lock_timeout=0.1)
    for number in range(LEAD):
        time.sleep(0.003)
        receiver.deliver(notta_body(f"e{number}"))
    with locked(workspace):
        assert receiver.deliver(notta_body()) == 503


@pytest.mark.parametrize(
    ("delivery", "status"),
    [
        ({"secret": "guess"}, 401),
        ({"at": 1}, 401),
        ({"body": b"[]"}, 400),
        ({"target": "/elsewhere"}, 204),
        ({"body": notta_body().ljust(20_000)}, 204),
        ({"body": notta_body(note=SECRET)}, 204),
        ({"headers": [("Hookscope-Forward", "1.1.mark")]}, 204),
    ],
    ids=["forged", "stale", "no event", "inbox", "large", "holds a secret", "a forward"],
)
def test_what_is_not_plain_is_left_to_the_writer(workspace, start_stream, delivery, status):
    receiver, delivery = start_stream(lock_timeout=0.1), {"body": notta_body(), **delivery}
    with locked(workspace):
        assert receiver.deliver(**delivery) == 503
    assert receiver.deliver(**delivery) == status


def test_a_token_never_reaches_the_spool(workspace, add_source, start_stream):
    add_source("gitlab", secret="a-token-of-the-users")
    receiver, encoded = start_stream(lock_timeout=0.1), base64.b64encode(b"a-token-of-the-users").decode()
    with locked(workspace):
        assert receiver.deliver(notta_body(), headers=[("Authorization", f"Basic {encoded}")]) == 503


def test_the_log_keeps_the_order_of_arrival_whoever_answers(workspace, start_stream):
    receiver, sent = start_stream(), [f"e{number}" for number in range(300)]
    forged = wire("/notta", notta_body("forged"), signature_headers("notta", b""))
    with receiver.connect() as connection:
        statuses = []
        for number, event in enumerate(sent):
            connection.sendall(signed(event) if number % 7 else forged)
            statuses.append(read_reply(connection).status)

    assert statuses == [204 if number % 7 else 401 for number in range(300)]
    assert after_lead(workspace) == [event if number % 7 else "forged" for number, event in enumerate(sent)]


def test_more_senders_than_a_parcel_holds_are_all_answered(workspace, start_stream):
    receiver = start_stream()
    connections = [receiver.connect() for _each in range(200)]
    with locked(workspace):
        for number, connection in enumerate(connections):
            connection.sendall(signed(f"e{number}"))
        for connection in connections:
            with connection:
                assert read_reply(connection).status == 204
    assert sorted(after_lead(workspace)) == sorted(f"e{number}" for number in range(200))


def test_a_long_backlog_goes_to_the_log_before_what_came_after_it(workspace, start_stream):
    receiver, sent = start_stream(lock_timeout=30), [f"e{number}" for number in range(170)]
    with receiver.connect() as connection:
        with locked(workspace):
            assert {receiver.deliver(notta_body(event).ljust(16_000)) for event in sent} == {204}
            connection.sendall(wire("/notta", notta_body("unsigned")))
            assert not is_answered(connection)
        assert read_reply(connection).status == 401
    assert after_lead(workspace) == [*sent, "unsigned"]


def test_a_full_spool_makes_senders_wait_for_the_log(workspace, start_stream):
    receiver = start_stream(spooled_bytes=1)
    with receiver.connect() as connection:
        with locked(workspace):
            assert receiver.deliver(notta_body("a")) == 204
            connection.sendall(signed("b"))
            assert not is_answered(connection)
        assert read_reply(connection).status == 204
    assert after_lead(workspace) == ["a", "b"]


def test_when_the_log_fails_the_answered_wait_for_it_and_the_rest_get_503(workspace, start_stream):
    receiver = start_stream(lock_timeout=0.1)
    with locked(workspace):
        assert receiver.deliver(notta_body("a")) == 204
        eventually(lambda: getattr(receiver.reports[-1], "message", None))
        assert receiver.deliver(notta_body("b")) == 503

    eventually(lambda: receiver.reports[-1] == StorageStatus(None))  # With no further delivery to prompt it.
    assert (row_count(workspace), after_lead(workspace)) == (LEAD + 1, ["a"])


def test_damage_stops_a_stream_and_what_was_answered_stays_in_the_spool(workspace, start_stream):
    receiver, answered = start_stream(), []
    damage_mark(workspace.log.path).touch()

    def is_refused():
        status = receiver.deliver(notta_body(event := f"e{len(answered)}"))
        answered.extend([event] * (status == 204))
        return status == 503

    eventually(is_refused)
    assert (answered[0], row_count(workspace), spool_of(workspace).exists()) == ("e0", LEAD, True)
    damage_mark(workspace.log.path).unlink()
    assert after_lead(workspace) == answered


def test_behind_a_long_backlog_a_lock_gets_503_in_one_timeout_and_not_one_for_each_batch(
    workspace, start_stream
):
    receiver = start_stream(lock_timeout=1)
    with locked(workspace):
        for number in range(300):
            started = time.monotonic()
            if receiver.deliver(notta_body(f"e{number}").ljust(16_000)) == 503:
                break
    assert (number < 299, time.monotonic() - started < 3.5) == (True, True)


def test_a_spool_that_cannot_be_made_costs_nothing(workspace, start_receiver):
    receiver = start_receiver(stream_gap=600)
    with file_lock(workspace.folders.data / "spool.lock"):
        for number in range(1, 2 * LEAD):
            assert (receiver.deliver(notta_body(f"e{number}")), row_count(workspace)) == (204, number)


def test_a_change_reaches_a_stream_one_batch_later_and_the_log_agrees_with_the_replies(
    workspace, notta, start_stream, handler
):
    receiver, [old] = start_stream(), secrets_of(workspace, notta)
    add_destination(workspace, handler.url)
    add_secret(workspace, notta, "new")
    remove_secret(workspace, old)

    assert receiver.deliver(notta_body("a")) == 204
    eventually(lambda: row_count(workspace) == LEAD + 1)
    assert receiver.deliver(notta_body("b"), secret="new") == 204
    assert receiver.deliver(notta_body("c")) == 401

    assert verdicts(workspace)[LEAD:] == ["verified", "verified", "bad_signature"]
    assert eventually(lambda: events(handler)[1:] and events(handler)) == ["a", "b"]
    searched = [secret_spans.of_delivery(workspace.log, LEAD + each).searched_for for each in (1, 2)]
    assert searched == [{old.id}, {old.id + 1}]


def test_a_change_to_a_source_covers_what_was_still_in_the_spool(workspace, notta, start_stream):
    receiver = start_stream()
    receiver.deliver(notta_body("a"))
    change_source(workspace, replace(notta, document_field="type"))
    receiver.deliver(notta_body("b"))
    assert {each.document_id for each in logged(workspace)} == {"dte.emitted"}


def test_a_source_is_removed_with_what_was_still_in_the_spool(workspace, start_stream):
    receiver = start_stream()
    receiver.deliver(notta_body("a"))
    remove_source(workspace, "notta", with_deliveries=True)
    receiver.deliver(notta_body("b"))
    assert [each.source for each in logged(workspace)] == ["inbox"]


def test_a_delivery_is_logged_though_its_source_has_just_gone(workspace, start_stream):
    receiver = start_stream()
    remove_source(workspace, "notta")
    assert receiver.deliver(notta_body("a")) == 204
    assert after_lead(workspace) == ["a"]


def test_a_deletion_leaves_no_copy_in_the_spool_of_a_stream_that_goes_on(workspace, start_stream):
    receiver = start_stream()
    with streaming(receiver):
        with receiver.connect() as connection:
            send_ahead(connection, [f"unwanted{number}" for number in range(200)])
        ids = eventually(lambda: len(found := find_deliveries(workspace, Query("unwanted"))) == 200 and found)
        delete_deliveries(workspace, ids)
        copies = 0
        for path in workspace.folders.data.glob("spool.sqlite3*"):
            with suppress(FileNotFoundError):
                copies += path.read_bytes().count(b"unwanted")
    assert copies == 0


def test_a_local_test_finds_its_delivery(workspace, notta, start_stream):
    assert send_local_test(workspace, notta, f"{start_stream().url}/notta").passed


@pytest.mark.parametrize("way", ["rule", "proxy"])
def test_a_source_whose_responses_are_chosen_elsewhere_is_not_spooled(workspace, start_stream, handler, way):
    receiver, handler.answer = start_stream(), lambda request: 418
    if way == "rule":
        receiver.service.apply(RuntimeConfig(rules={"notta": ReplyRule(status=418)}))
    else:
        add_destination(workspace, handler.url, proxy=True)
    assert receiver.deliver(notta_body("large").ljust(20_000)) == 418
    assert {receiver.deliver(notta_body(f"e{number}")) for number in range(5)} == {418}


def test_copies_stay_within_their_room(workspace, start_stream):
    receiver, room = start_stream(spooled_bytes=4000, copy_bytes=100_000), 100_000
    copy = signed("captured")
    statuses = [receiver.raw(copy).status for _each in range(200)]

    assert statuses[-1] == 429
    assert len(after_lead(workspace)) == statuses.count(204)
    assert room - 2000 < workspace.log.value("SELECT size FROM copy_totals") <= room


def test_the_resend_of_a_sender_that_hung_up_is_a_retry(workspace, start_stream):
    receiver = start_stream()
    listener = psutil.Process(receiver.service._listener._process.pid)
    with locked(workspace):
        listener.suspend()  # So that it finds the request and the hang-up together.
        with receiver.connect() as connection:
            connection.sendall(signed("a"))
        listener.resume()
        assert [receiver.deliver(notta_body("a")) for _each in range(2)] == [204, 204]
    eventually(lambda: flags(workspace)[LEAD:] == ["", "retry", "duplicate"])


def test_a_hang_up_that_is_noticed_after_its_parcel_has_left_is_corrected():
    receipt = Receipt(b"parcel", 6, [Response(204), Response(202)], hung_up={0})
    assert receipt.hand_over() == (b"parcel", {0})
    receipt.hung_up.add(1)
    assert receipt.corrections() == []
    receipt.first_id = 40
    assert (receipt.corrections(), receipt.corrections()) == ([ReplyOutcome(41, 202, False)], [])


def test_a_command_and_a_backup_hold_all_that_was_answered(workspace, start_stream, cli, tmp_path):
    receiver = start_stream()
    receiver.deliver(notta_body("a"))
    assert cli.json("log")[-1]["event_id"] == "a"

    receiver.deliver(notta_body("b"))
    back_up(workspace, tmp_path / "copy.sqlite3")
    with closing(sqlite3.connect(tmp_path / "copy.sqlite3")) as copy:
        assert copy.execute("SELECT count(*) FROM deliveries").fetchone() == (LEAD + 2,)


def test_a_command_does_not_wait_for_a_stream_to_end(workspace, start_stream, cli, caplog):
    with streaming(start_stream()) as answered:
        last = eventually(lambda: answered[50:])[-1]
        assert (len(cli.json("log", f"event:{last}")), caplog.text) == (1, "")
    assert after_lead(workspace) == answered


def test_a_spool_that_outlives_its_use_adds_nothing_twice(workspace, start_stream):
    receiver = start_stream()
    with locked(workspace):
        receiver.deliver(notta_body("a"))
        files = {path: path.read_bytes() for path in workspace.folders.data.glob("spool.sqlite3*")}
    receiver.stop()
    for path, content in files.items():
        path.write_bytes(content)

    assert any(notta_body("a") in content for content in files.values())
    assert (after_lead(workspace), spool_of(workspace).exists()) == (["a"], False)


def test_stopping_leaves_only_the_log(workspace, start_stream):
    receiver = start_stream()
    receiver.deliver(notta_body("a"))
    receiver.stop()
    assert (row_count(workspace), list(workspace.folders.data.glob("spool.sqlite3*"))) == (LEAD + 1, [])


@pytest.mark.parametrize("victims", ["writer", "listener", "both"])
def test_what_was_answered_survives_a_kill_while_the_log_lacks_it(workspace, cli, victims):
    process, client = cli.listen("--quiet")
    children = psutil.Process(process.pid).children(recursive=True)
    (listener,) = (each for each in children if "--multiprocessing-fork" in each.cmdline())
    writer, answered = listener.parent(), []  # On Windows, `process` is only a launcher.

    with client.connect() as connection:
        while row_count(workspace) == len(answered):
            assert len(answered) < 5000, "The log never fell behind."
            writer.resume()
            answered += send_ahead(connection, [f"e{len(answered) + number}" for number in range(100)])
            with locked(workspace):  # So that the writer does not stop with the lock in its hands.
                writer.suspend()
                time.sleep(0.1)  # The listener hands it the parcels meanwhile.
    for each in {"writer": [writer], "listener": [listener], "both": [listener, writer]}[victims]:
        each.kill()

    assert [each["event_id"] for each in cli.json("log", "--last", 10_000)] == answered
    if victims == "listener":  # The writer still has parcels that the command has just logged.
        writer.resume()
    process.wait(20)
    assert [each.event_id for each in logged(workspace)] == answered
