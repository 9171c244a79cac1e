import csv
import gzip
import io
import json
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookscope.errors import HookscopeError
from hookscope.formats.names import Format
from hookscope.formats.registry import WRITERS
from hookscope.model.response import Response
from hookscope.model.send_attempt import SendAttempt, SendMode
from hookscope.store import send_attempts
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.query import Query, find_deliveries, set_note, set_starred
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.import_export.export import Export
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import reverify_import
from hookscope.usecases.workspace import Folders, Workspace
from tests.support.batches import put_batch
from tests.support.files import as_curl, as_raw, bring_in, only, pretty, signed
from tests.support.leaks import with_bodies_decoded
from tests.support.logs import flags, logged, request_of, verdicts
from tests.support.platforms import not_on_windows
from tests.support.traffic import SECRET, notta_body, signature_headers, wire

WITH_BODIES = [Format.CASE, Format.HAR, Format.CURL, Format.HTTP, Format.JSONL]
TARGET = "/h?a=1&a=2&b=%2F+x&c"
HEADERS = [("X-A", "1"), ("x-a", "2"), ("X_Ruc", "1"), ("X-Empty", ""), ("X-Byte", "caf\xe9 $(id)'")]
BODIES = [
    b"\x00\xff\xfe\r\n\x80",
    b'{"p":"18% d\'Or $(id) \\\\n"}\n',
    "Ñandú\r\n\u00a0".encode(),
    "Ñandú".encode("latin-1"),
    b"@/etc/hostname",
    b"-\t`id`!!\x1b[2J\ncurl http://a.example/\n",
    b"x" * 200_000,
    b"",
]


def exported(workspace, kind, text="", **options):
    ids = find_deliveries(workspace, Query(text))
    return b"".join(Export(workspace, ids, kind, **options).pieces())


def own_headers(pairs):
    return [pair for pair in pairs if pair[0][:1] in ("X", "x", b"X", b"x")]


@pytest.fixture
def colleague(tmp_path):
    return Workspace(Folders(tmp_path / "colleague", tmp_path / "colleague-config"))


@pytest.mark.parametrize("kind", WITH_BODIES)
def test_bodies_headers_and_targets_survive_export_and_import(workspace, receiver, colleague, kind):
    for body in BODIES:
        receiver.post(TARGET, body, HEADERS)
    chunked = wire(
        TARGET, b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n", [*HEADERS, ("Transfer-Encoding", "chunked")], length=False
    )
    receiver.raw(chunked)
    imported = bring_in(colleague, exported(workspace, kind))
    requests = [request_of(colleague, each) for each in imported.ids]
    assert [each.body for each in requests] == [*BODIES, b"abc"]
    for request in requests:
        assert (request.method, request.target) == ("POST", TARGET.encode())
        assert own_headers(request.headers) == own_headers(request_of(workspace, 1).headers)


@settings(max_examples=60)
@given(body=st.binary() | st.text(st.sampled_from("a'\\%$\"\r\n -ñ")).map(str.encode))
def test_any_body_survives_every_format(workspace, body):
    group = bring_in(workspace, as_raw(body, [])).group
    for kind in WITH_BODIES:
        assert only(exported(workspace, kind, f"source:{group}")).request.body == body, kind


@not_on_windows("Windows has no POSIX shell.")
@pytest.mark.skipif(not shutil.which("curl"), reason="no curl")
@pytest.mark.parametrize("shell", [each for each in ("bash", "sh") if shutil.which(each)])
def test_a_curl_export_sends_the_same_bytes_and_runs_nothing(workspace, handler, tmp_path, shell):
    host = handler.url.removeprefix("http://").encode()
    targets = [TARGET, "/a/../b?c[]={1,2}", "/a#b"]
    requests = [wire(targets[place % 3], body, HEADERS) for place, body in enumerate(BODIES)]
    bring_in(workspace, b"".join(each.replace(b"Host: test", b"Host: " + host) for each in requests))
    (tmp_path / "run.sh").write_bytes(exported(workspace, Format.CURL))
    subprocess.run([shell, tmp_path / "run.sh"], check=True, capture_output=True, env={"no_proxy": "*"})
    assert [each.body for each in handler.received] == BODIES
    assert [each.target for each in handler.received[:3]] == targets
    for sent in handler.received:
        assert [each for each in sent.headers if each[0] not in ("Host", "Content-Length")] == HEADERS


@pytest.mark.parametrize("kind", WRITERS)
def test_credentials_are_masked_unless_asked_and_secrets_always(workspace, add_source, receiver, kind):
    add_source()
    credentials = [
        ("Authorization", "Bearer private-1"),
        ("Cookie", "a=private-2"),
        ("X-Api-Key", "private-3"),
    ]
    headers = [*credentials, ("Referer", "https://me:private-4@a.example/"), ("X-Debug", SECRET)]
    receiver.deliver(notta_body(), target="/notta?a=1&access_token=private-5", headers=headers)
    set_note(workspace, 1, f"They use {SECRET}, and private-1.")
    outcome = Response(401, ((b"Set-Cookie", b"private-6"),), f"private-1 is not {SECRET}".encode(), 0.1)
    send_attempts.record(
        workspace.log, 1, [SendAttempt(SendMode.REPLAYED, 10**12, "http://h/?key=private-7", outcome)]
    )
    masked, unmasked = (with_bodies_decoded(exported(workspace, kind, mask=each)) for each in (True, False))
    assert b"private" not in masked and b"private-5" in unmasked
    assert SECRET.encode() not in masked + unmasked
    if kind in WITH_BODIES:
        assert verdicts(
            workspace, "source:" + bring_in(workspace, exported(workspace, kind), source="notta").group
        ) == ["verified"]


@pytest.mark.parametrize("packed", [False, True])
def test_a_secret_in_a_body_is_taken_out_and_the_user_is_told(workspace, add_source, receiver, packed):
    add_source()
    body = notta_body(secret=SECRET)
    receiver.deliver(gzip.compress(body) if packed else body, headers=[("Content-Encoding", "gzip")] * packed)
    export = Export(workspace, [1], Format.JSONL)
    capture = only(b"".join(export.pieces()))
    assert (capture.request.body, capture.lossy) == (notta_body(secret="REDACTED"), True)
    assert "body of #1" in export.caveats()[0]


def test_a_secret_that_was_typed_for_an_import_is_taken_out_too(workspace):
    bring_in(workspace, as_raw(notta_body(), [*signed(notta_body()), ("X-Debug", SECRET)]), secret=SECRET)
    assert b"X-Debug: REDACTED" in exported(workspace, Format.HTTP, mask=False)


def test_after_many_fruitless_searches_the_rest_are_quick_and_say_so(workspace, add_source, monkeypatch):
    monkeypatch.setattr("hookscope.usecases.import_export.export.MAX_THOROUGH_FAILURES", 1)
    add_source()
    body = notta_body()
    for secret in ("a stranger's", "a stranger's", SECRET):
        bring_in(workspace, as_curl(pretty(body), signed(body, secret=secret)), source="notta")
    thorough, quick, explained = json.loads(exported(workspace, Format.CASE))["deliveries"]
    assert thorough["untried"] == [] and "rare key orders" in quick["untried"][0]
    assert explained["causes"][0]["code"] == "reserialized"


def story(workspace, delivery_id):
    inspection = inspect(workspace, delivery_id)
    delivery = inspection.delivery
    return (
        {**delivery.summary(), "source": None},
        [each.text for each in remarks(inspection) if each.about],
        explain(workspace, inspection).causes,
        explain(workspace, inspection).ruled_out,
        send_attempts.of_delivery(workspace.log, delivery_id),
    )


@pytest.fixture
def troubled(workspace, add_source, receiver):
    add_source(environment="cert")
    body = notta_body("e2", at="2026-08-25T16:12:00Z")
    for each in (body, notta_body("e1"), body, notta_body("e3", sii_env="prod")):
        receiver.deliver(each)
    receiver.post("/notta", pretty(body), signature_headers("notta", body))
    receiver.deliver(body, secret="a stranger's")
    set_note(workspace, 5, "Their proxy reformats JSON. Ñ")
    set_starred(workspace, [5], True)
    outcome = Response(204, ((b"Server", b"shop"),), b"\xff", 0.012)
    send_attempts.record(
        workspace.log, 5, [SendAttempt(SendMode.RESIGNED, 10**12, "http://127.0.0.1:3000/", outcome)]
    )


def test_a_colleague_without_the_secret_sees_the_same(workspace, colleague, troubled):
    ids = bring_in(colleague, exported(workspace, Format.CASE)).ids
    assert [story(colleague, each) for each in ids] == [story(workspace, each) for each in ids]
    assert (
        remarks(inspect(colleague, 1))[-1].text == "This verdict is the case file's. It was not checked here."
    )
    passed_on = json.loads(exported(colleague, Format.CASE))["deliveries"]
    assert passed_on[4]["causes"][0]["code"] == "reserialized"


def test_a_variant_stays_one_under_a_manner_that_every_version_reads(workspace, colleague, troubled):
    attempt = SendAttempt(SendMode.VARIANT, 10**12, "http://127.0.0.1:3000/", Response(204))
    send_attempts.record(workspace.log, 1, [attempt])
    case = exported(workspace, Format.CASE, "id:1")
    assert json.loads(case)["deliveries"][0]["replies"][0]["manner"] == "edited"
    [number] = bring_in(colleague, case).ids
    assert send_attempts.of_delivery(colleague.log, number) == [attempt]


def test_flags_stand_without_the_deliveries_that_caused_them(workspace, colleague, troubled):
    bring_in(colleague, exported(workspace, Format.CASE, "id:2..3"))
    assert flags(colleague) == ["out_of_order", "duplicate"]
    assert all("not in the case file" in remarks(inspect(colleague, each))[1].text for each in (1, 2))


def test_checking_a_case_file_does_not_take_its_word(workspace, colleague, troubled):
    forged = exported(workspace, Format.CASE, "id:6").replace(b"bad_signature", b"verified")
    bring_in(colleague, forged)
    bring_in(colleague, forged, secret=SECRET)
    assert verdicts(colleague) == ["verified", "bad_signature"]
    reverify_import(colleague, "ticket", VerifyWith(secret=SECRET))
    assert verdicts(colleague) == ["bad_signature"] * 2


def test_a_case_file_of_version_1_still_opens(workspace):
    bring_in(workspace, (Path(__file__).parents[2] / "formats" / "version-1.hookcase").read_bytes())
    assert verdicts(workspace) == [*["verified"] * 3, "foreign", "bad_signature", "bad_signature"]
    assert flags(workspace)[:3] == ["", "out_of_order", "duplicate"]
    summary, _remarks, causes, _ruled_out, [reply] = story(workspace, 5)
    assert (summary["note"], summary["starred"]) == ("Their proxy reformats JSON. Ñ", True)
    assert (causes[0].code, reply.response.status, reply.response.body) == ("reserialized", 204, b"\xff")
    assert request_of(workspace, 2).body == notta_body("e1")


@pytest.mark.parametrize("kind", [Format.HAR, Format.JSONL, Format.CASE])
def test_an_import_without_a_time_does_not_gain_one_by_being_exported(workspace, kind):
    bring_in(workspace, as_raw(notta_body(), signed(notta_body())))
    bring_in(workspace, exported(workspace, kind), secret=SECRET)
    assert verdicts(workspace) == ["unverified", "verified"]


def test_captured_text_stays_text_in_a_spreadsheet_and_in_a_ticket(workspace, add_source, receiver):
    add_source()
    receiver.deliver(notta_body("x;=1+1", "=cmd|`x`", fence="```\x1b"))
    set_note(workspace, 1, "![x](http://a.example) <b>@all")
    [row] = csv.DictReader(io.StringIO(exported(workspace, Format.CSV).decode()))
    assert (row["event_type"], row["event_id"]) == ("'=cmd|`x`", "x;'=1+1")
    ticket = exported(workspace, Format.TICKET).decode()
    assert ticket.startswith("### `` =cmd|`x` ``\n\n**Verified:** ")
    assert r"!\[x\](http\://a.example) \<b\>\@all" in ticket
    assert "\n````http\nPOST /notta HTTP/1.1\n" in ticket and ticket.endswith("\n````\n")


@pytest.mark.parametrize("kind", WRITERS)
def test_an_export_holds_one_body_at_a_time(workspace, tmp_path, kind):
    ids = bring_in(workspace, as_raw(b"x" * 100_000, []) * 100).ids
    export = Export(workspace, ids, kind)
    tracemalloc.start()
    try:
        export.save(tmp_path / "out")
        assert tracemalloc.get_traced_memory()[1] < 2_500_000
    finally:
        tracemalloc.stop()
    assert export.count == 100


def test_a_csv_has_a_row_for_each_event_of_a_batch(workspace, add_source):
    add_source("gocardless")
    put_batch(workspace, "e1 created PM1 1")
    put_batch(workspace, "e1 created PM1 1", f"e2 confirmed {SECRET} 2")
    rows = csv.DictReader(io.StringIO(Export(workspace, [1, 2], Format.CSV).text()))
    assert [(row["id"], row["event_id"], row["document_id"], row["flags"]) for row in rows] == [
        ("1", "e1", "PM1", ""),
        ("2", "e1", "PM1", "duplicate"),
        ("2", "e2", "REDACTED", ""),
    ]


def test_the_log_is_never_overwritten(workspace):
    bring_in(workspace, as_raw(b"", []))
    with pytest.raises(HookscopeError, match="own log"):
        Export(workspace, [1], Format.CSV).save(workspace.log.path)
    assert len(logged(workspace)) == 1


def test_masking_a_header_leaves_the_event_that_shares_its_value(workspace, add_source, receiver):
    add_source()
    receiver.deliver(notta_body(document="doc-12345678"), headers=[("X-Partition-Key", "doc-12345678")])
    assert json.loads(exported(workspace, Format.JSONL))["document_id"] == "doc-12345678"
