import gzip
import hmac
import itertools
import json
import socket
import time
from email.utils import formatdate
from urllib.parse import parse_qsl, urlencode

import pytest
from slack_sdk.signature import SignatureVerifier

from hookscope.errors import Cancelled
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key
from hookscope.usecases.diagnosis import diagnose as use_case
from hookscope.usecases.diagnosis.diagnose import diagnose, plan_diagnosis
from hookscope.usecases.diagnosis.handler_search import MAX_REQUESTS
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.sources.secrets import add_secret, keys_of, retire_secret, secrets_of
from hookscope.vendors.signing.signature import random_secret, sign
from hookscope.vendors.signing.verify import verify
from tests.support.forwarding import add_destination
from tests.support.handlers import vendor_handler
from tests.support.plain_vendors import PLAIN_PROFILES
from tests.support.runtimes import OLD_SECRET
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import SECRET, cufy_body, notta_body

# Each library rewrites some of this: spaces, an accent, a slash, numbers, and keys that look like indexes.
BODY = (
    '{"id": "evt_1", "type": "dte.emitted", "data": {"dte_id": "doc-1", "name": "Ñandú S/A", "net": 1180.00,'
    ' "rate": 0.19, "big": 12345678901234567891, "lines": {"20": 1, "3": 2}}}'
).encode()


@pytest.fixture
def delivery(workspace, add_source):
    source = add_source(secret=OLD_SECRET)
    retire_secret(workspace, secrets_of(workspace, source)[0])
    add_secret(workspace, source, SECRET)
    return put(workspace, signed_request(BODY))


@pytest.fixture
def run(workspace, delivery):
    def run(url, number=delivery):
        found = diagnose(workspace, plan_diagnosis(workspace, number), url)
        assert len(found.exchanges) <= MAX_REQUESTS
        assert "whsec_made" not in repr(found)
        return found

    return run


def codes(found):
    return [cause.code for cause in found.causes]


@pytest.mark.parametrize(
    ("runtime", "path", "expected", "says"),
    [
        ("express", "stringify", ["reserialized"], "as JSON.stringify writes it"),
        ("express", "stringify-old-key", ["retired_secret", "reserialized"], "Give it the current secret"),
        ("express", "stringify-buffer", ["parsed_body"], "JSON.stringify(Buffer)"),
        ("express", "stringify-text", ["json_string"], "a second time"),
        ("express", "object", ["parsed_body"], "[object Object]"),
        ("express", "no-parser", ["parsed_body"], "“undefined”"),
        ("express", "drained", ["parsed_body"], "an empty text"),
        ("express", "old-key", ["retired_secret"], "“notta #1” of notta"),
        ("express", "quoted", ["secret_quoted"], "with quotes around it"),
        ("express", "no-prefix", ["key_encoding"], "without its prefix"),
        ("express", "base64", ["digest_encoding"], "written in base64. Notta writes it in hex"),
        ("express", "body-alone", ["other_scheme"], "a digest of {body}. Hash what Notta signs"),
        ("express", "milliseconds", ["timestamp_unit"], "Date.now()"),
        ("express", "three-hours-behind", ["clock_skew"], "3 h behind"),
        ("express", "moved", ["wrong_path"], "308, a redirect to /right"),
        ("express", "mistyped", ["wrong_path"], "404"),
        ("flask", "dumps", ["reserialized"], "as json.dumps writes it"),
        ("flask", "dumps-compact", ["reserialized"], "as json.dumps writes it"),
        ("flask", "flask-dumps", ["reserialized"], "as flask.json.dumps writes it"),
        ("flask", "dict", ["parsed_body"], "str(dict)"),
        ("flask", "bytes", ["parsed_body"], "b'…'"),
        ("flask", "emptied", ["parsed_body"], "an empty text"),
        ("flask", "latin-1", ["charset"], "another charset"),
        ("flask", "old-key", ["retired_secret"], "was retired at"),
        ("flask", "quoted", ["secret_quoted"], "Remove them"),
        ("flask", "newline", ["key_encoding"], "a newline or space"),
        ("flask", "sha1", ["other_scheme"], "SHA1"),
        ("flask", "an-hour-ahead", ["clock_skew"], "60 min ahead"),
        ("flask", "get-only", ["wrong_path"], "405"),
        ("flask", "slash", ["wrong_path"], "/slash/"),
    ],
)
def test_a_real_handlers_mistake_is_named(request, run, runtime, path, expected, says):
    found = run(f"{request.getfixturevalue(runtime)}/{path}")
    assert (found.outcome, codes(found)) == ("cause_found", expected)
    assert says in found.causes[0].message


def test_a_rarer_spelling_comes_from_the_search_for_causes(workspace, run, flask):
    found = run(f"{flask}/dumps-indented", put(workspace, signed_request(notta_body())))
    assert "the same JSON indented by 2" in found.causes[0].message


@pytest.mark.parametrize("runtime", ["express", "flask"])
def test_a_right_handler_has_no_cause(request, run, runtime):
    found = run(f"{request.getfixturevalue(runtime)}/right")
    assert (found.outcome, found.summary, found.causes) == (
        "accepted",
        "The handler accepts this delivery.",
        (),
    )
    assert len(found.exchanges) == 2


def test_a_handler_that_accepts_everything_proves_nothing(run, express):
    found = run(f"{express}/accepts-all")
    assert (found.outcome, found.causes) == ("accepts_any_signature", ())


def test_where_every_variant_is_refused_nothing_is_claimed(workspace, delivery, run, express):
    found = run(f"{express}/unknown-key")
    assert (found.outcome, found.causes) == ("nothing_proved", ())
    assert f"accepted none of the {len(found.exchanges) - 2} variants" in found.summary
    assert "At most 160 requests" in found.untried[0]
    assert {each.request.body for each in found.exchanges} == {BODY}
    assert send_history(workspace, delivery).replies == []


def test_a_404_from_behind_the_signature_check_is_no_wrong_path(run, express):
    found = run(f"{express}/no-such-document")
    assert found.causes == ()
    assert "404 to the right signature and 401 to a wrong one" in found.summary


@pytest.mark.parametrize(
    ("path", "accepted_as", "state"),
    [("quoted", {"variant"}, "due"), ("right", {"replayed", "resigned"}, "accepted")],
)
def test_what_was_accepted_joins_the_replies_and_only_a_right_signature_counts_as_a_forward(
    workspace, run, express, path, accepted_as, state
):
    add_destination(workspace, f"{express}/{path}")
    number = put(workspace, signed_request(BODY))
    run(f"{express}/{path}", number)
    history = send_history(workspace, number)
    [reply] = history.replies
    assert (reply.mode in accepted_as, reply.response.status, history.forward) == (True, 204, state)


def test_a_body_over_the_parsers_limit_gets_no_variants(workspace, run, express):
    found = run(f"{express}/right", put(workspace, signed_request(notta_body(pad="x" * 200_000))))
    assert (found.causes, len(found.exchanges), "answers 413" in found.summary) == ((), 2, True)


def test_a_parser_that_inflates_the_body(workspace, run, express):
    request = signed_request(gzip.compress(notta_body())).with_header(b"Content-Encoding", b"gzip")
    assert codes(run(f"{express}/right", put(workspace, request))) == ["compression"]


def test_a_form_that_is_encoded_again_for_slacks_own_verifier(workspace, add_source, run, handler):
    add_source("slack")
    scheme = workspace.vendors.get("slack").signature
    request = sign(scheme, request_with(b"text=2%2A3+is&command=%2Fsum"), SECRET, int(time.time()))

    def answer(received):
        again = urlencode(parse_qsl(received.body.decode()), safe="*")
        return 204 if SignatureVerifier(SECRET).is_valid_request(again, dict(received.headers)) else 401

    handler.answer = answer
    [cause] = run(handler.url, put(workspace, request, "slack")).causes
    assert (cause.code, "“*” not escaped" in cause.message) == ("form_encoding", True)


def test_nothing_listening(run):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        found = run(f"127.0.0.1:{unlistening.getsockname()[1]}/hook")
    assert (codes(found), len(found.exchanges)) == (["unreachable"], 1)


def test_a_proxy_with_no_handler_behind_it(run, handler):
    handler.answer = lambda request: 502
    assert codes(run(handler.url)) == ["unreachable"]


@pytest.mark.parametrize("refusals", [1, 2, 5])
def test_a_handler_that_starts_to_accept_everything_is_not_blamed_for_a_variant(run, handler, refusals):
    handler.answer = lambda request: 500 if len(handler.received) <= refusals else 200
    found = run(handler.url)
    assert (found.outcome, found.causes) == ("accepts_any_signature", ())


def test_a_lenient_handler_that_recovers_is_not_blamed_for_a_variant(run, handler):
    def answer(request):
        stamp, digest = request.header("Notta-Signature")[2:].split(",v1=")
        expected = hmac.digest(SECRET.encode(), f"{stamp}.".encode() + request.body, "sha256").hex()
        return 204 if digest.lower() == expected and len(handler.received) > 2 else 500

    handler.answer = answer
    found = run(handler.url)
    assert (found.outcome, found.causes) == ("accepted", ())


@pytest.mark.parametrize("cycle", ["--+", "---+", "--++", "--+-+", "--+--+++", "-----------+"])
def test_a_handler_that_accepts_now_and_then_is_not_blamed_for_a_variant(run, handler, cycle):
    answers = itertools.cycle(cycle)
    handler.answer = lambda request: 204 if next(answers) == "+" else 500
    found = run(handler.url)
    assert (found.outcome, found.causes) == ("nothing_proved", ())
    assert "answers inconsistently" in found.summary


def test_a_429_is_no_refusal_of_a_wrong_signature(run, handler):
    answers = iter([401, 401, 204])
    handler.answer = lambda request: next(answers, 429)
    found = run(handler.url)
    assert (found.causes, len(handler.received), "429" in found.untried[0]) == ((), 4, True)


def knows_no_invoice(refusal):
    checks = vendor_handler("notta")
    return lambda request: (404, b"no such invoice", {}) if checks(request) == 204 else refusal


@pytest.mark.parametrize("refusal", [401, (404, b"bad signature", {})])
@pytest.mark.parametrize("secret", [SECRET, None])
def test_a_404_that_depends_on_the_signature_is_the_handlers_own(
    workspace, add_source, run, handler, secret, refusal
):
    add_source(name="other", secret=secret)
    handler.answer = knows_no_invoice(refusal)
    found = run(handler.url, put(workspace, signed_request(BODY), "other"))
    assert (found.outcome, found.causes) == ("nothing_proved", ())
    assert "after checking the signature" in found.summary


def test_a_404_page_that_changes_each_time_shows_no_check(run, handler):
    handler.answer = lambda request: (404, b"request %d" % len(handler.received), {})
    found = run(handler.url)
    assert (codes(found), "nothing shows that" in found.summary) == (["wrong_path"], True)


def test_it_stops_when_asked_to_slow_down(run, handler):
    handler.answer = lambda request: 401 if len(handler.received) < 6 else 429
    found = run(handler.url)
    assert (found.causes, len(handler.received), "429" in found.untried[0]) == ((), 6, True)


def test_a_wrong_clock_is_read_from_the_replys_date(run, handler):
    def answer(request):
        now, stamp = time.time() + 1234, int(request.header("Notta-Signature")[2:].split(",")[0])
        signed = vendor_handler("notta", "ignores_clock")(request) == 204
        return 204 if signed and abs(now - stamp) < 300 else 401, b"", {"Date": formatdate(now, usegmt=True)}

    handler.answer = answer
    handler.RequestHandlerClass = type(
        "Undated",
        (handler.RequestHandlerClass,),
        {"send_response": handler.RequestHandlerClass.send_response_only},
    )
    [cause] = run(handler.url).causes
    assert "21 min ahead" in cause.message


def test_an_old_delivery_is_signed_afresh(workspace, run, express):
    long_ago = int(time.time()) - 86400
    old = put(workspace, signed_request(BODY, at=long_ago), at=long_ago * 1000)
    found = run(f"{express}/right", old)
    assert (found.causes, "its own signature has expired" in found.summary) == ((), True)
    assert codes(run(f"{express}/object", old)) == ["parsed_body"]


def test_another_sources_secret_is_tried_only_on_this_machine(
    workspace, add_source, run, handler, monkeypatch
):
    add_source(name="staging", secret="that of staging")
    handler.answer = vendor_handler("notta", secrets={None: "that of staging"})
    [cause] = run(handler.url).causes
    assert (cause.code, "of staging" in cause.message) == ("other_secret", True)
    monkeypatch.setattr(use_case, "is_loopback", lambda url: False)
    found = run(handler.url)
    assert (found.causes, "only on a handler on this machine" in found.untried[-1]) == ((), True)


def test_a_key_under_another_key_id(workspace, add_source, run, handler):
    source = add_source("cufy", secret=None)
    add_secret(workspace, source, "first", key_id="k1")
    add_secret(workspace, source, "second", key_id="k2")
    number = put(workspace, signed_request(cufy_body(), "cufy", secret="second", key_id="k2"), "cufy")
    for held, expected in [({"k1": "first"}, "other_secret"), ({"k1": "second"}, "unknown_key_id")]:
        handler.answer = vendor_handler("cufy", secrets={"k2": "neither", **held})
        assert codes(run(handler.url, number)) == [expected]


@pytest.mark.parametrize("vendor", sorted(set(PLAIN_PROFILES) - {"notta"}))
def test_every_vendors_scheme_can_be_diagnosed(workspace, add_source, run, handler, vendor):
    profile = workspace.vendors.get(vendor)
    secret, old = random_secret(profile.signature), random_secret(profile.signature)
    source = add_source(vendor, secret=secret)
    retire_secret(workspace, add_secret(workspace, source, old))
    held = [Key(keys_of(workspace, source)[-1].secret, old)]

    def answer(received):
        arrival = Arrival(request_with(received.body, received.headers), int(time.time() * 1000))
        return 204 if verify(arrival, source, profile, held).secret_id else 401

    handler.answer = answer
    request = sign(profile.signature, Request("POST", b"/", (), BODY), secret, int(time.time()))
    assert codes(run(handler.url, put(workspace, request, vendor))) == ["retired_secret"]


@pytest.mark.parametrize(
    "body", [b"", b"\xff\x00", b"[" * 5000, b"1e999", b"a=%2A+b", b'"\\ud800"', b"9" * 5000]
)
def test_any_body_can_be_diagnosed(workspace, run, handler, body):
    handler.answer = vendor_handler("notta", "sha512")
    assert codes(run(handler.url, put(workspace, signed_request(body)))) == ["other_scheme"]


def test_it_can_be_cancelled(workspace, delivery, handler):
    def progress(_done, _total):
        if len(handler.received) >= 3:
            raise Cancelled

    handler.answer = lambda request: 401
    with pytest.raises(Cancelled):
        diagnose(workspace, plan_diagnosis(workspace, delivery), handler.url, progress)
    assert len(handler.received) == 3


def test_the_command_warns_first_and_prints_one_object(cli, delivery, express):
    result = cli("diagnose", delivery, "--to", f"{express}/object", "--json")
    assert "may then apply the event" in result.stderr
    record = json.loads(result.stdout)
    assert [sorted(cause) for cause in record["causes"]] == [["code", "message"]]
    assert (record["outcome"], record["status"]) == ("cause_found", 401)
    assert cli.json("diagnose", delivery, "--to", f"{express}/right")[0]["causes"] == []
    assert "Cause (parsed_body): " in cli("diagnose", delivery, "--to", f"{express}/object").stdout
    assert (
        "401 Unauthorized\n    bad signature"
        in cli("diagnose", delivery, "--to", f"{express}/unknown-key").stdout
    )


def test_what_may_be_forged_is_signed_only_with_consent(cli, workspace, delivery, handler):
    handler.answer = vendor_handler("notta")
    forged = put(workspace, signed_request(BODY, secret="a stranger's"))
    assert "is not verified" in cli("diagnose", forged, "--to", handler.url, status=1).stderr
    assert handler.received == []
    assert "did not give its own signature" in cli("diagnose", forged, "--to", handler.url, "--yes").stdout


def test_with_no_secret_it_is_only_sent_as_captured(cli, workspace, add_source, express):
    add_source(secret=None)
    number = put(workspace, signed_request(BODY))
    [refused] = cli.json("diagnose", number, "--to", f"{express}/object")
    assert (refused["causes"], refused["requests"], "no live secret" in refused["untried"][0]) == (
        [],
        1,
        True,
    )
    assert cli.json("diagnose", number, "--to", f"{express}/mistyped")[0]["causes"][0]["code"] == "wrong_path"
    assert cli.json("diagnose", number, "--to", f"{express}/right")[0]["outcome"] == "accepted"
    typed = cli("diagnose", number, "--to", f"{express}/object", "--secret-stdin", input=SECRET)
    assert "parsed_body" in typed.stdout


def test_an_imported_delivery(cli, workspace, delivery, express, tmp_path):
    request = signed_request(BODY, at=1_700_000_000).with_header(b"Content-Length", b"%d" % len(BODY))
    (tmp_path / "request.http").write_bytes(request.head() + BODY)
    cli("import", tmp_path / "request.http")
    [record] = cli.json("diagnose", delivery + 1, "--to", f"{express}/stringify")
    assert [cause["code"] for cause in record["causes"]] == ["reserialized"]


def test_a_destinations_own_secret_and_headers_are_used(cli, run, handler, monkeypatch):
    monkeypatch.setenv("STABLE", "the destination's own")
    options = [
        "--sign-with-env",
        "STABLE",
        "--header",
        "Authorization: Bearer t0ken",
        "--header",
        "Host: app.test",
    ]
    cli("forward", "add", "notta", f"{handler.url}/hook", *options)

    def holding(secret):
        inner = vendor_handler("notta", secrets={None: secret})
        allowed = ("Bearer t0ken", "app.test")
        return lambda got: inner(got) if (got.header("Authorization"), got.header("Host")) == allowed else 403

    handler.answer = holding("the destination's own")
    found = run(f"{handler.url}/hook")
    assert (found.outcome, "t0ken" in repr(found)) == ("accepted", False)
    assert {each["result"] for each in cli.json("check", "notta", "--to", f"{handler.url}/hook")} == {
        "pass",
        "skipped",
    }
    handler.answer = holding(SECRET)
    assert codes(run(f"{handler.url}/hook")) == ["other_secret"]
    handler.received.clear()
    run(f"{handler.url}/elsewhere")
    assert {each.header("Authorization") for each in handler.received} == {None}
