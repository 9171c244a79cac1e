"""A source's settings, keys, signed URL and methods, from the command line to the verdict."""

import json
import time

import pytest

from hookscope.model.origin import called_origin
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState
from hookscope.model.request import Request
from hookscope.receiver.public_address import PublicUrlRecord
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secrets import live_keys
from hookscope.vendors.signing.signature import sign
from hookscope.vendors.signing.signed_bytes import SigningContext
from tests.support.files import as_raw, bring_in
from tests.support.forwarding import events
from tests.support.logs import flags, logged, verdicts
from tests.support.traffic import SECRET, eventually
from tests.support.vectors import VECTORS

CERTIFICATE = next(each.secret for each in VECTORS if each.vendor == "paypal")


def signed_headers(workspace, vendor, url="", secret=SECRET, method="POST", body=b"{}"):
    scheme, request = workspace.vendors.require(vendor).signature, Request(method, b"/", (), body)
    signed = sign(scheme, request, secret, int(time.time()), context=SigningContext(url))
    return [(name.decode(), value.decode()) for name, value in signed.headers]


def test_settings_are_checked_against_the_profile(cli, keyring):
    add = "source", "add", "pay", "--vendor", "paypal"
    assert "needs the setting webhook_id" in cli(*add, status=1).stderr
    assert "settings are: webhook_id" in cli(*add, "--set", "id=1", status=1).stderr
    cli(*add, "--set", "webhook_id= 8PT5 ")
    cli("source", "add", "meta", "--vendor", "meta", "--set", "verify_token", input="hunter2\n")
    assert [each["settings"] for each in cli.json("source", "list")] == [{}, {"webhook_id": "8PT5"}]
    assert keyring.values() == ["hunter2"]
    cli("source", "edit", "meta", "--set", "verify_token=")
    cli("source", "edit", "pay", "--vendor", "notta")
    assert (keyring.values(), cli.json("source", "list")[1]["settings"]) == ([], {})


@pytest.mark.parametrize(
    "typed",
    [
        CERTIFICATE,
        "\ufeff" + CERTIFICATE.replace("\n", "\r\n"),
        json.dumps(CERTIFICATE),
        " ".join(CERTIFICATE.split()),
    ],
    ids=["pem", "windows", "quoted", "one line"],
)
def test_a_certificate_is_taken_as_it_was_copied_and_needs_no_keyring(cli, add_source, keyring, typed):
    add_source("paypal", secret=None)
    cli("secret", "add", "paypal", input=typed)
    assert (cli.json("secret", "list", "paypal")[0]["storage"], keyring.values()) == ("log", [])
    assert "not a public key" in cli("secret", "add", "paypal", input=typed[:300], status=1).stderr


def test_a_public_key_in_a_variable_is_not_masked(workspace, cli, add_source, start_receiver, monkeypatch):
    monkeypatch.setenv("KEY", key := next(each.secret for each in VECTORS if each.vendor == "discord"))
    add_source("discord", secret=None)
    cli("secret", "add", "discord", "--env", "KEY")
    start_receiver().post("/discord", f'{{"about":"{key}"}}'.encode())
    assert key in cli("export", "--format", "http").stdout


def test_what_a_test_key_signed_is_never_the_vendors(workspace, cli, add_source, receiver):
    source = add_source("telnyx", secret=None)
    public = cli("secret", "test-key", "telnyx").stdout
    assert cli("secret", "reveal", "telnyx", 1).stdout == public
    headers = signed_headers(workspace, "telnyx", secret=live_keys(workspace, source)[0].value)
    receiver.post("/telnyx", b"{}", headers)
    bring_in(workspace, as_raw(b"{}", headers), secret=public)
    cli("secret", "remove", "telnyx", 1, "--yes")
    bring_in(workspace, cli("export", "source:telnyx", "--format", "case").stdout.encode())
    assert verdicts(workspace) == ["verified"] * 3
    for number in 1, 3:
        assert "test key pair, so it is not from the vendor" in cli("show", number).stdout
        assert "did not come from Telnyx" in cli("show", number, "--customer-reply", "en").stdout
    cli("secret", "test-key", "telnyx")
    assert receiver.post("/telnyx", b"{}", headers) == 401
    assert "add the vendor's public key" in cli("show", 4).stdout


@pytest.mark.parametrize(
    ("headers", "public", "origin"),
    [
        ({"Host": "127.0.0.1:8787"}, "https://known.example", "http://127.0.0.1:8787"),
        (
            {"Host": "localhost", "X-Forwarded-For": "192.0.2.1"},
            "https://known.example",
            "https://known.example",
        ),
        (
            {"Host": "a", "X-Forwarded-Host": "chosen.example"},
            "https://known.example",
            "https://known.example",
        ),
        ({"Host": "a.example"}, None, "https://a.example"),
        ({"Host": "a.example:8787"}, None, "http://a.example:8787"),
        (
            {"Host": "b", "X-Forwarded-Host": "a.example, b", "X-Forwarded-Proto": "http, https"},
            None,
            "http://a.example",
        ),
        ({"Forwarded": 'for=1;Host="a.example:8443";proto=https, host=b'}, None, "https://a.example:8443"),
        ({"Host": "a.example", "X-Forwarded-Host": "b.example/other?x="}, None, "https://a.example"),
        ({"Host": "user@a.example", "X-Forwarded-Proto": "ftp"}, None, ""),
    ],
)
def test_the_origin_that_was_called(headers, public, origin):
    pairs = tuple((name.encode(), value.encode()) for name, value in headers.items())
    assert called_origin(Request("POST", b"/", pairs, b""), public) == origin


def test_the_public_url_is_kept_with_the_delivery(workspace, add_source, start_receiver, cli):
    add_source("square", secret=None)
    record, url = PublicUrlRecord(workspace.folders.data), "https://known.example/square?a=1"
    record.update(PublicUrlState(PublicUrlPhase.READY, "https://known.example"))
    start_receiver().post("/square?a=1", b"{}", signed_headers(workspace, "square", url))
    record.close()
    cli("secret", "add", "square", input=SECRET)
    for kind in "har", "case", "curl":
        bring_in(workspace, cli("export", "source:square", "--format", kind).stdout.encode(), source="square")
    assert (verdicts(workspace), inspect(workspace, 1).signed_url) == (["verified"] * 4, url)


@pytest.mark.parametrize(
    ("typed", "called"),
    [
        ("https://shop.example", "https://shop.example/square?a=1"),
        ("https://shop.example/in/?b=2", "https://shop.example/in/?a=1"),
    ],
)
def test_setting_the_signed_url_judges_again(workspace, add_source, receiver, cli, typed, called):
    add_source("square")
    assert receiver.post("/square?a=1", b"{}", signed_headers(workspace, "square", called)) == 401
    cli("source", "edit", "square", "--signed-url", typed)
    assert receiver.post("/square?a=1", b"{}", signed_headers(workspace, "square", called)) == 200
    assert verdicts(workspace) == ["verified"] * 2


def test_a_copy_with_no_url_proves_nothing(workspace, cli):
    [(name, value)] = signed_headers(workspace, "square", "https://shop.example/in")
    bring_in(workspace, f"{name}: {value}\nContent-Type: application/json\n\n{{}}".encode(), secret=SECRET)
    assert verdicts(workspace) == ["inconclusive"]
    assert "signs the URL" in cli("show", 1).stdout


def test_a_source_with_no_vendor_captures_flags_and_forwards(workspace, cli, receiver, handler):
    cli("source", "add", "any", "--vendor", "none", "--event-field", "id", "--forward", handler.url)
    for method, event in ("POST", "a"), ("PUT", "b"), ("PATCH", "a"), ("GET", "c"), ("OPTIONS", "d"):
        assert receiver.post("/any", b'{"id":"%s"}' % event.encode(), method=method) == 204
    assert [each.source for each in logged(workspace)] == ["any"] * 4 + ["inbox"]
    assert flags(workspace) == ["", "", "duplicate", "", ""]
    eventually(lambda: events(handler) == ["a", "b", "c"])
    assert "has no vendor" in cli("show", 1).stdout
    cli("source", "edit", "any", "--vendor", "notta")
    assert not source_named(workspace, "any").forward_unverified


def test_other_methods_reach_a_source_only_where_its_vendor_signs_them(workspace, add_source, receiver):
    add_source("zendesk")
    headers = signed_headers(workspace, "zendesk", body=b"")
    sent = [("PUT", headers), ("GET", headers), ("PUT", ()), ("GET", ()), ("HEAD", ()), ("OPTIONS", ())]
    statuses = [receiver.post("/zendesk", b"", each, method) // 100 for method, each in sent]
    assert statuses == [2, 2, 4, 2, 2, 2]
    assert [each.source for each in logged(workspace)] == ["zendesk"] * 3 + ["inbox"] * 3
