"""What `listen` prints."""

import json
import os
from collections import Counter

import click
import pytest

from hookscope.cli.listen_output import json_line, text_line
from hookscope.model.forward_report import ForwardReport
from hookscope.model.response import Response
from hookscope.usecases.receiver.activity import ActivityFeed, FloodSummary
from hookscope.usecases.receiver.warnings import WarningFeed
from tests.support.logs import locked
from tests.support.platforms import not_on_windows
from tests.support.traffic import Client, notta_body, read_reply, wire


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source()


def test_a_line_for_each_delivery_with_captured_text_kept_inert(cli):
    process, client = cli.listen()
    client.deliver(notta_body()), client.deliver(notta_body()), client.post("/\x1b[2J?token=1")
    lines = [process.stdout.readline().split()[1:] for _each in range(3)]
    assert lines[0] == ["#1", "<-", "notta", "204", "verified", "dte.emitted", "doc-1"]
    assert (lines[1][-1], lines[2][2]) == ("duplicate", "inbox")
    assert lines[2][-1] == "/␛[2J"


@not_on_windows("Windows has no pseudo-terminal that Python can open.")
def test_lines_are_coloured_on_a_terminal(cli, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    ours, theirs = os.openpty()
    cli.start("listen", "--port", 0, stdout=theirs)
    os.close(theirs)
    with os.fdopen(ours) as terminal:
        Client(int(terminal.readline().rpartition(":")[2])).deliver(notta_body())
        assert click.style("verified", fg="green") in terminal.readline()


def test_json_has_the_keys_of_log_and_a_reader_that_stops_holds_nothing_up(cli):
    process = cli.start("listen", "--port", 0, "--json")
    client = Client(int(json.loads(process.stdout.readline())["url"].rpartition(":")[2]))
    assert process.stderr.readline() == f"listening on {client.url}\n"
    client.deliver(notta_body())
    [logged] = cli.json("log")
    del logged["forward"], logged["handler_status"]  # Forwards get lines of their own.
    assert json.loads(process.stdout.readline()) == {"type": "delivery", **logged}
    with client.connect() as connection:
        for _each in range(40):  # Far more than a pipe holds.
            connection.sendall(wire("/" + "a" * 15_000))
            assert read_reply(connection).status == 204
    process.terminate()
    assert (process.wait(20), process.stderr.read()) == (0, "")


def test_quiet_prints_only_the_address_and_warnings(cli, keyring):
    keyring.remove()
    process, client = cli.listen("--quiet")
    assert client.deliver(notta_body()) == 503
    assert "503: a secret of notta cannot be read" in process.stderr.readline()
    process.terminate()
    assert process.communicate()[0] == ""


def test_a_flood_is_summarised_and_nothing_is_left_out(workspace, start_receiver):
    feed = ActivityFeed(workspace, per_second=2)
    receiver = start_receiver(observers=[feed])
    for secret in ("a", "b", "c", "d"):
        receiver.deliver(notta_body(), secret=secret)
    receiver.stop()
    feed.forwarded(ForwardReport(1, "app", "http://localhost:3000", Response(500)))
    feed.close()
    first, second, summary = feed
    assert (first.id, second.id, summary) == (1, 2, FloodSummary(Counter(bad_signature=2), 1, 1))
    assert "2 bad_signature  forwards: 1, not accepted: 1" in click.unstyle(text_line(summary))


def test_a_delivery_is_listed_before_its_forward_however_quick_the_handler(workspace, start_receiver):
    feed = ActivityFeed(workspace, per_second=9)
    receiver = start_receiver(observers=[feed])
    feed.forwarded(report := ForwardReport(1, "app", "http://localhost:3000", Response(204)))
    receiver.deliver(notta_body())
    receiver.stop()
    feed.close()
    delivery, forward = feed
    assert (delivery.id, forward) == (1, report)


def test_a_forwards_line_says_how_it_ended():
    away = ForwardReport(7, "app", "http://localhost:3000/x", Response(None, error="Refused."), waiting=True)
    assert click.unstyle(text_line(away)).endswith(
        "#7  -> app  ---  waiting  http://localhost:3000/x  Refused."
    )
    assert json.loads(json_line(away)).items() >= {"type": "forward", "id": 7, "waiting": True}.items()


@pytest.mark.parametrize(("seconds", "took"), [(0.0002, "<1 ms"), (0.004, "4 ms"), (75, "75 s")])
def test_a_forwards_line_says_how_long_the_handler_took(seconds, took):
    report = ForwardReport(7, "app", "http://localhost:3000/x", Response(204, seconds=seconds))
    assert click.unstyle(text_line(report)).endswith(f"  {took}")


def test_each_kind_of_refusal_is_said_with_its_count(workspace, start_receiver):
    feed = WarningFeed()
    receiver = start_receiver(observers=[feed], unsigned_bytes=0, bytes_in_flight=0, lock_timeout=0.05)
    assert [receiver.post("/x"), receiver.post("/x"), receiver.post("/x", b"a" * 70_000)] == [429, 429, 503]
    with locked(workspace):
        assert receiver.deliver(notta_body()) == 503
    receiver.stop()
    feed.close()
    full, overloaded, failed = sorted(feed)
    assert full.startswith("Answering 429: inbox has no room") and full.endswith("so far: 2.")
    assert "more is arriving" in overloaded
    assert "log cannot be written" in failed


def test_an_address_of_another_machine_is_explained(cli):
    said = cli("listen", "--host", "192.0.2.1", "--port", 0, status=1).stderr  # Binding sends nothing.
    assert said == "Hookscope cannot listen on 192.0.2.1:0: that address is not one of this machine's.\n"
