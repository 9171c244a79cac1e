import gzip
import json

import pytest

from hookscope.errors import HookscopeError
from hookscope.formats.names import Format
from hookscope.formats.registry import WRITERS
from hookscope.masking.marker import has_masked_body
from hookscope.model.response import Response
from hookscope.model.send_attempt import SendAttempt, SendMode
from hookscope.store import send_attempts
from hookscope.usecases.deliveries.query import set_note
from hookscope.usecases.import_export.export import Export
from hookscope.usecases.sources.secrets import add_secret_variable
from hookscope.usecases.workspace import Workspace
from tests.support.files import as_raw, bring_in, only
from tests.support.leaks import with_bodies_decoded
from tests.support.logs import request_of, verdicts
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import SECRET, eventually, notta_body, signature_headers

IMPORTABLE = [Format.CASE, Format.HAR, Format.CURL, Format.POWERSHELL, Format.HTTP, Format.JSONL]
ESCAPED = "".join(f"\\u{ord(each):04x}" for each in SECRET)


def exported(workspace, kind=Format.JSONL, number=1, **options):
    """Exports as a new process would, which has read no secret yet."""
    return b"".join(Export(Workspace(workspace.folders), [number], kind, **options).pieces())


@pytest.mark.parametrize("kind", WRITERS)
def test_no_part_of_an_export_repeats_a_credential(workspace, add_source, kind):
    add_source()
    body = notta_body(note="private-1", password="private-2", clave="private-3", echo="private-6")
    headers = [("X-WebhookKey", "private-1"), ("X-Amz-Signature", "private-4"), ("X-Copy", "private-2")]
    put(workspace, request_with(body, headers, b"/notta?webhookKey=private-5&a=private-3"))
    echo = Response(404, ((b"Location", b"/private-6"),), b'No /?t=private-6 {"access_token":"private-7"}')
    send_attempts.record(
        workspace.log, 1, [SendAttempt(SendMode.FORWARDED, 10**12, "http://h/?token=private-6", echo)]
    )
    masked = with_bodies_decoded(exported(workspace, kind))
    if kind not in (Format.CASE, Format.TICKET):  # Only these tell that the value was a token.
        masked = masked.replace(b"private-6", b"")
    assert b"private" not in masked


@pytest.mark.parametrize("kind", IMPORTABLE)
@pytest.mark.parametrize("packed", [False, True])
def test_a_masked_body_says_so_and_is_never_a_bad_signature(workspace, add_source, kind, packed):
    add_source()
    body = notta_body(token="12345678")  # It is as long as the mask, so Content-Length cannot tell.
    sent = gzip.compress(body) if packed else body
    headers = [("Content-Length", str(len(sent))), *[("Content-Encoding", "gzip")] * packed]
    put(workspace, request_with(sent, [*headers, *signature_headers("notta", sent)]))
    [masked] = bring_in(workspace, exported(workspace, kind), source="notta").ids
    [whole] = bring_in(workspace, exported(workspace, kind, mask=False), source="notta").ids
    bring_in(workspace, exported(workspace, kind, masked), source="notta")
    assert verdicts(workspace) == ["verified", "inconclusive", "verified", "inconclusive"]
    assert request_of(workspace, masked).body == notta_body(token="REDACTED")
    assert has_masked_body(request_of(workspace, masked))
    assert request_of(workspace, whole).body == sent and not has_masked_body(request_of(workspace, whole))


def test_the_first_bytes_of_what_is_not_http_are_masked(workspace, receiver):
    receiver.raw(
        b"POST /a?token=private-1 HTTP/1.1\r\nCookie: private-2\r\nContent-Length: 1\r\nContent-Length: 2\r\n"
        b'X-Api-Key: private-3\r\n\r\n{"password":"private-4"}'
    )
    assert eventually(lambda: verdicts(workspace)) == ["not_http"]
    assert b"private" not in with_bodies_decoded(exported(workspace))


def test_a_sender_gains_nothing_by_claiming_a_masked_body(workspace, add_source, receiver):
    add_source()
    assert receiver.deliver(notta_body(), headers=[("Hookscope-Masked", "body")], secret="another") == 401
    assert verdicts(workspace) == ["bad_signature"]


@pytest.mark.parametrize(("secret", "written"), [(SECRET, ESCAPED), ("s3cr", "s3cr")])
def test_an_escaped_or_short_secret_is_taken_out(workspace, add_source, secret, written):
    add_source(secret=secret)
    put(workspace, signed_request(b'{"debug":"%s"}' % written.encode()))
    assert only(exported(workspace, mask=False)).request.body == b'{"debug":"REDACTED"}'


@pytest.mark.parametrize("packed", [False, True])
def test_a_secret_is_taken_out_although_its_variable_is_unset_now(
    workspace, add_source, receiver, monkeypatch, packed
):
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    add_secret_variable(workspace, add_source(secret=None), "HOOK_SECRET")
    body = notta_body("EVENT").replace(b"EVENT", ESCAPED.encode())
    headers = [("Notta-Signature", SECRET), *[("Content-Encoding", "gzip")] * packed]
    receiver.post(f"/notta?s={SECRET}", gzip.compress(body) if packed else body, headers)
    monkeypatch.delenv("HOOK_SECRET")
    export = Export(workspace, [1], Format.JSONL, mask=False)
    line = b"".join(export.pieces())
    assert SECRET.encode() not in line and json.loads(line)["event_id"] == "REDACTED"
    assert only(line).request.body == notta_body("REDACTED")
    assert not any("HOOK_SECRET" in each for each in export.caveats())
    assert all(
        type(edge) is int
        for span in json.loads(workspace.log.value("SELECT spans FROM secret_spans"))
        for edge in span
    )


def test_what_was_never_searched_for_an_unset_variable_is_told(workspace, add_source):
    add_secret_variable(workspace, add_source(secret=None), "HOOK_SECRET")
    export = Export(workspace, [put(workspace, signed_request(notta_body()))], Format.HAR)
    export.text()
    assert "HOOK_SECRET" in export.caveats()[0]


def test_a_locked_keyring_lets_out_only_what_was_searched(workspace, add_source, receiver, keyring):
    receiver.post("/early", SECRET.encode())
    add_source()
    receiver.deliver(notta_body(debug=SECRET))
    keyring.refuse()
    assert only(exported(workspace, number=2, mask=False)).request.body == notta_body(debug="REDACTED")
    set_note(workspace, 2, "A note may quote it.")
    for number in (1, 2):
        with pytest.raises(HookscopeError, match=f"locked, so #{number}"):
            exported(workspace, number=number)


def test_a_body_too_large_to_search_on_arrival_does_not_count_as_searched(
    workspace, add_source, receiver, keyring
):
    add_source()
    receiver.post("/bomb", gzip.compress(b" " * 2_000_000 + SECRET.encode()), [("Content-Encoding", "gzip")])
    receiver.post("/escapes", b" " * 5_000_000 + ESCAPED.encode())
    keyring.refuse()
    for number in (1, 2):
        with pytest.raises(HookscopeError, match="locked"):
            exported(workspace, number=number)


def test_a_secret_typed_in_an_earlier_run_is_taken_out(workspace):
    bring_in(workspace, as_raw(notta_body(debug="typed-just-once"), []), secret="typed-just-once")
    assert only(exported(workspace)).request.body == notta_body(debug="REDACTED")
