"""A token that Hookscope holds never stays in the log, and still reaches the user's handler."""

import base64
import gzip
import json
import subprocess
import sys

import pytest

from hookscope.formats.registry import WRITERS
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.import_export.export import Export
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import reverify_import
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.sources.secrets import add_secret, remove_secret, secrets_of
from hookscope.usecases.sources.tokens import TokenUnavailable, with_tokens
from tests.support.files import as_curl, bring_in
from tests.support.forwarding import add_destination
from tests.support.leaks import with_bodies_decoded
from tests.support.logs import request_of, verdicts
from tests.support.traffic import eventually

TOKEN = "user:pl4nted/7f3a9c"
BASIC = base64.b64encode(TOKEN.encode()).decode()
CARRIERS = {
    "gitlab": (b"{}", [("X-Gitlab-Token", TOKEN)]),
    "basic-auth": (b"{}", [("Authorization", f"Basic {BASIC}")]),
    "microsoft-graph": (json.dumps({"value": [{"id": "a", "clientState": TOKEN}] * 2}).encode(), []),
}
# Closing a file drops every POSIX lock that this process has on it, so another process reads the log.
_READ = (
    "import pathlib, sys; [sys.stdout.buffer.write(f.read_bytes()) for f in pathlib.Path().glob('*sqlite3*')]"
)


def holds_the_token(data):
    return b"7f3a9c" in data or BASIC.encode() in data


def on_disk(workspace):
    data = subprocess.run(
        [sys.executable, "-c", _READ], cwd=workspace.folders.data, capture_output=True
    ).stdout
    assert b"SQLite" in data
    return holds_the_token(data)


@pytest.mark.parametrize("vendor", CARRIERS)
def test_it_is_withheld_and_put_back(workspace, add_source, receiver, handler, vendor):
    body, headers = CARRIERS[vendor]
    add_source(vendor, "own", TOKEN)
    add_destination(workspace, handler.url, source="own")
    receiver.post("/own", body, headers), receiver.post("/misspelt", body, headers)
    receiver.post("/own", body, [*headers, ("Content-Length", "x")])
    eventually(lambda: handler.received)
    list(replay(workspace, ReplayPlan([1], handler.url)))
    assert verdicts(workspace) == ["verified", "unverified", "not_http"]
    assert [(each.body, set(headers) <= set(each.headers)) for each in handler.received] == [(body, True)] * 2
    assert not on_disk(workspace)
    for kind in WRITERS:
        exported = b"".join(Export(workspace, [1, 2], kind, mask=False).pieces())
        assert not holds_the_token(with_bodies_decoded(exported))


@pytest.mark.parametrize("vendor", CARRIERS)
def test_it_leaves_the_log_when_its_secret_is_added(workspace, add_source, receiver, vendor):
    body, headers = CARRIERS[vendor]
    source = add_source(vendor, "own", None)
    receiver.post("/own", body, headers), receiver.post("/misspelt", body, headers)
    before = request_of(workspace, 1)
    assert on_disk(workspace)
    add_secret(workspace, source, TOKEN)
    assert (verdicts(workspace), on_disk(workspace)) == (["verified", "unverified"], False)
    assert with_tokens(workspace, inspect(workspace, 1).arrival) == before


def test_it_is_withheld_from_a_compressed_body(workspace, add_source, receiver, handler):
    body, headers = CARRIERS["microsoft-graph"][0], [("Content-Encoding", "gzip")]
    add_source("microsoft-graph", "own", TOKEN)
    other = gzip.compress(body.replace(b"pl4nted", b"another"))
    receiver.post("/own", gzip.compress(body), headers), receiver.post("/own", other, headers)
    assert verdicts(workspace) == ["verified", "bad_signature"]
    assert not holds_the_token(gzip.decompress(request_of(workspace, 1).body))
    assert request_of(workspace, 2).body == other
    list(replay(workspace, ReplayPlan([1], handler.url)))
    assert gzip.decompress(handler.received[0].body) == body


def test_a_marker_that_a_sender_wrote_is_never_filled_in(workspace, add_source, receiver):
    source, marker = add_source("gitlab", secret=TOKEN), "~withheld-secret-1-text~"
    receiver.post("/gitlab", b"{}", [("X-Gitlab-Token", marker)])
    receiver.post("/gitlab", marker.encode(), [("X-Gitlab-Token", TOKEN)])
    add_secret(workspace, source, "another")
    assert verdicts(workspace) == ["bad_signature", "verified"]
    first, second = (with_tokens(workspace, inspect(workspace, each).arrival) for each in (1, 2))
    assert (first.header(b"x-gitlab-token"), second.body) == (marker.encode(), marker.encode())
    assert second.header(b"x-gitlab-token") == TOKEN.encode()


def test_a_marker_is_not_sent_for_a_token_that_is_gone(workspace, add_source, receiver):
    source = add_source("gitlab", secret=TOKEN)
    receiver.post("/gitlab", *CARRIERS["gitlab"])
    remove_secret(workspace, secrets_of(workspace, source)[0])
    with pytest.raises(TokenUnavailable, match="no longer held"):
        with_tokens(workspace, inspect(workspace, 1).arrival)


def test_a_typed_token_stays_out_of_an_import(workspace):
    group = bring_in(workspace, as_curl(*CARRIERS["gitlab"])).group
    assert not holds_the_token(Export(workspace, [1], next(iter(WRITERS))).text().encode())
    reverify_import(workspace, group, VerifyWith(secret=TOKEN))
    assert (verdicts(workspace), on_disk(workspace)) == (["verified"], False)
    reverify_import(workspace, group, VerifyWith(secret="another"))
    assert (verdicts(workspace), on_disk(workspace)) == (["bad_signature"], False)


def test_an_export_cannot_be_judged_without_its_token(workspace):
    bring_in(workspace, as_curl(*CARRIERS["gitlab"]), secret=TOKEN)
    bring_in(workspace, Export(workspace, [1], next(iter(WRITERS))).text().encode(), secret=TOKEN)
    assert (verdicts(workspace), on_disk(workspace)) == (["verified", "inconclusive"], False)
