import base64
import json
import threading
import time

import pytest

from hookscope.errors import Cancelled
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.usecases.replay import replay
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.sources.secrets import add_secret, keys_of, retire_secret
from hookscope.vendors.signing.signature import random_secret, sign
from hookscope.vendors.signing.verify import verify
from tests.support.files import as_curl, pretty, signed
from tests.support.handler import Handler
from tests.support.handlers import vendor_handler
from tests.support.logs import request_of
from tests.support.plain_vendors import PLAIN_PROFILES
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import SECRET, apifact_body, cufy_body, notta_body

PROFILES = PLAIN_PROFILES
LONG_AGO = 1_700_000_000


def test_byte_for_byte(workspace, add_source, handler, cli):
    add_source()
    body, headers = b'{ "b":1.0,  "a":"\\u00f1\\/" }\x00\xff', [("X-A", "1"), ("x-a", "2"), ("X_Ruc", "1")]
    hop = [("Host", "elsewhere"), ("Transfer-Encoding", "chunked"), (":authority", "elsewhere")]
    put(workspace, request_with(body, headers + hop, b'/h?a=1&a=2&b=%2F+x&c="{}"'))
    assert "204 No Content" in cli("replay", 1, "--to", f"{handler.url}/in").stdout
    cli("replay", 1, "--to", f"{handler.url}/in?own=1")
    first, second = handler.received
    assert (first.body, first.target, second.target) == (body, '/in?a=1&a=2&b=%2F+x&c="{}"', "/in?own=1")
    assert [pair for pair in first.headers if pair[0] not in ("Host", "Content-Length")] == headers


@pytest.mark.parametrize("headers", [[], [("Content-Type", "application/json")]])
def test_a_refusal_says_when_the_request_lacked_its_content_type(
    workspace, add_source, handler, cli, headers
):
    add_source()
    handler.answer = vendor_handler("notta")
    put(workspace, request_with(notta_body(), headers))
    said = cli("replay", 1, "--to", handler.url, status=1).stderr
    assert ("no Content-Type header" in said) == (not headers)


def test_loopback_is_reached_directly_despite_a_proxy(workspace, add_source, handler, cli, monkeypatch):
    add_source()
    put(workspace, signed_request(notta_body()))
    with Handler() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        cli("replay", 1, "--to", handler.url, "--timeout", 5)
    assert len(handler.received) == 1


@pytest.mark.parametrize(
    ("vendor", "body"), [("notta", notta_body()), ("apifact", apifact_body()), ("cufy", cufy_body())]
)
def test_a_handler_refuses_an_old_delivery_and_accepts_it_re_signed(
    workspace, add_source, handler, cli, vendor, body
):
    add_source(vendor)
    handler.answer = vendor_handler(vendor)
    put(workspace, signed_request(body, vendor, at=LONG_AGO), vendor, at=LONG_AGO * 1000)
    before = request_of(workspace, 1)
    assert "answered 401 Unauthorized" in cli("replay", 1, "--to", handler.url, status=1).stderr
    cli("replay", 1, "--to", handler.url, "--resign")
    old, new = handler.received
    assert [name for name, _value in old.headers] == [name for name, _value in new.headers]
    assert str(LONG_AGO) not in str(new.headers)
    assert request_of(workspace, 1) == before
    replies = cli.json("show", 1)[0]["replies"]
    assert [(each["manner"], each["status"]) for each in replies] == [("replayed", 401), ("resigned", 204)]


@pytest.mark.parametrize("vendor", PROFILES)
def test_an_import_is_re_signed_with_the_secret_that_explained_it(
    workspace, add_source, handler, cli, vendor
):
    scheme = PROFILES[vendor].signature
    secret = random_secret(scheme)
    right = add_source(vendor, "right", secret)
    add_source(vendor, "newer", random_secret(scheme))
    original = sign(scheme, request_with(b'{"id":"e1"}'), secret, LONG_AGO)
    mangled = Request("POST", b"/", original.headers, pretty(original.body))
    put(workspace, mangled, "newer", into="import/ticket", timed=False)
    assert [cause["code"] for cause in cli.json("show", 1)[0]["causes"]] == ["reserialized"]
    assert cli.json("replay", 1, "--to", handler.url, "--resign")[0]["signed_with"] == "right #1"
    [got] = handler.received
    arrival = Arrival(request_with(got.body, got.headers), int(time.time() * 1000))
    assert verify(arrival, Source("s", vendor), PROFILES[vendor], keys_of(workspace, right)).secret_id == 1


def test_the_secret_can_be_a_chosen_sources_or_typed(workspace, add_source, handler, cli, keyring):
    put(workspace, signed_request(notta_body(), secret="unknown"), into="import/ticket")
    handler.answer = vendor_handler("notta")
    assert "No source holds a secret" in cli("replay", 1, "--to", handler.url, "--resign", status=1).stderr
    cli("replay", 1, "--to", handler.url, "--secret-stdin", input=f"{SECRET}\n")
    assert keyring.values() == []
    add_source(name="right")
    add_source(name="newer", secret="another")
    cli("replay", 1, "--to", handler.url, "--source", "right")


def test_after_a_rotation_the_live_secret_signs(workspace, add_source, handler, cli):
    source = add_source("cufy", secret=None)
    old = add_secret(workspace, source, "old", key_id="k1")
    put(workspace, signed_request(cufy_body(), "cufy", secret="old"), "cufy")
    add_secret(workspace, source, "new", key_id="k2")
    handler.answer = vendor_handler("cufy", secrets={"k1": "old", "k2": "new"})
    cli("replay", 1, "--to", handler.url, "--resign")
    retire_secret(workspace, old)
    cli("replay", 1, "--to", handler.url, "--resign")
    assert [each.header("X-Cufy-Key-Id") for each in handler.received] == ["k1", "k2"]


def test_edited_and_re_signed(workspace, add_source, handler, cli, tmp_path):
    add_source()
    handler.answer = vendor_handler("notta")
    put(workspace, signed_request(notta_body()))
    (tmp_path / "body").write_bytes(notta_body("other"))
    edits = ["--body", tmp_path / "body", "--header", "X-New: a b", "--header", "content-type:"]
    cli("replay", 1, "--to", handler.url, "--resign", *edits)
    [got] = handler.received
    assert (got.body, got.header("X-New"), got.header("Content-Type")) == (notta_body("other"), "a b", None)
    assert send_history(workspace, 1).replies[0].mode == "edited"
    refusal = cli("replay", 1, "--to", handler.url, "--header", "Authorization Bearer t0ken", status=1).stderr
    assert "Name: value" in refusal
    assert "t0ken" not in refusal


def test_a_selection_keeps_its_order_and_its_gaps(workspace, add_source, handler, cli, monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds + 1e-6

    add_source()
    clock, times = Clock(), []
    monkeypatch.setattr(replay, "time", clock)
    handler.answer = lambda request: times.append(round(clock.now, 1)) or 204
    for number, offset in enumerate([0, 2500, 60_000]):
        put(workspace, signed_request(notta_body(f"e{number}")), at=LONG_AGO * 1000 + offset)
    cli("replay", 3, 1, "--to", handler.url)
    cli("replay", "--filter", "source:notta", "--to", handler.url, "--timing")
    assert [json.loads(each.body)["id"] for each in handler.received] == ["e2", "e0", "e0", "e1", "e2"]
    assert times == [0, 0, 0, 2.5, 60]


def test_a_reply_is_shown_as_plain_text(workspace, add_source, handler, cli):
    add_source()
    put(workspace, signed_request(notta_body()))
    handler.answer = lambda request: (302, b"\x1b[2Jmoved", {"Location": "/elsewhere"})
    assert "␛[2Jmoved" in cli("replay", 1, "--to", handler.url, status=1).stdout
    [reply] = cli.json("show", 1)[0]["replies"]
    assert base64.b64decode(reply["body_base64"]) == b"\x1b[2Jmoved"
    assert len(handler.received) == 1


def test_refusals_come_before_anything_is_sent(workspace, add_source, handler, cli):
    add_source()
    put(workspace, signed_request(notta_body()))
    put(workspace, request_with(b"the start"), cut=True)
    for arguments, reason in (
        ([1, 9, "--to", handler.url], "no delivery #9"),
        ([1, 2, "--to", handler.url], "Only the start of #2"),
        ([1, "--to", "/webhooks"], "whole URL"),
        ([1, "--to", "https://handler.invalid/"], "Add --yes"),
        ([1, "--to", handler.url, "--source", "nobody"], "no source named"),
        (["--filter", "is:starred", "--to", handler.url], "No deliveries match"),
    ):
        assert reason in cli("replay", *arguments, status=1).stderr
    for arguments in ([1], ["--to", handler.url], [1, "--forward", "--resign"]):
        cli("replay", *arguments, status=2)
    assert handler.received == []
    assert send_history(workspace, 1).replies == []


def test_it_stops_when_nothing_listens(workspace, add_source, cli):
    add_source()
    for number in range(3):
        put(workspace, signed_request(notta_body(f"e{number}")))
    with Handler() as gone:
        url = gone.url
    output = cli("replay", 1, 2, 3, "--to", url, status=1).stderr
    assert output.endswith("nothing is listening there. 2 more were not sent.\n")


def test_a_sources_delivery_is_not_signed_with_anothers_secret_unasked(workspace, add_source, handler, cli):
    add_source(secret=None)
    add_source(name="production")
    put(workspace, signed_request(notta_body()))
    assert "notta has no live secret" in cli("replay", 1, "--to", handler.url, "--resign", status=1).stderr
    assert handler.received == []


def test_an_unchecked_import_is_re_signed_with_the_secret_that_fits_it(workspace, add_source, handler, cli):
    add_source()
    add_source(name="newer", secret="another")
    put(workspace, signed_request(notta_body()), into="import/ticket", held=[])
    assert cli.json("replay", 1, "--to", handler.url, "--resign")[0]["signed_with"] == "notta #1"


def test_forwarding_on_request_beyond_this_machine_asks_first(workspace, add_source, cli):
    add_source(forward_url="https://handler.invalid/")
    put(workspace, signed_request(notta_body()))
    assert "Add --yes" in cli("replay", 1, "--forward", status=1).stderr


def test_the_secret_that_explained_an_import_wins_over_the_source_it_was_checked_with(
    add_source, handler, cli, tmp_path
):
    add_source(name="staging")
    add_source(name="production", secret="another")
    handler.answer = vendor_handler("notta")
    (tmp_path / "ticket.txt").write_bytes(as_curl(pretty(notta_body()), signed(notta_body())))
    cli("import", tmp_path / "ticket.txt", "--source", "production")
    assert cli.json("replay", 1, "--to", handler.url, "--resign")[0]["signed_with"] == "staging #1"


def test_a_handler_that_hangs_can_be_given_up_on(workspace, add_source, handler, cli):
    def cancel_once_it_is_there(done, total):
        if handler.received:
            raise Cancelled

    add_source()
    put(workspace, signed_request(notta_body()))
    released = threading.Event()
    handler.answer = lambda request: released.wait(60) and 204
    with pytest.raises(Cancelled):
        list(replay.replay(workspace, replay.ReplayPlan([1], handler.url), cancel_once_it_is_there))
    assert "did not answer" in cli("replay", 1, "--to", handler.url, "--timeout", 0.05, status=1).stderr
    released.set()
