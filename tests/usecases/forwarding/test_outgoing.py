import hmac
import time

import pytest

from hookscope.errors import HookscopeError
from hookscope.model.request import Request
from hookscope.store import sources as source_store
from hookscope.usecases.forwarding.credentials import DestinationSecrets, header_lines
from hookscope.usecases.forwarding.destinations import remove_destination, save_destination
from hookscope.usecases.forwarding.status import status_of
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.sources.secrets import add_secret, retire_secret, secrets_of
from tests.support.forwarding import add_destination, events, settle
from tests.support.handler import free_port
from tests.support.seeding import put, signed_request
from tests.support.traffic import SECRET, eventually, notta_body

pytestmark = pytest.mark.usefixtures("forwarder")


def is_fresh(request, secret):
    parts = dict(part.split("=") for part in request.header("Notta-Signature").split(","))
    digest = hmac.digest(secret.encode(), f"{parts['t']}.".encode() + request.body, "sha256").hex()
    return digest == parts["v1"] and abs(int(parts["t"]) - time.time()) < 60


def put_old(workspace, event, **signing):
    then = int(time.time()) - 3600
    put(workspace, signed_request(notta_body(event), at=then, **signing), at=then * 1000)


def resignings(workspace, count):
    return [send_history(workspace, each + 1).replies[-1].resigning for each in range(count)]


def test_only_a_verified_delivery_that_expired_is_signed_afresh(workspace, add_source, arrive, handler):
    add_source()
    add_destination(workspace, handler.url, unverified=True)
    put_old(workspace, "old")
    put_old(workspace, "forged", secret="guess")
    arrive("stale", at=int(time.time()) - 3600)
    arrive("new")
    settle(workspace, *["accepted"] * 4)
    assert [is_fresh(each, SECRET) for each in handler.received] == [True, False, False, True]
    assert resignings(workspace, 4) == ["expired", None, None, None]


def test_its_own_secret_outlasts_a_rotation_and_signs_no_forgery(workspace, add_source, arrive, handler):
    source = add_source()
    add_destination(workspace, handler.url, secret="stable", unverified=True)
    arrive("a")
    add_secret(workspace, source, "rotated")
    retire_secret(workspace, secrets_of(workspace, source)[0])
    arrive("b", secret="rotated")
    arrive("c", secret="stable!")
    settle(workspace, *["accepted"] * 3)
    assert [is_fresh(each, "stable") for each in handler.received] == [True, True, False]
    assert resignings(workspace, 3) == ["destination_secret", "destination_secret", None]


def test_deliveries_wait_while_its_secret_cannot_be_read(workspace, add_source, arrive, handler, monkeypatch):
    add_source()
    destination = add_destination(workspace, handler.url)
    destination = save_destination(workspace, destination, DestinationSecrets(variable="APP_SECRET"))
    arrive("a")
    assert "APP_SECRET is not set" in eventually(lambda: status_of(workspace, destination).reason)
    monkeypatch.setenv("APP_SECRET", "stable")
    settle(workspace, "accepted")
    assert is_fresh(handler.received[0], "stable")


def test_headers_are_set_and_credentials_stay_out_of_the_log(workspace, add_source, arrive, handler):
    add_source()
    lines = ["Authorization: Bearer t0ps3cret", "X-Tenant: Ñu", "Host: app.test", "content-type:"]
    destination = add_destination(workspace, handler.url, lines=lines)
    destination = save_destination(workspace, destination, DestinationSecrets(header_lines(destination)))
    arrive("a")
    settle(workspace, "accepted")
    [got] = handler.received
    assert (got.header("authorization"), got.header("content-type")) == ("Bearer t0ps3cret", None)
    assert [value for name, value in got.headers if name == "Host"] == ["app.test"]
    assert got.header("x-tenant").encode("latin-1").decode() == "Ñu"
    assert not any(b"t0ps3cret" in each.read_bytes() for each in workspace.folders.data.glob("log.*"))
    remove_destination(workspace, destination)
    assert [each.purpose for each in source_store.all_secrets(workspace.log)] == ["signing"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"lines": ["X-Api-Key: k", "Content-Length: 3"]}, "belongs to the connection"),
        ({"lines": ["X-Api-Key: k", "no colon"]}, "Name: value"),
        ({"secret": "s", "name": "APP"}, "is taken"),
        ({"filter": "is:nothing"}, "is:"),
        ({"timeout": float("nan")}, "timeout"),
        ({"name": "a b"}, "name"),
    ],
)
def test_a_refused_destination_leaves_no_secret_behind(
    workspace, add_source, handler, tmp_path, settings, reason
):
    add_source()
    add_destination(workspace, handler.url)
    before = set((tmp_path / "keyring").iterdir())
    with pytest.raises(HookscopeError, match=reason):
        add_destination(workspace, handler.url, **{"name": "new", **settings})
    assert len(source_store.all_secrets(workspace.log)) == 1
    assert set((tmp_path / "keyring").iterdir()) == before


def test_the_path_below_the_source_is_kept_but_cannot_climb(workspace, add_source, handler):
    add_source()
    add_destination(workspace, f"{handler.url}/hooks/", keep_path=True)
    targets = [b"/notta", b"/notta/a/b%2Fc?x=1", b"/notta/../admin", b"/notta/a/%2e%2E/b", b"/notta/a#b"]
    for number, target in enumerate(targets):
        signed = signed_request(notta_body(f"e{number}"))
        put(workspace, Request("POST", target, signed.headers, signed.body))
    settle(workspace, "accepted", "accepted", "failed", "failed", "accepted")
    assert [each.target for each in handler.received] == ["/hooks/", "/hooks/a/b%2Fc?x=1", "/hooks/a%23b"]


def test_each_destination_has_its_own_filter_and_queue(workspace, add_source, arrive, handler):
    add_source()
    add_destination(workspace, handler.url, filter="type:dte.rejected")
    away = add_destination(workspace, f"127.0.0.1:{free_port()}", "away", filter="-event:c")
    arrive("a")
    arrive("b", "c", kind="dte.rejected")
    settle(workspace, "due", "due", "accepted")
    assert events(handler) == ["b", "c"]
    assert status_of(workspace, away).waiting == 2
