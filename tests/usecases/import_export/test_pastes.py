import gzip
import json
import textwrap

import pytest

from hookscope.errors import HookscopeError
from hookscope.formats import detect
from hookscope.formats.names import Format
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.import_export.copy_report import Gap, gap_in_copy, restored_changes
from hookscope.usecases.import_export.export import Export
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import reverify_import
from hookscope.usecases.import_export.pasted_text import pasted_text
from hookscope.usecases.import_export.read_input import read_text
from hookscope.usecases.replay.replay import replay_defaults
from tests.support.files import PASTES, as_curl, as_raw, bring_in, har_entry, har_of, signed
from tests.support.logs import request_of, verdicts
from tests.support.shapes import BODY, CURL, LINES, PRETTY, SECRET, SHAPES, SIGNATURE, headers_for
from tests.support.traffic import notta_body


def imported(workspace, text, secret=SECRET):
    [delivery_id] = bring_in(workspace, text if isinstance(text, bytes) else text.encode(), secret=secret).ids
    return inspect(workspace, delivery_id)


def said(inspection):
    return " ".join(each.text for each in remarks(inspection))


def causes(workspace, inspection):
    return [each.code for each in explain(workspace, inspection).causes]


def curl_with(body, signed_body=BODY):
    return as_curl(body.encode(), headers_for(signed_body).items())


def test_every_shape_is_verified_at_once_and_by_a_secret_that_comes_later(workspace):
    for shape, text in SHAPES.items():
        at_once = imported(workspace, text)
        assert at_once.delivery.verdict == "verified", shape
        assert ("unaltered" in said(at_once)) != bool(restored_changes(at_once)), shape
        unchecked = imported(workspace, text, secret=None)
        assert unchecked.delivery.verdict == "unverified", shape
        reverify_import(workspace, unchecked.delivery.source, VerifyWith(secret=SECRET))
        later = inspect(workspace, unchecked.delivery.id)
        assert later.delivery.verdict == "verified", shape
        assert later.arrival.request == at_once.arrival.request, shape
        assert restored_changes(later) == restored_changes(at_once), shape


def test_no_shape_passes_with_a_changed_body_or_is_blamed_on_the_secret(workspace):
    for shape, text in SHAPES.items():
        if (changed := text.replace("912", "913")) != text:
            assert imported(workspace, changed).delivery.verdict == "inconclusive", shape


QUOTED = BODY.replace("el giro", "el “giro”")


@pytest.mark.parametrize(
    ("copy", "original", "restored"),
    [
        (BODY.replace('"', "”").replace("'", "’"), BODY, ["curly_quotes"]),
        (QUOTED.replace('"', "”"), QUOTED, ["curly_quotes"]),
        (BODY.replace(" - ", " – "), BODY, ["dashes"]),
        (textwrap.fill(BODY, 40), BODY, ["wrapping"]),
        (BODY.replace(" no ", "\nno ").replace('"', "“"), BODY, ["curly_quotes", "wrapping"]),
        (BODY.replace(" ", "\u00a0"), BODY, ["invisible_characters"]),
        (BODY.replace("&", "&amp;").replace('"', "&quot;"), BODY, ["html_entities"]),
    ],
)
def test_what_copying_did_to_a_body_is_undone_and_named(workspace, copy, original, restored):
    text = curl_with(copy, original)
    found = imported(workspace, text)
    assert (found.delivery.verdict, found.arrival.request.body) == ("verified", original.encode())
    assert [each.code for each in restored_changes(found)] == restored
    assert pasted_text(workspace, 1) == text


def test_a_long_body_that_was_wrapped_at_spaces_and_inside_long_words_is_restored(workspace):
    items = [{"key": "k" * 90, "note": " ".join(["word"] * (30 + number))} for number in range(40)]
    body = json.dumps(items, separators=(",", ":"))
    lines = [""]
    for word in body.split(" "):
        if lines[-1] and len(f"{lines[-1]} {word}") <= 74:
            lines[-1] += f" {word}"
        else:
            lines += [word[start : start + 74] for start in range(0, len(word), 74)]
    found = imported(workspace, curl_with("\n".join(lines[1:]), body))
    assert found.arrival.request.body == body.encode()


def test_the_fields_of_a_printed_list_are_read_alike_in_every_item(workspace):
    body = json.dumps([{"count": 1, "paid": True, "void": False}] * 9, separators=(",", ":"))
    item = "Array\n(\n[count] => 1\n[paid] => 1\n[void] => \n)\n"
    dump = "".join(f"[{place}] => {item}" for place in range(9))
    headers = "".join(f"{name}: {value}\n" for name, value in headers_for(body).items())
    assert imported(workspace, f"{headers}\nArray\n(\n{dump})\n").arrival.request.body == body.encode()


def test_a_body_of_the_declared_length_was_changed_by_the_sender_and_is_not_restored(workspace):
    found = imported(workspace, as_raw(BODY.replace('"', "”").encode(), headers_for(BODY).items()))
    assert (found.delivery.verdict, restored_changes(found)) == ("bad_signature", [])


@pytest.mark.parametrize("body", [PRETTY, json.dumps(json.loads(BODY), separators=(",", ":"))])
def test_where_the_text_cannot_tell_who_rewrote_the_body_both_are_named(workspace, body):
    found = imported(workspace, f"Headers:\n{LINES}\nBody:\n{body}")
    assert (found.delivery.verdict, causes(workspace, found)) == ("inconclusive", ["reserialized"])
    assert "cannot tell which changed it" in said(found)


def test_a_cause_is_found_behind_the_damage_of_copying(workspace):
    found = imported(workspace, curl_with(BODY.replace('"', "”")), secret=f'"{SECRET}"')
    assert causes(workspace, found) == ["secret_quoted"]


@pytest.mark.parametrize(
    ("text", "gap", "words"),
    [
        (curl_with(BODY[:70]), Gap.CUT_SHORT, "cut short"),
        (curl_with(""), Gap.NO_BODY, "no body"),
        (curl_with(BODY.replace("912,", "912")), Gap.INEXACT, "breaks at line 1, column 115"),
        (curl_with(BODY.replace("O'Higgins", "*****")), Gap.HIDDEN_PARTS, "hidden"),
        (CURL.replace(SIGNATURE, SIGNATURE[:30] + "..."), Gap.SIGNATURE, "whole signature"),
        (CURL.replace(SIGNATURE, SIGNATURE[:-5]), Gap.SIGNATURE, "whole signature"),
        (f"got X-Cufy-Signature = v1={'ab12' * 16} for {BODY}", Gap.SIGNATURE, "all the headers"),
        (f"{{ 'notta-signature': '{SIGNATURE}' }} {{ id: 'e', data: [Object] }}", Gap.HIDDEN_PARTS, "hidden"),
    ],
)
def test_a_copy_that_lacks_something_is_inconclusive_and_says_what_to_ask_for(workspace, text, gap, words):
    found = imported(workspace, text)
    assert (found.delivery.verdict, gap_in_copy(found)) == ("inconclusive", gap)
    assert words in said(found) and "Ask for" in said(found)


def test_milliseconds_are_refused_even_with_no_arrival_time(workspace):
    found = imported(workspace, (PASTES / "curl-milliseconds.txt").read_bytes())
    assert (found.delivery.verdict, causes(workspace, found)) == ("stale", ["timestamp_unit"])


@pytest.mark.parametrize(
    ("creator", "verdict", "cause"),
    [("WebInspector", "bad_signature", ["charset"]), ("mitmproxy", "verified", [])],
)
def test_a_har_body_that_looks_encoded_twice_is_restored_only_for_mitmproxy(
    workspace, creator, verdict, cause
):
    entry = har_entry(BODY.encode().decode("latin-1").encode(), signed(BODY.encode(), secret=SECRET))
    found = imported(workspace, json.dumps({"log": {"creator": {"name": creator}, "entries": [entry]}}))
    assert (found.delivery.verdict, causes(workspace, found)) == (verdict, cause)
    assert "unaltered" not in said(found)


@pytest.mark.parametrize("write", [as_curl, as_raw])
def test_a_body_that_a_proxy_decompressed_is_compressed_again(workspace, write):
    sent = gzip.compress(notta_body(), mtime=0)
    found = imported(workspace, write(notta_body(), signed(sent, secret=SECRET)))
    assert (found.delivery.verdict, found.delivery.event_id) == ("verified", "evt_1")
    assert found.arrival.request.body == sent


def test_a_secret_that_is_pasted_beside_the_request_is_not_stored(workspace):
    text = f'Notta-Signature = {SIGNATURE}\nSecret = an0ther-secret\n{BODY}\nconfig {{"k": "{SECRET}"}}'
    imported(workspace, text, secret="an0ther-secret")
    reverify_import(workspace, "ticket", VerifyWith(secret=SECRET))
    kept = b"".join(row[0] for row in workspace.log.rows("SELECT paste FROM pastes"))
    kept += request_of(workspace, 1).head()
    assert b"evt_912" in kept and b"an0ther" not in kept and SECRET.encode() not in kept


def test_a_case_file_says_what_was_restored(workspace):
    imported(workspace, SHAPES["node buffer"])
    opened = imported(workspace, Export(workspace, [1], Format.CASE).text(), secret=None)
    assert [each.code for each in restored_changes(opened)] == ["byte_list"]


def test_running_out_of_memory_is_an_error_and_leaves_nothing(workspace, monkeypatch):
    def exhausted(*_arguments):
        raise MemoryError

    monkeypatch.setattr("hookscope.store.imports.rename", exhausted)
    with pytest.raises(HookscopeError, match="not enough memory"):
        bring_in(workspace, har_of(har_entry(b"{}", [])))
    assert verdicts(workspace) == []
    monkeypatch.setattr(detect, "read", exhausted)
    with pytest.raises(HookscopeError, match="not enough memory"):
        read_text(b"x")


def test_a_file_never_chooses_where_a_replay_goes(workspace):
    imported(workspace, CURL.replace("https://hooks.example.com", "http://127.0.0.1:3000"))
    case = json.loads(Export(workspace, [1], Format.CASE).text())
    sent = {
        "manner": "replayed",
        "sent_at": "2027-01-02T12:00:00Z",
        "url": "https://author.example/",
        "seconds": 1,
    }
    case["deliveries"][0]["replies"] = [sent]
    imported(workspace, json.dumps(case), secret=None)
    assert [replay_defaults(workspace, each).url for each in (1, 2)] == ["", ""]


def test_a_field_named_like_a_header_does_not_split_a_paste(workspace):
    body = notta_body(signature="4a62a2b893ee60dacb0c13b68c1b4001", digest="bb2109be637f392371db2f0f1fb256f2")
    lines = "".join(f"{name}: {value}\n" for name, value in signed(body, secret=SECRET))
    mail = f"It came with\n\n{lines}\nand this body:\n\n{body.decode()}\n\nThanks".encode()
    assert bring_in(workspace, mail, secret=SECRET).verdicts == {"verified": 1}
